import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { TOTAL } from "../support/honest-work.mjs";
import { jobsIn, newWorld, statusOf, TASK } from "../support/worlds.ts";

test("a bugfix stops before code and at the result, and leaves tested code on a branch", async () => {
  const world = newWorld();
  const first = await world.json("run", TASK, ...world.agent());
  expect(first).toMatchObject({ code: 3, status: "waiting", profile: "bugfix", jobs: 4, stops: 1 });
  expect(statusOf(first, "requirements-analysis")).toBe("waiting");
  expect((await world.json("diff")).changes).toEqual([]);
  expect((await world.json("apply")).error.code).toBe("not-approved");

  // A document that is written is not thereby approved.
  const again = await world.json("resume");
  expect(again).toMatchObject({ code: 3, jobs: 4, stops: 1, decision: { id: first.decision.id } });

  const second = await world.json("decide", first.decision.id, "approve", "--resume", "--reference", "ticket 7");
  expect(second).toMatchObject({ code: 3, jobs: 6, stops: 2, decision: { kind: "result" } });
  const review = await world.json("inspect-review");
  expect(review.parts[0].checks.find(({ name }) => name === "tests").commands).toMatchObject([
    { command: "npm test", passed: 2, failed: 0 },
  ]);

  expect(await world.json("decide", "--decision", "approve")).toMatchObject({ code: 0, waitingFor: "resume" });
  const done = await world.json("resume");
  expect(done).toMatchObject({
    code: 0,
    status: "completed",
    jobs: 6,
    stops: 2,
    usage: { tokens: null, costUsd: null },
  });
  expect(statusOf(done, "deployment-execution")).toBe("skipped");
  expect(`${world.git("show", `pawl/${done.run}:src/total.js`)}\n`).toBe(TOTAL);
  const onBranch = world.git("diff", "--name-only", "main", `pawl/${done.run}`).split("\n");
  expect(onBranch.filter((path) => !path.startsWith(`aidlc/spaces/default/intents/${done.run}/`))).toEqual([
    "src/total.js",
    "test/total.test.js",
  ]);
  expect(world.git("status", "--porcelain", "--ignored")).toBe("");

  const made = (await world.events()).filter(({ type }) => type === "decision.made");
  expect(made[0]).toMatchObject({
    by: { channel: "command", actor: "tester" },
    reply: "approve",
    reference: "ticket 7",
  });
  await world.json("clean");
  await world.json("apply");
  expect(world.read("src/total.js")).toBe(TOTAL);
  expect(existsSync(join(world.workspace, "aidlc/spaces/default/codekb/cart/architecture.md"))).toBe(true);
  expect((await world.json("apply")).changed).toEqual([]);
  expect(await world.json("verify")).toMatchObject({ code: 0, intact: true, runs: 1 });
});

test("the stage pace stops after every part", async () => {
  const world = newWorld();
  expect((await world.json("plan", TASK, "--pace", "stage")).stops).toBe(5);
  const first = await world.json("run", TASK, "--pace", "stage", ...world.agent());
  expect(first).toMatchObject({ jobs: 1, decision: { kind: "stage", title: "Code map" } });
  expect(await world.json("resume", "--approve", "stage,plan")).toMatchObject({
    stops: 5,
    decision: { kind: "result" },
  });
});

test("a blocking question stops the run, and its answer reaches every later job", async () => {
  const world = newWorld();
  const agent = world.agent((work) => {
    const answered = work.prompt.includes("Which currency? → Yen");
    work.report.summary = answered ? "knew" : "did not know";
    if (work.job.stage !== "requirements-analysis" || answered) return;
    work.files = {};
    work.report = { status: "questions", questions: [{ question: "Which currency?", options: ["Euro", "Yen"] }] };
  });
  const asked = await world.json("run", TASK, ...agent);
  expect(asked.decision).toMatchObject({ kind: "questions", questions: [{ id: "Q1" }] });
  expect((await world.json("decide", "approve")).error.code).toBe("unclear-reply");
  expect((await world.json("decide", "answer")).error.code).toBe("unanswered");
  expect((await world.json("decide", "--answer", "Q1=3")).error.code).toBe("unclear-reply");
  expect((await world.json("decide", "--answer", "q1=B.", "--resume")).decision.kind).toBe("plan");
  expect((await world.json("inspect-review")).parts.map(({ summary }) => summary)).toEqual([
    "did not know",
    "knew",
    "knew",
  ]);
});

