import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { createRedactor, secretsAmong } from "../base/redact.ts";
import type { Journal } from "../runs/journal.ts";

const ABSOLUTE_PATH = /(?<![\w.~\]/-])(?:file:\/\/)?(\/[\w.@+-]+\/[\w.@+-]*[\w@+-])(?:\/[\w.@+-]+)*/g;

/** Makes what a person or an agent wrote fit to leave the machine. A route such as /api/orders is no folder, and stays. */
export function scrubberFor({ workspace, home }: Journal): (text: string) => string {
  const variables = Object.entries(process.env).map(([name, value = ""]) => [name, value]);
  const redactor = createRedactor(secretsAmong(Object.fromEntries(variables)));
  const folders = Object.entries({ ".": workspace, "[home]": home.directory, "~": homedir() }).map(
    ([name, folder]) => [name, new RegExp(`(?<![\\w.])${folder.replace(/\W/g, "\\$&")}(?![\\w-])`, "g")] as const,
  );
  return (text) =>
    folders
      .reduce((so, [name, folder]) => so.replace(folder, name), redactor.redact(text))
      .replace(ABSOLUTE_PATH, (path, top) => (existsSync(top) ? "[path]" : path));
}
