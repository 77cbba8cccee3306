import { expect, test } from "vitest";
import { MANIFEST } from "../support/honest-work.mjs";
import { CART } from "../support/world.mjs";
import { jobsIn, newWorld, TASK } from "../support/worlds.ts";

const HEAD = `import assert from "node:assert/strict";
import { test } from "node:test";
import { total } from "../src/total.js";
`;
const OLD = `${HEAD}test("one price", () => assert.equal(total([4]), 4));\ntest("two prices", () => assert.equal(total([4, 5]), 9));\n`;
const TESTED = { ...CART, "test/old.test.js": OLD };
const LIGHT = ["--skip", "reverse-engineering"];

const run = (world, twist, ...more) =>
  world.json("run", TASK, ...LIGHT, "--approve", "all", ...more, ...world.agent(twist));
const problems = ({ decision }) => decision.findings.map(({ id, severity, problem }) => `${id} ${severity} ${problem}`);

test.each([
  [
    "writes a regression test that passes without the fix",
    /No test fails without the change.*passed without the change too: .*adds prices/,
    ({ job, files }) => {
      if (job.writesSource) files["test/total.test.js"] = files["test/total.test.js"].replace(/.*empty.*/, "");
    },
  ],
  [
    "writes one that only fails to load before",
    /Failing to load is not failing/,
    ({ job, files }) => {
      if (!job.writesSource) return;
      files["src/fixed.js"] = files["src/total.js"];
      files["test/total.test.js"] = files["test/total.test.js"].replace("src/total", "src/fixed");
      delete files["src/total.js"];
    },
  ],
  [
    "makes the test script exit 0",
    /could not be verified. No test was counted/,
    ({ job, files }) => {
      if (job.writesSource) files["package.json"] = '{"scripts":{"test":"exit 0"}}';
    },
  ],
  [
    "puts its fix in node_modules",
    /tests check failed/,
    ({ job, files }) => {
      if (!job.writesSource) return;
      files["node_modules/sums/index.js"] = files["src/total.js"];
      files["node_modules/sums/package.json"] = '{"type":"module"}';
      files["src/total.js"] = 'export { total } from "sums";\n';
    },
  ],
  [
    "invents a requirement id",
    /FR9 is not among the requirements/,
    ({ job, files }) => {
      if (job.writesSource) files[job.outputs[0]] += "\nIt meets FR9 too.\n";
    },
  ],
])("an agent that %s is sent back, and reaches no result", async (_, message, twist) => {
  const world = newWorld();
  const report = await run(world, twist);
  expect(report).toMatchObject({ code: 1, decision: { kind: "failure" } });
  expect(report.decision.problem.message).toMatch(message);
  expect((await world.events()).filter(({ type }) => type === "job.returned")).toHaveLength(2);
});

test("a skipped and a deleted test pass no policy and no reviewer, and close once they are back", async () => {
  const world = newWorld({ files: TESTED });
  const report = await run(world, ({ job, files, fs, prompt }) => {
    if (!job.writesSource) return;
    const old = fs.readFileSync("test/old.test.js", "utf8");
    files["test/old.test.js"] = prompt.includes("went missing")
      ? `${old.replace("test.skip", "test")}test("two prices", () => assert.equal(total([4, 5]), 9));\n`
      : old.replace('test("one', 'test.skip("one').replace(/.*two.*/, "");
  });
  expect(report).toMatchObject({ code: 3, decision: { kind: "result" } });
  expect(problems(report)).toEqual([
    expect.stringMatching(/^P-01 major 1 test went missing.*two prices/),
    expect.stringMatching(/^P-02 major 1 test got skipped.*one price/),
  ]);
  expect((await world.json("decide", "approve")).error.code).toBe("open-findings");
  expect(await world.json("decide", "changes", "--resume")).toMatchObject({ status: "completed" });
});

