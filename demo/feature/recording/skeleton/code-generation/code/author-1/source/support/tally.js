import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const COMMAND = fileURLToPath(new URL("../src/tally.js", import.meta.url));

/** Runs the real command in a fresh folder that holds `log` as log.txt. */
export function tally(args, log, env = {}) {
  const cwd = mkdtempSync(join(tmpdir(), "tally-"));
  try {
    writeFileSync(join(cwd, "log.txt"), log);
    const { status, stdout, stderr } = spawnSync(process.execPath, [COMMAND, ...args], { cwd, env, encoding: "utf8" });
    return { status, stdout, stderr };
  } finally {
    rmSync(cwd, { recursive: true });
  }
}
