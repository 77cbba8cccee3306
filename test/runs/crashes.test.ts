import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { jobsIn, newWorld, TASK } from "../support/worlds.ts";

const DIE_AFTER_EVENT = ["--import", join(import.meta.dirname, "../support/die-after-event.mjs")];

/** The code and the agent's documents on the branch. Pawl's own views hold times, and tell of the crashes. */
function resultOf(world, run) {
  const lines = world.git("ls-tree", "-r", `pawl/${run}`).replaceAll(run, "RUN").split("\n");
  return lines.filter((line) => !/aidlc-state\.md|audit\//.test(line));
}

function deliveries(events) {
  return events.filter(({ type }) => type.endsWith(".delivered")).length;
}

async function undisturbed(words) {
  const world = newWorld();
  const began = performance.now();
  const { run } = await world.json(...words(world));
  return { ms: performance.now() - began, result: resultOf(world, run), events: await world.events() };
}

async function expectSameEnd(world, expected) {
  const done = await world.json("resume");
  expect(done).toMatchObject({ status: "completed", stops: 2, documents: [] });
  expect(resultOf(world, done.run)).toEqual(expected.result);
  const events = await world.events();
  const interrupted = events.filter(({ type }) => type === "job.interrupted").length;
  expect(deliveries(events)).toBe(deliveries(expected.events));
  expect(jobsIn(events).length - interrupted).toBe(jobsIn(expected.events).length);
  expect((await world.json("verify")).intact).toBe(true);
  await expect.poll(() => world.processes(), { timeout: 5000 }).toEqual([]);
}

const leavesADaemon = ({ spawn }) => {
  spawn("sleep", ["600"], { detached: true, stdio: "ignore" }).unref();
};
const unattended = (world) => ["run", TASK, "--approve", "all", "--max-turns", "200", ...world.agent(leavesADaemon)];

test("killed after every single event, a run still reaches the same result", async () => {
  const expected = await undisturbed(unattended);
  const world = newWorld();
  let deaths = 0;
  for (
    let words = unattended(world);
    (await world.start(words, { node: DIE_AFTER_EVENT }).done).code === "SIGKILL";
    words = ["resume"]
  )
    deaths++;
  expect(deaths).toBeGreaterThanOrEqual(expected.events.length);
  await expectSameEnd(world, expected);
}, 240_000);

test("killed at random instants, a run still reaches the same result", async () => {
  const expected = await undisturbed(unattended);
  const world = newWorld();
  let deaths = 0;
  for (const share of fc.sample(fc.integer({ min: 5, max: 45 }), { seed: 7, numRuns: 25, unbiased: true })) {
    const { child, done } = world.start((await world.json("list")).length > 0 ? ["resume"] : unattended(world));
    await Promise.race([done, sleep((expected.ms * share) / 100)]);
    child.kill("SIGKILL");
    if ((await done).code !== "SIGKILL") break;
    deaths++;
  }
  expect(deaths).toBeGreaterThan(0);
  await expectSameEnd(world, expected);
}, 240_000);

async function startSlowRun(world) {
  const running = world.start([
    "run",
    TASK,
    ...world.agent(({ job, prompt }) => job.job === "j2" && !prompt.includes("# Go on") && new Promise(() => {})),
  ]);
  await expect.poll(async () => (await world.json("status")).job?.id, { timeout: 30_000 }).toBe("j2");
  return running;
}

test("a second driver is refused while the first lives, and takes over unasked once it is dead", async () => {
  const world = newWorld();
  const { child, done } = await startSlowRun(world);
  expect((await world.json("status")).status).toBe("running");
  expect((await world.json("resume")).error.code).toBe("run-busy");
  child.kill("SIGKILL");
  await done;
  await expect.poll(() => world.processes(), { timeout: 5000 }).toEqual([]);
  expect(await world.json("status")).toMatchObject({ status: "waiting", waitingFor: "resume" });
  await Promise.all([world.pawl("resume"), world.pawl("resume"), world.pawl("resume")]);
  expect(await world.json("status")).toMatchObject({ jobs: 5, stops: 1, decision: { kind: "plan" } });
});

test("cancel stops a job that another process drives", async () => {
  const world = newWorld();
  const { done } = await startSlowRun(world);
  expect(await world.json("cancel")).toMatchObject({ code: 0, status: "cancelled" });
  expect((await done).out).toContain("Cancelled");
  expect(world.processes()).toEqual([]);
  expect(world.git("status", "--porcelain", "--ignored")).toBe("");
  expect(await world.json("resume")).toMatchObject({ code: 1, status: "cancelled", jobs: 2 });
});

test("Ctrl-C sets the job aside and says how to go on", async () => {
  const world = newWorld();
  const { child, done } = await startSlowRun(world);
  child.kill("SIGINT");
  expect(await done).toMatchObject({ code: 3, out: expect.stringContaining("pawl resume") });
  expect(world.processes()).toEqual([]);
  expect((await world.json("resume")).decision.kind).toBe("plan");
});

test("of decisions sent at once, exactly one counts", async () => {
  const world = newWorld();
  const { decision } = await world.json("run", TASK, ...world.agent());
  const replies = await Promise.all([1, 2, 3, 4].map(() => world.json("decide", decision.id, "approve")));
  expect(replies.map(({ error }) => error?.code).sort()).toEqual([
    "stale-decision",
    "stale-decision",
    "stale-decision",
    undefined,
  ]);
});
