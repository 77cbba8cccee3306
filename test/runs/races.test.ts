import { appendFileSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { jobsIn, newWorld, TASK } from "../support/worlds.ts";

const BUGFIX = [TASK, "--profile", "bugfix"];
const UNCONFINED = ["--isolation", "trusted-host", "--allow-host-execution"];

async function until(world, holds) {
  for (;;) {
    const status = await world.json("status");
    if (holds(status)) return status;
    await sleep(100);
  }
}

test("work that a later process collects is searched for the same secrets", async () => {
  const world = newWorld();
  world.env.MY_TOKEN = "zz9-plural-z-alpha-4711";
  world.write({ ".pawl/policy.yaml": 'filesystem.write: { ask: ["src/leak.js"] }\n' });
  world.commit();
  const agent = world.agent(({ job, files }) => {
    if (job.writesSource) files["src/leak.js"] = `// ${process.env.MY_TOKEN}\n`;
  });
  await world.json("run", ...BUGFIX, "--approve", "all", "--allow-env", "MY_TOKEN", ...agent);
  const { decision } = await world.json("decide", "allow", "--resume");
  expect(decision.problem.code).toBe("secret-leak");
});

test("code survives a change of plan that its own job proposed", async () => {
  const world = newWorld();
  const agent = world.agent(({ job, files, report }) => {
    if (!job.writesSource || job.unit) return;
    files["src/first.js"] = "// first\n";
    report.propose = { profile: "classic", add: [], skip: [], reason: "It is bigger" };
  });
  await world.json("run", TASK, "--profile", "poc", "--approve", "plan", ...agent);
  await world.json("decide", "apply");
  expect((await world.json("diff")).changes.map(({ path }) => path)).toContain("src/first.js");
});

test("an agent's proposal waits behind a person's edit, and a driven run cannot be rearranged", async () => {
  const world = newWorld();
  const agent = world.agent(async ({ job, report }) => {
    if (job.kind !== "author" || job.stage !== "code-generation") return;
    await new Promise((resolve) => setTimeout(resolve, 6000));
    report.propose = { profile: "", add: ["user-stories"], skip: [], reason: "More" };
  });
  const running = world.start(["run", ...BUGFIX, ...UNCONFINED, ...agent]);
  const { documents } = await until(world, ({ job }) => job?.stage === "code-generation");
  const file = documents.find((path) => path.endsWith("/requirements.md"));
  appendFileSync(file, "\nMy own words.\n");
  const [revised, resumed] = await Promise.all([
    world.json("revise-input", "requirements", "--note", "x"),
    world.json("resume", "--isolation", "sandbox"),
  ]);
  expect([revised.error.code, resumed.error.code]).toEqual(["amendment-open", "run-busy"]);
  await running.done;
  expect(await world.json("status")).toMatchObject({
    worker: { confined: false },
    decision: { amendment: { origin: "hand edit" } },
  });
  expect((await world.json("decide", "apply", "--resume")).decision.amendment.origin).toBe("agent");
  expect(readFileSync(file, "utf8")).toContain("My own words.");

  appendFileSync(file, "Last words.\n");
  await world.json("cancel");
  expect((await world.events()).at(-2).amendment.origin).toBe("hand edit");
});

test("an approval takes no --on, and the result recalls unconfined work and accepted findings", async () => {
  const world = newWorld();
  const agent = world.agent(({ job, report }) => {
    if (job.kind === "review" && job.stage === "requirements-analysis")
      report.findings = [{ severity: "minor", where: "", problem: "Vague", fix: "Sharpen" }];
  });
  await world.json("run", ...BUGFIX, ...UNCONFINED, ...agent);
  expect((await world.json("decide", "approve", "--on", "requirements")).error.code).toBe("conditional-approval");
  await world.json("decide", "approve", "--accept", "all");
  await world.json("resume", "--isolation", "sandbox");
  expect((await world.json("inspect-review")).notices).toEqual([
    "R-01 (minor) was accepted, not repaired: Vague",
    "Earlier work of this run had no sandbox.",
  ]);
});

test("a note on retrying a review goes to the reviewer", async () => {
  const world = newWorld();
  const agent = world.agent(({ job, report, prompt }) => {
    if (job.kind === "review" && !prompt.includes("Just read it")) Object.assign(report, { status: "blocked" });
  });
  await world.json("run", ...BUGFIX, ...agent);
  const before = jobsIn(await world.events()).length;
  await world.json("decide", "retry", "--note", "Just read it", "--resume");
  expect(jobsIn(await world.events()).slice(before)).toEqual([
    "requirements-analysis review",
    "code-generation/plan author",
  ]);
});

test("an attached agent that deletes its job file loses no work", async () => {
  const world = newWorld();
  await world.json("run", ...BUGFIX, "--engine", "attached");
  const { directory } = (await world.json("next")).job;
  const jobFile = join(directory, ".pawl-job/job.json");
  const [output] = JSON.parse(readFileSync(jobFile, "utf8")).outputs;
  writeFileSync(join(directory, output), "Half done\n");
  rmSync(jobFile);
  await world.json("next");
  expect([existsSync(jobFile), readFileSync(join(directory, output), "utf8")]).toEqual([true, "Half done\n"]);
});
