import { expect, test } from "vitest";
import { CART, writeFiles } from "../support/world.mjs";
import { jobsIn, newWorld, TASK } from "../support/worlds.ts";

const withPolicy = (text: string, files = {}) => newWorld({ files: { ...CART, ...files, ".pawl/policy.yaml": text } });

/** The first job asks to run each command in the task, and reports what it was told. */
const asksFirst = async ({ job, ask, prompt, report, fs }) => {
  if (job.job !== "j1") return;
  const options = ["allow_once", "reject_once"].map((kind) => ({ kind, optionId: kind, name: kind }));
  const answers = [];
  for (const [, command] of fs.readFileSync(".pawl-job/brief.md", "utf8").matchAll(/^run: (.*)$/gm)) {
    if (prompt.includes("policy") && !prompt.includes("# The task")) return;
    const { result } = await ask("session/request_permission", {
      toolCall: { toolCallId: command, kind: "execute", rawInput: { command } },
      options,
    });
    answers.push(result.outcome.optionId);
  }
  fs.writeFileSync(".pawl-job/answers", answers.join());
  report.summary = answers.join();
};

test("a denied command is refused and goes on record, and an ordinary one passes", async () => {
  const world = withPolicy('commands: { deny: ["terraform destroy"] }');
  const agent = world.agent(async (work) => {
    const asked = (command) =>
      work.ask("session/request_permission", {
        toolCall: { toolCallId: command, kind: "execute", rawInput: { command } },
        options: ["allow_once", "reject_once"].map((kind) => ({ kind, optionId: kind, name: kind })),
      });
    if (work.job.job !== "j1") return;
    if (work.turn === 0)
      globalThis.told = [await asked("npm test"), await asked("cd x && sh -c 'terraform -chdir=y destroy'")];
    work.report.summary = globalThis.told.map(({ result }) => result.outcome.optionId).join();
  });
  await world.json("run", TASK, ...agent);
  expect((await world.json("inspect-review")).parts[0].summary).toBe("allow_once,reject_once");
  expect((await world.events()).find(({ type }) => type === "action.denied").reason).toContain(".pawl/policy.yaml");
});

test("a command that policy asks about becomes a decision, and the same job goes on after it", async () => {
  const world = newWorld();
  const asked = await world.json("run", `${TASK}\nrun: npm publish`, "--approve", "all", ...world.agent(asksFirst));
  expect(asked).toMatchObject({ code: 3, jobs: 1, decision: { kind: "permission", items: ["commands npm publish"] } });
  expect(await world.json("decide", "allow", "--resume")).toMatchObject({ status: "completed", jobs: 6 });
  expect((await world.events()).find(({ type }) => type === "draft.delivered").summary).toBe("allow_once");
});

test("what policy forbids is never published, though the engine asked nothing", async () => {
  const world = withPolicy('filesystem.write: { deny: ["db/**"], ask: ["notes.txt"] }');
  const agent = world.agent(({ job, files, fs, turn }) => {
    if (!job.writesSource) return;
    files["notes.txt"] = "changed\n";
    if (turn === 0) files["db/schema.sql"] = "drop table orders;\n";
    else fs.rmSync("db", { recursive: true });
  });
  expect((await world.json("run", TASK, "--approve", "all", ...agent)).decision.items).toEqual([
    "filesystem.write notes.txt",
  ]);
  await world.json("decide", "allow", "--resume");
  expect((await world.json("diff")).changes.map(({ path }) => path)).toEqual([
    "notes.txt",
    "src/total.js",
    "test/total.test.js",
  ]);
  const events = await world.events();
  expect([events.find(({ type }) => type === "job.refused").problem.code, jobsIn(events).length]).toEqual([
    "policy-denies",
    6,
  ]);
});

test("a file that may not be read is in no checkout, nor in the history behind it", async () => {
  const world = newWorld({ files: { ...CART, "data/customers.csv": "a very private list\n" } });
  const agent = world.agent(({ report, fs, execSync }) => {
    report.summary = `${fs.existsSync("data/customers.csv")} ${execSync("git cat-file --batch-all-objects --batch").includes("very private")}`;
  });
  const seen = async () =>
    (await world.json("inspect-review", (await world.json("run", TASK, ...agent)).run)).parts[1].summary;
  expect(await seen()).toBe("true true");
  writeFiles(world.home, { "policy.yaml": 'filesystem.read: { deny: ["data/**"] }' });
  expect(await seen()).toBe("false false");
});

test.each([
  ["isolation: container", [], /isolation/],
  ["engines: { allow: [opencode] }", [], /engine/],
  ["capabilities: { deny: [unattended-approval] }", ["--approve", "all"], /unattended-approval/],
  ["commands:\n  denny: [x]", [], /policy\.yaml.*2/],
])("the policy %j stops a run before it starts", async (policy, words, message) => {
  const world = withPolicy(policy);
  expect(await world.json("run", TASK, ...words, ...world.agent())).toMatchObject({
    code: 2,
    error: { message: expect.stringMatching(message) },
  });
  expect(await world.json("list")).toHaveLength(0);
});

test("a rule that the engine may not ask about is named before the run starts", async () => {
  const world = withPolicy('commands: { deny: ["make deploy"] }');
  const { out } = await world.pawl("run", TASK, "--max-cost", "2", "--max-turns", "1", ...world.agent());
  expect(out).toMatch(/Policy +your rules on commands hold only where/);
  expect(out).toMatch(/requests \(not enforced/);
  expect((await world.json("policy", "explain", "git", "push", "origin", "--force")).effect).toBe("deny");
});
