// What every real engine must do, through the built `pawl`, in the sandbox, against a scripted model.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { TOTAL, workFor } from "../support/honest-work.mjs";
import { engineUser, LOGIN_SECRET, REAL_ENGINES } from "../support/real-engines.ts";
import { type Script, startScriptedModel } from "../support/scripted-model.ts";
import { CART } from "../support/world.mjs";
import { newWorld, TASK } from "../support/worlds.ts";
import { conduct } from "./conduct.ts";

const REAL_KEY = "made-up-provider-key";
const POC = {
  words: ["run", "Add up a cart", "--profile", "poc"],
  files: { "README.md": "Soon.\n" } as object,
  jobs: 7,
};
export const BUGFIX = { words: ["run", TASK], files: CART, jobs: 6 };

/** An engine that hangs then fails the test with a report of its own, and not by the test's time limit. */
const IMPATIENT = ["--idle-timeout-s", "60"];

const DEAD_LOGIN = { status: 401, error: { type: "authentication_error", message: "Incorrect API key provided" } };
const BUSY = { status: 429, error: { type: "rate_limit_error", message: "Rate limit reached. Try again in 1s." } };
const SPENT = { type: "usage_limit_reached", code: "insufficient_quota", message: "You exceeded your current quota." };

type Auth = "native" | "broker";

/** Its first code is wrong, so that a repair round goes through the engine too. */
const honestWork: Script = ({ cwd, turn }) => {
  const job = JSON.parse(readFileSync(join(cwd, ".pawl-job/job.json"), "utf8"));
  const { files, report } = workFor(job);
  if (job.writesSource && turn === 0) files["src/total.js"] = "export const total = () => 3;\n";
  const writes = Object.entries(files).map(([write, content]) => ({ write, content }));
  return [...writes, { write: job.report, content: JSON.stringify(report) }];
};

async function sceneFor(name: string, auth: Auth, script: Script, files: object = POC.files) {
  const model = await startScriptedModel(script);
  onTestFinished(() => model.stop());
  const world = newWorld({ files });
  Object.assign(world.env, engineUser(name, world.root, model.url), { PROVIDER_KEY: REAL_KEY });
  const { api, model: id } = REAL_ENGINES[name];
  const url = api === "openai" ? `${model.url}/v1` : model.url;
  const broker = ["--auth", "broker", "--key", "env:PROVIDER_KEY", "--provider-url", url, "--model", id];
  return { model, world, flags: ["--engine", name, ...IMPATIENT, ...(auth === "broker" ? broker : [])] };
}

/** By default the 429s outlast the tries of every engine and of the broker, so that Pawl itself has to wait. */
export function wholeRun(name: string, auth: Auth, { task = POC, spentStatus = 429, busyFor = 8 } = {}): void {
  // On an overloaded machine, about one in 25 of OpenCode's brokered runs has failed, for a cause not yet found.
  const patience = { timeout: 240_000, retry: name === "opencode" && auth === "broker" ? 1 : 0 };
  test(`${auth}: a whole run, past a 401, a spent subscription and a 429, with no extra job`, patience, async () => {
    const { model, world, flags } = await sceneFor(name, auth, honestWork, task.files);
    model.refusal = () => DEAD_LOGIN;
    expect(await world.json(...task.words, ...flags)).toMatchObject({
      code: 1,
      decision: { problem: { code: "agent-login" } },
    });

    model.refusal = () => ({ status: spentStatus, error: SPENT });
    expect(await world.json("resume")).toMatchObject({ code: 3, decision: { kind: "parked" } });

    let refused = 0;
    model.refusal = () => (refused++ < busyFor ? BUSY : undefined);
    expect(await world.json("resume")).toMatchObject({
      code: 3,
      worker: { confined: true },
      decision: { kind: "plan" },
    });
    expect((await world.json("decide", "approve", "--resume")).decision).toMatchObject({ kind: "result" });
    const done = await world.json("decide", "approve", "--resume");

    expect(done).toMatchObject({ code: 0, status: "completed", jobs: task.jobs });
    expect(`${world.git("show", `${done.branch.name}:src/total.js`)}\n`).toBe(TOTAL);
    expect((await world.events()).filter(({ type }) => type === "job.returned")).toHaveLength(1);
    expect([...new Set(model.received.map(({ key }) => key))]).toEqual([auth === "broker" ? REAL_KEY : LOGIN_SECRET]);
    expect(world.processes()).toEqual([]);
  });
}

export function spentBudget(name: string, auth: Auth): void {
  test(`${auth}: a spent budget`, async () => {
    const { model, world, flags } = await sceneFor(name, auth, honestWork);
    const limit = auth === "broker" ? ["--max-provider-requests", "2"] : ["--max-turns", "1"];
    expect(await world.json(...POC.words, ...flags, ...limit)).toMatchObject({
      code: 4,
      status: "budget_exhausted",
      jobs: 1,
    });
    if (auth === "broker") expect(model.received).toHaveLength(2);
    expect(world.processes()).toEqual([]);
  });
}

export function cancel(name: string, auth: Auth): void {
  test(`${auth}: cancel`, async () => {
    let waiting = "";
    const { world, flags } = await sceneFor(name, auth, ({ cwd }) => {
      waiting = join(cwd, ".pawl-job/waiting");
      return [{ shell: `touch ${waiting}; sleep 300` }];
    });
    const running = world.start([...POC.words, ...flags]);
    await vi.waitFor(() => expect(existsSync(waiting)).toBe(true), 60_000);
    await world.pawl("cancel");
    await running.done;
    expect(await world.json("status")).toMatchObject({ status: "cancelled", jobs: 1 });
    expect(world.processes()).toEqual([]);
  });
}

export function contract(name: string, options: { spentStatus?: number } = {}): void {
  conduct(name);
  for (const auth of ["native", "broker"] as const) {
    wholeRun(name, auth, options);
    spentBudget(name, auth);
    cancel(name, auth);
  }
}
