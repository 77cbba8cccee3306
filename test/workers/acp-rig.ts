import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { JOB_DIR } from "../../src/base/layout.ts";
import { openSandbox } from "../../src/sandbox/open.ts";
import { createAcpWorker } from "../../src/workers/acp/acp-worker.ts";
import type { AcpOptions } from "../../src/workers/acp/launch.ts";
import type { EngineChoice } from "../../src/workers/engines/engines.ts";
import type { Seat, Turn, TurnOutcome, Worker } from "../../src/workers/worker.ts";

const AGENT = join(import.meta.dirname, "../support/scripted-agent.mjs");

export interface Rig {
  options: AcpOptions;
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
export async function openRig(engine: Partial<EngineChoice>, more: Partial<AcpOptions> = {}): Promise<Rig> {
  const pawlHome = tempFolder();
  const scratchDir = join(pawlHome, "scratch");
  const sandbox = await openSandbox({ isolation: "sandbox", hidden: [pawlHome] });
  const choice = { name: "command", hosts: [], env: [], ...engine };
  const options = { engine: choice, sandbox, scratchDir, hosts: [], env: {}, ...more };
  const worker = createAcpWorker(options);
  onTestFinished(() => worker.close().finally(() => sandbox.close()));

  function newSeat(name: string, readOnly = false): Seat {
    mkdirSync(join(pawlHome, name, JOB_DIR), { recursive: true });
    return { directory: join(pawlHome, name), readOnly, readable: [] };
  }
  const seat = newSeat("checkout");
  const activity: string[] = [];
  const usual = { job: "job-1", seat, brief: "the brief", idleMs: 30_000, signal: new AbortController().signal };
  return {
    options,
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

/** `turn` is the body of the agent's behaviour, `top` whatever else its module holds. */
export function agent(
  turn: string,
  top = "",
  choice: Partial<EngineChoice> = {},
  more: Partial<AcpOptions> = {},
): Promise<Rig> {
  const source = `
    import * as fs from "node:fs";
    import { spawn } from "node:child_process";
    const forever = new Promise(() => {});
    const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
    const pour = async (stream, text, times) => {
      while (times--) await new Promise((resolve) => stream.write(text, resolve));
    };
    ${top}
    export default async ({ cwd, prompt, turn, session, model, mode, meta, say, tool, update, ask }) => { ${turn} };`;
  const behaviour = writeFile(join(tempFolder(), "behaviour.mjs"), source);
  return openRig({ command: [process.execPath, AGENT, behaviour], ...choice }, more);
}

export function said(outcome: TurnOutcome) {
  if (outcome.ended !== "finished") throw new Error(JSON.stringify(outcome));
  return JSON.parse(outcome.lastWords);
}

function environmentOf(pid: number): string {
  try {
    return readFileSync(`/proc/${pid}/environ`, "utf8");
  } catch {
    return "";
  }
}
