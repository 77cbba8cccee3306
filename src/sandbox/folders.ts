import { execFile } from "node:child_process";
import { constants } from "node:fs";
import { cp, rm } from "node:fs/promises";
import { promisify } from "node:util";

const run = promisify(execFile);
const CLONE = process.platform === "darwin" ? "-c" : "--reflink=auto";

/** Shares no file with the original, and shares blocks where the file system can. Links stay links. */
export async function copyFolder(from: string, to: string, signal: AbortSignal): Promise<void> {
  try {
    // Several times as fast as Node's own copy, which is kept for a `cp` that lacks the flag.
    await run("/bin/cp", ["-RPp", CLONE, from, to], { signal });
  } catch {
    signal.throwIfAborted();
    await removeFolder(to);
    await cp(from, to, { recursive: true, verbatimSymlinks: true, mode: constants.COPYFILE_FICLONE });
  }
}

/** Also where a script, or a tool such as Go, has left folders read-only. */
export async function removeFolder(path: string): Promise<void> {
  try {
    await rm(path, { recursive: true, force: true });
  } catch {
    await run("chmod", ["-R", "u+rwx", path]);
    await rm(path, { recursive: true, force: true });
  }
}
