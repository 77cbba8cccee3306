import { renameSync, writeFileSync } from "node:fs";

/** After a crash the file has its old content or its new, never a part. */
export function writeWhole(file: string, content: string | Uint8Array, mode = 0o644): void {
  const draft = `${file}.${process.pid}.tmp`;
  writeFileSync(draft, content, { mode, flush: true });
  renameSync(draft, file);
}
