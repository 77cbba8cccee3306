import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import { messageOf, PawlError } from "../base/pawl-error.ts";
import { minimalEnvironment, proxyEnvironment } from "./environment.ts";
import type { Fence, Fenced } from "./fence.ts";
import { findProgram, isExecutable, realPaths } from "./paths.ts";
import { ProcessTree } from "./process-tree.ts";
import type { ConfinedProcess, Confinement, Isolation, ProcessExit, Sandbox } from "./sandbox.ts";
import { Views } from "./view.ts";
import { MARK_VARIABLE, Warden } from "./warden.ts";

/** Runs processes on this machine, behind a fence if it is given one, and sees to it that they all end. */
export class LocalSandbox implements Sandbox {
  readonly isolation: Isolation;
  readonly #fence: Fence | null;
  readonly #views: Views;
  readonly #env: Record<string, string>;
  readonly #live = new Set<Promise<ConfinedProcess>>();
  #warden: Warden | undefined;
  #started = 0;
  #closed = false;

  constructor(isolation: Isolation, fence: Fence | null, hidden: string[]) {
    this.isolation = isolation;
    this.#fence = fence;
    this.#views = new Views(hidden);
    this.#env = { ...minimalEnvironment(realPaths(hidden)), ...(fence === null && proxyEnvironment()) };
  }

  spawn(argv: string[], confinement: Confinement): Promise<ConfinedProcess> {
    const starting = this.#start(argv, confinement);
    const forget = (): boolean => this.#live.delete(starting);
    this.#live.add(starting);
    starting.then((child) => child.exited).then(forget, forget);
    return starting;
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.allSettled([...this.#live].map(async (starting) => (await starting).kill()));
    await this.#warden?.dismiss();
  }

  async #start([name = "", ...words]: string[], asked: Confinement): Promise<ConfinedProcess> {
    if (this.#closed) throw new Error("This sandbox is closed.");
    const argv = [locate(name, asked.cwd, asked.env.PATH ?? this.#env.PATH), ...words];
    this.#warden ??= new Warden();
    const warden = this.#warden;
    const number = ++this.#started;
    const temp = join(warden.directory, String(number));
    const mark = `${warden.id}.${number}.`;
    mkdirSync(temp);
    const env = { ...this.#env, TMPDIR: temp, ...asked.env, [MARK_VARIABLE]: mark };
    const confinement = { ...asked, writable: [...asked.writable, temp], env };
    const fenced: Fenced = this.#fence
      ? await this.#fence({ argv, confinement, view: this.#views.of(argv, confinement), stem: temp })
      : { argv, release: () => {} };
    try {
      return await supervise(fenced, confinement, warden, temp);
    } catch (error) {
      fenced.release();
      throw new PawlError(
        "spawn-failed",
        `Could not start ${name} in ${asked.cwd}: ${messageOf(error)}`,
        "Check that the folder exists and that the program runs, then run `pawl resume`.",
      );
    }
  }
}

async function supervise(
  fenced: Fenced,
  { cwd, env }: Confinement,
  warden: Warden,
  temp: string,
): Promise<ConfinedProcess> {
  const [program = "", ...words] = fenced.argv;
  const child = spawn(program, words, { cwd, env, detached: true });
  const { pid, stdin, stdout, stderr } = child;
  if (pid === undefined) throw (await once(child, "error"))[0];
  warden.watch(pid);
  // Writing to a process that has just died is no fault of the writer's, who learns of it from `exited`.
  stdin.on("error", () => {});

  const tree = new ProcessTree(pid, `${MARK_VARIABLE}=${env[MARK_VARIABLE]}`);
  let ending: Promise<void> | undefined;
  const end = (): Promise<void> => (ending ??= tree.kill());
  const exited = new Promise<ProcessExit>((settle) => {
    child.once("exit", async (code, signal) => {
      await Promise.allSettled([end()]);
      warden.forget(pid);
      fenced.release();
      // What cannot be removed now, the warden removes at the end.
      await Promise.allSettled([rm(temp, { recursive: true, force: true })]);
      settle({ code, signal });
    });
  });
  return {
    stdin,
    stdout,
    stderr,
    exited,
    async kill(): Promise<void> {
      await end();
      await exited;
    },
    pause: async () => ending ?? tree.pause(),
    resume: async () => ending ?? tree.resume(),
  };
}

/** The user's own PATH comes second: it may lead into the workspace, where an engine can be installed. */
function locate(name: string, cwd: string, searchPath: string | undefined): string {
  const found = name.includes("/") ? resolve(cwd, name) : (findProgram(name, searchPath) ?? findProgram(name));
  if (found !== null && isExecutable(found)) return found;
  throw new PawlError(
    "program-not-found",
    `There is no program called ${name}.`,
    `Install ${name}, or put it on PATH.`,
  );
}
