import { isAbsolute, join, relative } from "node:path/posix";
import type { TestOutcome } from "../result.ts";

/** A test in its runner's own terms. `file` is absolute, or relative to where the command started. */
export interface Reported {
  file?: string | undefined;
  /** Empty for a whole file. */
  name: string;
  status: TestOutcome["status"];
}

/** Where a command ran: the real path of the checkout, and the folder in it. */
export interface Place {
  root: string;
  directory: string;
}

export function fromRoot(path: string, { root, directory }: Place): string {
  return isAbsolute(path) ? relative(root, path) : join(directory, path);
}

/** Tests that share a name are told apart by their order. */
export function outcomesOf(reported: Reported[], place: Place): TestOutcome[] {
  const seen = new Map<string, number>();
  return reported.map(({ file: path, name, status }) => {
    const file = path ? fromRoot(path, place) : undefined;
    const parts = [file ?? place.directory, name.replaceAll(`${place.root}/`, "")];
    const id = parts.filter((part) => part !== "" && part !== ".").join(" > ");
    const count = (seen.get(id) ?? 0) + 1;
    seen.set(id, count);
    return { id: count === 1 ? id : `${id} #${count}`, ...(file && { file }), status };
  });
}