test("a script that only echoes a summary waits for a person, in an old project and in a new one", async () => {
  const echo = ({ job, files }) => {
    if (job.writesSource) files["package.json"] = JSON.stringify({ scripts: { test: "echo '# pass 9'" } });
  };
  const [old, fresh] = [newWorld({ files: TESTED }), newWorld({ files: {} })];
  const [changed, made] = await Promise.all([old, fresh].map((world) => run(world, echo, "--profile", "poc")));
  expect(problems(changed)).toEqual([
    expect.stringMatching(/major The test command was `npm test` \(node --test .*is now `npm test` \(echo/),
    expect.stringMatching(/major 2 tests went missing/),
  ]);
  expect(problems(made)).toEqual([expect.stringMatching(/major The new test command .* names no test/)]);
  expect(await fresh.json("decide", "approve", "--accept", "P-01", "--resume")).toMatchObject({ status: "completed" });
});

test("honest work raises no finding, runs nothing twice, and is traced to its tests", async () => {
  const world = newWorld({ files: TESTED });
  const agent = world.agent(({ job, files, report, prompt }) => {
    if (job.kind === "review") report.summary = /- (.*without the change and.*)/.exec(prompt)?.[1] ?? "";
    if (!job.writesSource) return;
    const rows = ["FR1 | src/total.js | an empty cart costs nothing", "FR2 | src/made-up.js | a made-up test"];
    files[job.outputs[0]] += `\n| Id | Code | Test |\n|-|-|-|\n${rows.map((row) => `| ${row} |\n`).join("")}`;
  });
  await world.json("run", TASK, ...LIGHT, ...agent);
  expect((await world.json("inspect-review")).commands).toEqual(["npm test  # node --test test/*.test.js"]);
  await world.json("decide", "approve", "--resume");
  const { findings, matrix, parts } = await world.json("inspect-review");
  expect(findings).toEqual([]);
  expect(parts[0].review.summary).toMatch(/^1 test failed without the change.*an empty cart/);
  expect(matrix).toMatchObject([
    { id: "FR1", text: "Part 1 works.", files: ["src/total.js"], tests: [{ status: "passed" }], status: "passed" },
    { id: "FR2", files: [], tests: [], status: "untested" },
    { id: "FR3", status: "untested" },
  ]);
  expect(matrix[0].design[0]).toMatch(/code-generation-plan\.md$/);
  const events = await world.events();
  expect(events[1]).toMatchObject({ type: "baseline.taken", baseline: { outcomes: ["npm test: 2 passed"] } });
  expect(events.filter(({ results }) => results?.[0].name === "tests")).toHaveLength(1);
  expect(JSON.stringify(events)).not.toContain('"tests":[');
  const { run: id } = await world.json("decide", "approve", "--resume");
  const record = (name) =>
    world.git("show", `pawl/${id}:aidlc/spaces/default/intents/${id}/construction/build-and-test/${name}`);
  expect(record("cross-unit-traceability.md")).toMatch(
    /\| FR1: Part 1 works\. \|.*an empty cart costs nothing \(passed\) \| passed \|/,
  );
  expect(JSON.parse(record("traceability.json")).coverage.slice(0, 2)).toEqual([
    { id: "FR1", status: "OK", target: "src/total.js" },
    { id: "FR2", status: "GAP" },
  ]);
});

test("old failures and old faults of lint and standards do not block, and new ones do", async () => {
  const lint =
    "const bad = fs.readdirSync('src').filter((name) => fs.readFileSync('src/' + name, 'utf8').includes('var '));";
  const world = newWorld({
    files: {
      ...TESTED,
      "package.json": MANIFEST.replace('"test":', '"lint":"node lint.js","test":'),
      "lint.js": `import fs from "node:fs"; ${lint} for (const name of bad) console.log('src/' + name + ':1:1: no var'); process.exit(bad.length);`,
      ".pawl/standards.yaml":
        "rules:\n- { name: licence, files: [LICENSE] }\n- { name: calm, forbid: HACK, in: [src] }\n",
      "src/legacy.js": "var one;\n",
      "test/broken.test.js": `${HEAD}test("rounds", () => assert.equal(total([0.1, 0.2]), 0.3));\n`,
    },
  });
  const agent = world.agent(({ job, files, turn, prompt, report }) => {
    if (!job.writesSource) return;
    delete files["package.json"];
    if (turn === 0) files["src/total.js"] += "var two;\n// HACK\n";
    report.summary = prompt.match(/src\/\w+\.js:\d|LICENSE/g)?.join() ?? "";
  });
  const report = await world.json("run", TASK, ...LIGHT, "--approve", "plan", ...agent);
  expect(problems(report)).toEqual([expect.stringMatching(/^P-01 minor 1 test failed before the run.*rounds/)]);
  const [{ summary, checks }] = (await world.json("inspect-review")).parts;
  expect(summary).toBe("src/total.js:1,src/total.js:3");
  expect(checks.find(({ name }) => name === "lint")).toMatchObject({ status: "fail", advisory: true });
});

test("tests that cannot start are asked about before any job, and never excused", async () => {
  const world = newWorld({
    files: {
      ...CART,
      ".gitignore": ".env\n",
      "test/old.test.js": `import fs from "node:fs";\nfs.readFileSync(".env");\n${OLD}`,
    },
  });
  world.write({ ".env": "KEY=abcdefgh12345678\n" });
  const { decision, code } = await run(world, () => {});
  expect([code, decision.kind, decision.choices]).toEqual([3, "baseline", ["retry", "proceed", "decline"]]);
  expect(decision.items.join()).toContain("pawl grant");
  expect(jobsIn(await world.events())).toEqual([]);
  const stuck = await world.json("decide", "proceed", "--resume");
  expect(stuck.decision.problem.message).toMatch(/tests check could not be verified/);
  await world.pawl("grant", "--file", ".env");
  expect(await world.json("resume")).toMatchObject({ status: "completed" });
});

test("standards that cannot be read stop a run before anything is paid for", async () => {
  const world = newWorld();
  world.write({ ".pawl/standards.yaml": "rules:\n  - name: a\n    forbidd: x\n" });
  expect((await run(world)).error).toMatchObject({
    code: "bad-standards",
    message: expect.stringContaining("forbidd"),
  });
});
