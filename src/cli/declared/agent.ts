import { wholeNumber } from "../values.ts";
import { type Declaration, option } from "./declaration.ts";
import { WEEK_SECONDS } from "./options.ts";

const wait = option("--wait [seconds]", "wait out a person's decision", wholeNumber(WEEK_SECONDS));

export const AGENT: Declaration[] = [
  {
    usage: "next [run]",
    help: "get an attached run's next job",
    options: [wait],
    load: async () => (await import("../commands/attached.ts")).next,
  },
  {
    usage: "submit [run]",
    help: "hand in the job, and get the next",
    options: [wait],
    load: async () => (await import("../commands/attached.ts")).submit,
  },
];