test("overruling an assumption redoes its document and what rests on it, and nothing else", async () => {
  const world = newWorld();
  const agent = world.agent(({ job, files, report, prompt, fs }) => {
    const [path] = job.outputs;
    if (job.part === "code-generation/plan" && job.version === 2)
      report.summary = fs.readFileSync(".pawl-job/since-last-time.diff", "utf8");
    if (job.stage !== "requirements-analysis" || job.kind !== "author") return;
    if (prompt.includes("Round? → Down")) files[path] = `${fs.readFileSync(path, "utf8")}Rounded down.\n`;
    else report.questions = [{ question: "Round?", options: ["Up", "Down"], default: "Up" }];
  });
  const first = await world.json("run", TASK, ...agent);
  expect(first.decision).toMatchObject({ kind: "plan", questions: [{ id: "Q1", default: "Up" }] });
  expect((await world.json("decide", "approve", "--answer", "Q1=Down")).error.code).toBe("conditional-approval");
  const second = await world.json("decide", "changes", "--answer", "Q1=Down", "--resume");
  expect(second.decision.questions).toEqual([]);
  expect(jobsIn(await world.events()).slice(4)).toEqual([
    "requirements-analysis author",
    "requirements-analysis review",
    "code-generation/plan author",
  ]);
  const [, requirements, plan] = (await world.json("inspect-review")).parts;
  expect(requirements.documents[0].since).toContain("+Rounded down.");
  expect(plan.summary).toContain("+Rounded down.");
});

test("an assumption that a revision does not repeat still stands", async () => {
  const world = newWorld();
  const agent = world.agent(({ job, report }) => {
    if (job.job === "j2") report.questions = [{ question: "Round?", default: "Up" }];
  });
  await world.json("run", TASK, ...agent);
  const { decision } = await world.json("decide", "changes", "--note", "Shorter", "--resume");
  expect(decision.questions).toMatchObject([{ id: "Q1", default: "Up" }]);
});

test("a redone document that comes out the same leaves the rest standing, and the person is told", async () => {
  const world = newWorld();
  await world.json("run", TASK, ...world.agent());
  const { out } = await world.pawl("decide", "changes", "--note", "Say more", "--on", "requirements.md", "--resume");
  expect(jobsIn(await world.events()).slice(4)).toEqual(["requirements-analysis author"]);
  expect(out).toContain("Nothing here was changed.");
});

test("a finding keeps its id until a reviewer says that it is fixed, and needs explicit acceptance", async () => {
  const world = newWorld();
  const agent = world.agent(({ job, files, report }) => {
    if (job.stage !== "requirements-analysis") return;
    if (job.kind === "author") files[job.outputs[0]] += `Version ${job.version}.\n`;
    else if (job.version > 1) report.fixed = ["r1"];
    else
      report.findings = [
        { severity: "High", problem: "No currency." },
        { severity: "major", problem: "No limit." },
      ];
  });
  const first = await world.json("run", TASK, "--approve", "all", ...agent);
  expect(first.decision.findings).toMatchObject([{ id: "R-01", severity: "major" }, { id: "R-02" }]);
  expect((await world.json("decide", "approve")).error.code).toBe("open-findings");
  const second = await world.json("decide", "changes", "--resume");
  expect(second.decision.findings).toMatchObject([{ id: "R-02", problem: "No limit." }]);
  expect((await world.json("decide", "approve", "--accept", "R-01")).error.code).toBe("unknown-finding");
  expect((await world.json("decide", "approve", "--accept", "R-02", "--resume")).status).toBe("completed");
});

test("a hand edit is a revision: it voids the open decision, and is checked and reviewed", async () => {
  const world = newWorld();
  const first = await world.json("run", TASK, ...world.agent());
  const file = first.documents.find((path) => path.endsWith("/requirements.md"));
  const edited = `\uFEFF${readFileSync(file, "utf8")}By hand.\n`.replaceAll("\n", "\r\n");
  writeFileSync(file, edited);
  expect((await world.json("decide", first.decision.id, "approve")).error.code).toBe("stale-decision");
  const { decision } = await world.json("resume", "--approve", "all");
  expect(decision.amendment.impact).toMatchObject({ redone: ["Code plan"], reviewedAgain: ["Requirements"] });
  await world.json("decide", "apply");
  const done = await world.json("resume", "--approve", "all");
  expect(jobsIn(await world.events()).slice(4, 6)).toEqual([
    "requirements-analysis review",
    "code-generation/plan author",
  ]);
  await world.json("apply");
  expect(world.read(`aidlc/spaces/default/intents/${done.run}/inception/requirements-analysis/requirements.md`)).toBe(
    edited,
  );
});

test("reworked code is checked again, and the failure is what the person sees", async () => {
  const world = newWorld();
  const agent = world.agent(({ job, files }) => {
    if (job.writesSource && job.version > 1) files["src/total.js"] = "export const total = () => 3;\n";
  });
  await world.json("run", TASK, "--approve", "plan", ...agent);
  const { code, out } = await world.pawl("decide", "changes", "--note", "Make it shorter", "--resume");
  expect(code).toBe(1);
  expect(out).toContain("npm test: 1 passed, 1 failed");
  expect(out).toContain("an empty cart costs nothing");
  expect((await world.json("decide", "approve")).error.code).toBe("unclear-reply");
  expect(statusOf(await world.json("status"), "code-generation")).toBe("failed");
});

