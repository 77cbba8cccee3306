import { spawn } from "node:child_process";
import { once } from "node:events";
import { rm } from "node:fs/promises";
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import type { Fenced } from "./fence.ts";
import { ProcessTree } from "./process-tree.ts";
import type { ConfinedProcess, Confinement, ProcessExit } from "./sandbox.ts";
import { MARK_VARIABLE, type Warden } from "./warden.ts";

const ANNOUNCE_PATIENCE_MS = 120_000;

/** Starts a fenced command. When it ends, so does all that it started, and its fence and temp folder go. */
export async function supervise(
  fenced: Fenced,
  { cwd, env }: Confinement,
  warden: Warden,
  temp: string,
): Promise<ConfinedProcess> {
  const [program = "", ...words] = fenced.argv;
  const child = spawn(program, words, { cwd, env: fenced.env ?? env, detached: true });
  const { pid, stdin, stdout, stderr } = child;
  if (pid === undefined) {
    const [error] = await once(child, "error");
    await fenced.release(false);
    throw error;
  }
  warden.watch(pid);
  // Writing to a process that has just died is no fault of the writer's, who learns of it from `exited`.
  stdin.on("error", () => {});

  const tree = new ProcessTree(pid, `${MARK_VARIABLE}=${env[MARK_VARIABLE]}`);
  let ending: Promise<void> | undefined;
  const end = (): Promise<void> => (ending ??= tree.kill());
  const exited = new Promise<ProcessExit>((settle) => {
    child.once("exit", async (code, signal) => {
      await Promise.allSettled([end()]);
      // What cannot be removed now, the warden removes at the end.
      await Promise.allSettled([fenced.release(signal !== null), rm(temp, { recursive: true, force: true })]);
      warden.forget(pid);
      settle({ code, signal });
    });
  });
  if (fenced.announces) {
    const timer = setTimeout(end, ANNOUNCE_PATIENCE_MS);
    await announcement(stdout, stderr).finally(() => clearTimeout(timer));
  }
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

/** A pause before the fence stands would miss the processes that are yet to start in it. */
async function announcement(stdout: Readable, stderr: Readable): Promise<void> {
  // Node throws away what nobody is listening for when a process exits.
  const hold = (): void => {};
  stderr.on("readable", hold);
  await once(stdout, "readable");
  stderr.off("readable", hold);
  if (stdout.read(1) === null) throw new Error((await text(stderr)).trim() || "it ended at once.");
}
