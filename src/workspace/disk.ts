import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { chmodSync, lstatSync, mkdirSync, readFileSync, renameSync, rmSync, type Stats, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && "code" in error && codes.includes(String(error.code));
}

export function lstatOrNull(path: string | Buffer): Stats | null {
  try {
    return lstatSync(path, { throwIfNoEntry: false }) ?? null;
  } catch (error) {
    if (hasCode(error, "ENOTDIR")) return null;
    throw error;
  }
}

export function readOrNull(path: string): Buffer | null {
  try {
    return readFileSync(path);
  } catch (error) {
    if (hasCode(error, "ENOENT", "ENOTDIR", "EISDIR")) return null;
    throw error;
  }
}

/** A reader sees the old content or the new, whenever the writer dies. */
export function writeWhole(path: string, content: string | Uint8Array, { flush = false } = {}): void {
  const draft = `${path}.${randomUUID()}.lock`;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(draft, content, { flush });
  renameSync(draft, path);
}

/** Removes whatever is at `path`, and follows no link. `nearby` is a writable folder on the same file system. */
export function removeTree(path: string | Buffer, nearby: string = dirname(path.toString())): void {
  try {
    rmSync(path, { recursive: true, force: true });
  } catch (error) {
    if (!lstatOrNull(path)?.isDirectory()) throw error;
    removeStubbornFolder(path, nearby);
  }
}

/** The system's tools cope with locked folders and with paths too long to name. They need a name that is text. */
function removeStubbornFolder(path: string | Buffer, nearby: string): void {
  const doomed = join(nearby, `removed-${randomUUID()}`);
  chmodSync(path, 0o700);
  renameSync(path, doomed);
  execFileSync("chmod", ["-R", "u+rwX", doomed], { stdio: "pipe" });
  execFileSync("rm", ["-rf", doomed], { stdio: "pipe" });
}

/** Each use has a folder of its own, so what a killed one left is in nobody's way. */
export async function withScratch<T>(parent: string, use: (scratch: string) => Promise<T>): Promise<T> {
  const scratch = join(parent, randomUUID());
  mkdirSync(scratch, { recursive: true });
  try {
    return await use(scratch);
  } finally {
    removeTree(scratch);
  }
}
