import { execFile } from "node:child_process";
import { existsSync, statSync } from "node:fs";
import { mkdir, realpath, rm } from "node:fs/promises";
import { isAbsolute, join } from "node:path";
import { promisify } from "node:util";
import { digestOfValue } from "../../base/digest.ts";
import { JOB_DIR } from "../../base/layout.ts";
import type { ConfinedProcess, Sandbox } from "../../sandbox/sandbox.ts";
import type { Engine, EngineChoice, Furnishing } from "../engines/engine.ts";
import { allowedVariables, programOf } from "../engines/engines.ts";
import type { Seat } from "../worker.ts";

export interface AcpOptions {
  engine: EngineChoice;
  sandbox: Sandbox;
  /** A folder of this run's own, in Pawl's home. */
  scratchDir: string;
  /** Package registries. */
  hosts: string[];
  /** Their settings. */
  env: Record<string, string>;
}

export interface Launched extends Furnishing {
  child: ConfinedProcess;
}

export function seatKey(seat: Seat): string {
  return digestOfValue([seat.directory, seat.readOnly]).slice(0, 12);
}

/** Starts an engine, confined to one seat and a new HOME that no other process has used. */
export async function launch(engine: Engine, seat: Seat, options: AcpOptions): Promise<Launched> {
  const argv = [programOf(engine), ...engine.command.slice(1)];
  const access = await engine.access(options.engine.model);
  const folder = join(homesIn(options.scratchDir), seatKey(seat));
  await remove(folder);
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const home = await realpath(folder);
  const furnishing = await access.furnish(home, seat.directory);
  const child = await options.sandbox.spawn(argv, {
    cwd: seat.directory,
    writable: [seat.readOnly ? join(seat.directory, JOB_DIR) : seat.directory, home],
    readable: [...(seat.readOnly ? [seat.directory] : []), ...seat.readable, ...engine.command.filter(isFile)],
    hosts: [...new Set([...access.hosts, ...options.engine.hosts, ...options.hosts])],
    env: { ...options.env, ...allowedVariables(options.engine), ...furnishing.env, HOME: home },
  });
  return { ...furnishing, child };
}

/** Takes the copies of the login with it, also those left by a driver that was killed. */
export async function removeHomes(scratchDir: string): Promise<void> {
  await remove(homesIn(scratchDir));
}

async function remove(folder: string): Promise<void> {
  try {
    await rm(folder, { recursive: true, force: true });
  } catch {
    // Tools such as Go leave read-only folders in HOME.
    await promisify(execFile)("chmod", ["-R", "u+rwX", folder]);
    await rm(folder, { recursive: true, force: true });
  }
}

/** The sandbox opens a command's programs. This is for the other files that the user named, such as its settings. */
function isFile(word: string): boolean {
  return isAbsolute(word) && existsSync(word) && statSync(word).isFile();
}

function homesIn(scratchDir: string): string {
  return join(scratchDir, "engine-homes");
}
