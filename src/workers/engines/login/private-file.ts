import { randomUUID } from "node:crypto";
import {
  closeSync,
  constants,
  fstatSync,
  openSync,
  readFileSync,
  readlinkSync,
  renameSync,
  writeFileSync,
} from "node:fs";

const MAX_BYTES = 16 << 20;
/** macOS refuses to open a path with a link anywhere in it. Linux tells afterwards what was opened. */
const NO_LINKS = process.platform === "darwin" ? 0x2000_0000 : 0;

/** Nothing if a job left something else there: a pipe would block, and a link would lead Pawl out of the job's HOME. */
export function readUnlinked(file: string): Buffer | undefined {
  let handle: number | undefined;
  try {
    handle = openSync(file, constants.O_RDONLY | constants.O_NONBLOCK | NO_LINKS);
    const stats = fstatSync(handle);
    const isItself = NO_LINKS || readlinkSync(`/proc/self/fd/${handle}`) === file;
    return isItself && stats.isFile() && stats.size <= MAX_BYTES ? readFileSync(handle) : undefined;
  } catch {
    return undefined;
  } finally {
    if (handle !== undefined) closeSync(handle);
  }
}

/** Whole or not at all, for the owner alone, and in place of a link rather than through it. */
export function replaceFile(file: string, content: string | Uint8Array): void {
  const draft = `${file}.${randomUUID()}`;
  writeFileSync(draft, content, { mode: 0o600, flag: "wx", flush: true });
  renameSync(draft, file);
}
