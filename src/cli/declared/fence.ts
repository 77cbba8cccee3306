import { list } from "../values.ts";
import { type Declaration, option } from "./declaration.ts";

/** A path may hold a comma. */
const repeated = (text: string, earlier: string[] = []): string[] => [...earlier, text];

export const FENCE: Declaration[] = [
  {
    usage: "grant",
    help: "let this project's tests have a variable, a file, a port or a host; or list what they have",
    options: [
      option("--env <name>", "a variable, for tests only", list),
      option("--file <path>", "an ignored or secret file or folder; jobs get what is not secret", repeated),
      option("--port <number>", "a port on this machine's loopback, for tests and jobs", list),
      option("--host <host>", "a host, for tests and jobs", list),
      option("--revoke", "take these back"),
    ],
    load: async () => (await import("../commands/grant.ts")).grant,
  },
];