test("a failed check goes back to the same conversation with its output", async () => {
  const world = newWorld();
  const agent = world.agent(({ job, files, report, turn, prompt }) => {
    if (!job.writesSource) return;
    if (turn === 0) files["src/total.js"] = "export const total = () => 3;\n";
    report.summary = JSON.stringify({
      turn,
      told: prompt.includes("an empty cart costs nothing"),
      briefed: prompt.includes("# The task"),
    });
  });
  expect(await world.json("run", TASK, "--approve", "plan", ...agent)).toMatchObject({
    jobs: 6,
    decision: { kind: "result" },
  });
  expect(JSON.parse((await world.json("inspect-review")).parts[0].summary)).toEqual({
    turn: 1,
    told: true,
    briefed: false,
  });
});

test("a spent job limit waits for a signed extension, and is never reset", async () => {
  const world = newWorld();
  const spent = await world.json(
    "run",
    TASK,
    "--max-turns",
    "2",
    ...world.agent(() => ({ usage: { totalTokens: 50 } })),
  );
  expect(spent).toMatchObject({ code: 4, status: "budget_exhausted", jobs: 2, usage: { tokens: 100, costUsd: null } });
  expect(await world.json("resume")).toMatchObject({ code: 4, jobs: 2 });
  expect((await world.json("decide", "extend", "--max-turns", "2")).error.code).toBe("limit-too-low");
  expect(await world.json("resume", "--max-turns", "3")).toMatchObject({ code: 4, jobs: 3 });
  expect(await world.json("decide", "extend", "--resume")).toMatchObject({ code: 3, jobs: 4, limits: { jobs: 5 } });
});

test("working time cuts a job off, while waiting for a person is free", async () => {
  const world = newWorld();
  const agent = world.agent(
    ({ job, prompt }) => job.job === "j2" && !prompt.includes("# Go on") && new Promise(() => {}),
  );
  const spent = await world.json("run", TASK, "--timeout-s", "3", ...agent);
  expect(spent).toMatchObject({
    code: 4,
    usage: { seconds: 3 },
    decision: { title: "The limit on working time is spent" },
  });
  const { usage, jobs } = await world.json("resume", "--timeout-s", "600");
  expect(jobs).toBe(4);
  await new Promise((resolve) => setTimeout(resolve, 1500));
  expect(await world.json("resume")).toMatchObject({ code: 3, usage });
});

test("the deadline is the wall clock", async () => {
  const world = newWorld();
  const agent = world.agent(
    ({ job, prompt }) => job.job === "j1" && !prompt.includes("# Go on") && new Promise(() => {}),
  );
  expect((await world.json("run", TASK, "--deadline", "4s", ...agent)).decision.title).toBe("The deadline has passed");
  expect((await world.json("decide", "extend")).error.code).toBe("limit-too-low");
  expect((await world.json("resume", "--deadline", "1h")).decision.kind).toBe("plan");
});

test("a second task is a new run, and the first still waits", async () => {
  const world = newWorld();
  const agent = world.agent();
  await world.json("run", TASK, ...agent);
  const first = await world.json("decide", "changes", "--note", "Again", "--resume");
  const second = await world.json("run", TASK, ...agent);
  expect(second.run).not.toBe(first.run);
  expect((await world.json("decide", "approve")).error.code).toBe("which-run");
  expect((await world.json("decide", second.run, first.decision.id, "approve")).error.code).toBe("stale-decision");
  expect((await world.json("decisions")).map(({ id }) => id)).toEqual([second.decision.id, first.decision.id]);
  expect((await world.json("decide", second.decision.id, "deny")).status).toBe("cancelled");
  expect(await world.json("status")).toMatchObject({ run: first.run, status: "waiting" });
});

test("a stage that may not apply is skipped with its reason, and the team's rules reach every job", async () => {
  const world = newWorld();
  world.write({ "aidlc/spaces/default/memory/team.md": "Use tabs.\n" });
  const agent = world.agent((work) => {
    work.report.summary = work.fs.readFileSync(/^- (.*team\.md)$/m.exec(work.prompt)[1], "utf8");
    if (work.job.stage === "reverse-engineering")
      Object.assign(work, { files: {}, report: { status: "Not applicable", reason: "Only a stub." } });
  });
  const report = await world.json("run", TASK, ...agent);
  expect(report.stages.find(({ slug }) => slug === "reverse-engineering")).toMatchObject({
    status: "skipped",
    reason: "Only a stub.",
  });
  expect((await world.json("inspect-review")).parts[2].summary).toBe("Use tabs.");
});
