import { lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { realPath } from "../../sandbox/paths.ts";

/** A checkout that holds exactly one tree, and every path in that tree. */
export interface Project {
  directory: string;
  files: string[];
}

/** Why nothing could be verified, in words for whoever must mend it. */
export class Unverifiable extends Error {
  readonly fix: string;
  readonly file: string | undefined;
  readonly line: number | undefined;

  constructor(problem: string, fix: string, file?: string, line?: number) {
    super(problem);
    this.fix = fix;
    this.file = file;
    this.line = line;
  }
}

/** Pawl reads these folders with the user's rights, so it follows no link that an agent or a script left there. */
export function isReachedDirectly(directory: string, path: string): boolean {
  const real = realPath(directory);
  return real !== null && realPath(join(directory, path)) === join(real, path);
}

export function readPlainFile(directory: string, path: string): Buffer | null {
  const file = join(directory, path);
  return isReachedDirectly(directory, path) && lstatSync(file).isFile() ? readFileSync(file) : null;
}
