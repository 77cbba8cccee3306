import { oneOf } from "../values.ts";
import { type Declaration, option } from "./declaration.ts";

export const CHECK: Declaration[] = [
  {
    usage: "check [dir]",
    help: "lint AI-DLC folders and Kiro specs, and judge the repository's standards",
    options: [
      option("--format <kind>", "text, json or sarif (default: text)", oneOf(["text", "json", "sarif"])),
      option("--since <ref>", "judge the standards on what changed since this branch or commit"),
    ],
    load: async () => (await import("../commands/check.ts")).check,
  },
];
