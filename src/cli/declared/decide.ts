import { type Declaration, option } from "./declaration.ts";
import { deciding } from "./options.ts";

export const DECIDE: Declaration[] = [
  {
    usage: "decisions [run]",
    help: "list what waits for a person",
    options: [option("--all", "of every workspace")],
    load: async () => (await import("../commands/deciding.ts")).decisions,
  },
  {
    usage: "inspect-review [run]",
    help: "read all that a decision covers",
    load: async () => (await import("../commands/deciding.ts")).inspectReview,
  },
  {
    usage: "decide [words...]",
    help: "settle a decision: pawl decide [ID or RUN] CHOICE",
    options: deciding(),
    load: async () => (await import("../commands/deciding.ts")).decide,
  },
];
