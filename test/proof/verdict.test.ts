import { expect, test, vi } from "vitest";
import { findProgram } from "../../src/sandbox/paths.ts";
import { plant } from "../sandbox/scene.ts";
import { bench, testOf } from "./bench.ts";

const manifest = { scripts: { test: "node --test" } };

test("the test script and each declared command run once, with CI set and no network", async () => {
  const { prove, registry, downloads } = await bench();
  const body = `assert.equal(process.env.CI, "true"); assert.deepEqual(fs.readdirSync(process.env.HOME).filter((name) => name !== ".npm"), []);
    await assert.rejects(fetch("http://${registry}/adder.tgz"));`;
  const declared = ["npm run test", "node  --test", "node --check a.test.js", "node --check a.test.js"];

  const result = await prove({ "package.json": manifest, "a.test.js": testOf(body) }, declared);

  expect(result).toMatchObject({
    status: "pass",
    findings: [],
    commands: [
      { command: "npm test", directory: ".", exitCode: 0, passed: 1, failed: 0 },
      { command: "node --check a.test.js", exitCode: 0, passed: null },
    ],
  });
  expect(downloads).toEqual([]);
});

test("a failure among much output is kept, with relative paths and no colours", async () => {
  const { prove } = await bench();
  const many = `for (let i = 0; i < 300; i++) require("node:test")("fine " + i, () => {});`;
  const failing = testOf(`assert.equal(90, 100, "\\x1b[31mthe discount was lost\\x1b[0m")`);
  const result = await prove({ "package.json": manifest, "a.test.js": `${many}${failing}${many}` });
  const output = result.commands?.[0]?.output ?? "";

  expect(result).toMatchObject({ status: "fail", findings: [{ problem: "`npm test` reported 1 failed test." }] });
  expect(output).toContain("the discount was lost");
  expect(output).toMatch(/[ '(]a\.test\.js:1/);
  expect(output).not.toContain("\x1b");
  expect(output).not.toContain("check out");
  expect(output.length).toBeLessThan(5000);
});

test("a counted failure fails whatever the exit code, and so does a declared command", async () => {
  const { prove } = await bench();
  const tree = { "package.json": { scripts: { test: "node --test || true" } }, "a.test.js": testOf("throw 1") };
  const { status, findings } = await prove(tree, ["exit 3"]);
  expect(status).toBe("fail");
  expect(findings.map(({ problem }) => problem)).toEqual([
    "`npm test` reported 1 failed test.",
    "`exit 3` exited with code 3.",
  ]);
});

test("finding no tests is never a pass", async () => {
  const { prove } = await bench();
  const cases: [Record<string, string | object>, string][] = [
    [{ "a.js": "" }, "no tests to run"],
    [{ "package.json": {} }, "no tests to run"],
    [{ "package.json": { scripts: { test: 'echo "Error: no test specified" && exit 1' } } }, "no tests to run"],
    [{ "package.json": "{ broken" }, "package.json cannot be read"],
    [{ "package.json": { scripts: { test: "exit 0" } } }, "No test was counted"],
    [{ "package.json": manifest }, "No test was counted"],
    [{ "package.json": manifest, "a.test.js": "" }, "No test was counted"],
    [{ "package.json": manifest, "a.test.js": 'require("node:test").skip("later")' }, "No test was counted"],
  ];
  for (const [tree, problem] of cases) {
    expect(await prove(tree)).toMatchObject({
      status: "not_verified",
      findings: [{ problem: expect.stringContaining(problem) }],
    });
  }
});

test("a nested package is tested where there is no root, and fixtures are not", async () => {
  const { prove } = await bench();
  const tree = { "shop/api/package.json": manifest, "shop/api/a.test.js": testOf(""), "fixtures/x/package.json": "{" };
  expect(await prove(tree, ["cd shop/api && npm test", "npm --prefix ./shop/api test"])).toMatchObject({
    status: "pass",
    commands: [{ directory: "shop/api", passed: 1 }],
  });
});

test("a missing package manager is named with the cure", async () => {
  const { prove, home } = await bench();
  plant(home, { "bin/npm": `#!/bin/sh\nexec ${findProgram("npm")} "$@"` });
  vi.stubEnv("PATH", `${home}/bin`);
  expect(await prove({ "package.json": { ...manifest, packageManager: "pnpm@10.0.0" } })).toMatchObject({
    status: "not_verified",
    findings: [
      {
        problem: "This project uses pnpm, which is not installed.",
        fix: expect.stringContaining("npm install -g pnpm"),
      },
    ],
  });
});

test("a command that floods and never ends is stopped, and so is one that is cancelled", async () => {
  const { prove, prover, project } = await bench(500);
  const result = await prove({}, ["yes flood"]);
  expect(result).toMatchObject({
    status: "fail",
    findings: [{ problem: "`yes flood` did not finish in 1 s." }],
    commands: [{ exitCode: null }],
  });
  expect(result.commands?.[0]?.output.length).toBeLessThan(5000);
  await expect(prover.prove(project({}), ["sleep 60"], AbortSignal.timeout(100), () => {})).rejects.toMatchObject({
    name: "TimeoutError",
  });
});
