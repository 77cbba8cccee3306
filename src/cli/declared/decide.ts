import { list } from "../values.ts";
import { type Declaration, option } from "./declaration.ts";
import { composing, deciding } from "./options.ts";

export const DECIDE: Declaration[] = [
  {
    usage: "decisions [run]",
    help: "list what waits for a person",
    options: [option("--all", "of every workspace")],
    load: async () => (await import("../commands/deciding.ts")).decisions,
  },
  {
    usage: "inspect-review [id]",
    help: "read all that a decision covers",
    load: async () => (await import("../commands/deciding.ts")).inspectReview,
  },
  {
    usage: "decide [words...]",
    help: "settle a decision: pawl decide [ID or RUN] CHOICE",
    options: deciding(),
    load: async () => (await import("../commands/deciding.ts")).decide,
  },
  {
    usage: "revise-input <document> [run]",
    help: "change a document of a run, after seeing the impact",
    options: [option("--note <text>", "what its author is to change"), option("--file <file>", "your own text for it")],
    load: async () => (await import("../commands/course.ts")).reviseInput,
  },
  {
    usage: "recompose [run]",
    help: "change a run's plan or redo a stage, after seeing the impact",
    options: [...composing(), option("--redo <stages>", "do these again", list), option("--reason <text>", "why")],
    load: async () => (await import("../commands/course.ts")).recompose,
  },
];
