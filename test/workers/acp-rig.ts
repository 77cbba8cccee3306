import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { JOB_DIR } from "../../src/base/layout.ts";
import { openSandbox } from "../../src/sandbox/open.ts";
import { createAcpWorker } from "../../src/workers/acp/acp-worker.ts";
import type { EngineChoice } from "../../src/workers/engines/engines.ts";
import type { Seat, Turn, TurnOutcome, Worker } from "../../src/workers/worker.ts";

export interface Rig {
  worker: Worker;
  scratchDir: string;
  seat: Seat;
  activity: string[];
  newSeat(name: string, readOnly?: boolean): Seat;
  work(turn?: Partial<Turn>): Promise<TurnOutcome>;
  /** The ids of the living processes that were started for this worker. */
  processes(): number[];
}

export function tempFolder(): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "pawl-acp-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function writeFile(path: string, content: unknown): string {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, typeof content === "string" ? content : JSON.stringify(content));
  return path;
}

/** An ACP worker in the real sandbox, closed when the test ends. */
export async function openRig(engine: Partial<EngineChoice>): Promise<Rig> {
  const pawlHome = tempFolder();
  const scratchDir = join(pawlHome, "scratch");
  const sandbox = await openSandbox({ isolation: "sandbox", hidden: [pawlHome] });
  const choice = { name: "command", hosts: [], env: [], ...engine };
  const worker = createAcpWorker({ engine: choice, sandbox, scratchDir, hosts: [], env: {} });
  onTestFinished(() => worker.close().finally(() => sandbox.close()));

  function newSeat(name: string, readOnly = false): Seat {
    mkdirSync(join(pawlHome, name, JOB_DIR), { recursive: true });
    return { directory: join(pawlHome, name), readOnly, readable: [] };
  }
  const seat = newSeat("checkout");
  const activity: string[] = [];
  const usual = { job: "job-1", seat, brief: "the brief", idleMs: 30_000, signal: new AbortController().signal };
  return {
    worker,
    scratchDir,
    seat,
    activity,
    newSeat,
    work: (turn) => worker.work({ ...usual, onActivity: (line) => activity.push(line), ...turn }),
    processes: () =>
      readdirSync("/proc")
        .map(Number)
        .filter((pid) => environmentOf(pid).includes(scratchDir)),
  };
}

function environmentOf(pid: number): string {
  try {
    return readFileSync(`/proc/${pid}/environ`, "utf8");
  } catch {
    return "";
  }
}
