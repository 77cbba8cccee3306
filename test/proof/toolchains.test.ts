import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { plant } from "../sandbox/scene.ts";
import { bench, signal, testOf } from "./bench.ts";
import { polyglot, statuses } from "./samples.ts";

const quiet = (): void => {};

test("Python: installed once, proved beside Node, and out of a job's reach", async () => {
  const { prover, project, prove, downloads } = await polyglot();
  const tree = {
    "web/package.json": { scripts: { test: "node --test" } },
    "web/a.test.js": testOf(""),
    "api/pyproject.toml": '[project]\r\nname = "api"\r\ndependencies = ["adder"]\r\n',
    "api/src/cart.py": "from adder import add\ndef total(): return add(1, 2)\ndef unused():\n    return 0\n",
    "api/tests/test_cart.py":
      "from cart import total\nclass TestCart:\n    def test_total(self): assert total() == 3\n",
  };
  const job = project(tree);
  expect(await prover.provide(job, signal)).toBeNull();
  expect(prover.dependencyPaths(job.files)).toEqual(["web/node_modules", "api/.venv"]);
  expect((await prover.registries()).env.PIP_INDEX_URL).toBe(process.env.PIP_INDEX_URL);
  const libraries = join(job.directory, "api/.venv/lib");
  const installed = join(libraries, `${readdirSync(libraries)[0]}/site-packages/adder.py`);
  writeFileSync(installed, "def add(a, b): return 0 #", { flag: "r+" });

  const passing = await prove(tree, ["cd api && pytest -q"]);
  expect([passing.status, passing.commands?.length]).toEqual(["pass", 2]);
  expect(statuses(passing)).toEqual({
    "web/a.test.js > it works": "passed",
    "api/tests/test_cart.py > TestCart > test_total": "passed",
  });

  const { "web/package.json": _, ...python } = tree;
  const broken = {
    ...python,
    "api/tests/test_load.py": "import missing\n",
    "api/tests/test_more.py":
      "import pytest\ndef test_wrong(): assert 1 == 2\n@pytest.mark.skip\ndef test_later(): pass\n",
  };
  const failing = await prover.prove(project(broken), [], signal, quiet, { coverage: true });
  expect(failing).toMatchObject({ status: "fail", coverage: { lines: 75 } });
  expect(statuses(failing)).toEqual({
    "api/tests/test_cart.py > TestCart > test_total": "passed",
    "api/tests/test_load.py": "error",
    "api/tests/test_more.py > test_wrong": "failed",
    "api/tests/test_more.py > test_later": "skipped",
  });
  expect((await prove({ ...python, "api/tests/test_cart.py": "" })).status).toBe("not_verified");
  expect(downloads).toEqual(["/adder-1.0-py3-none-any.whl"]);
});

test("Go: results, coverage, a package that does not build, and vet's findings", async () => {
  const { prover, project, prove, downloads, goSum, workspace } = await polyglot();
  expect((await prover.registries()).env.GOPROXY).toBeUndefined();
  plant(workspace, { "services/api/go.mod": "" });
  expect((await prover.registries()).env.GOPROXY).toBe(process.env.GOPROXY);
  const source = {
    "go.mod": "module shop\n\ngo 1.19\n\nrequire adder.test/adder v1.0.0\n",
    "go.sum": goSum,
    "cart.go":
      'package shop\nimport "adder.test/adder"\nfunc Total() int { return adder.Add(1, 2) }\nfunc Unused() int { return 0 }\n',
  };
  const header = 'package shop\nimport "testing"\n';
  const tree = {
    ...source,
    "cart_test.go": `${header}func TestTotal(t *testing.T) { if Total() != 3 { t.Fail() } }\n`,
  };
  expect(await prover.prove(project(tree), [], signal, quiet, { coverage: true })).toMatchObject({
    status: "pass",
    coverage: { lines: 50 },
    commands: [{ command: "go test ./...", passed: 1 }],
  });
  const failing = await prove({
    ...tree,
    "more_test.go": `${header}func TestWrong(t *testing.T) { t.Run("a b", func(t *testing.T) { t.Error("lost") }) }\nfunc TestLater(t *testing.T) { t.Skip() }\n`,
    "tax/tax_test.go": `${header}func TestTax(t *testing.T) { Missing() }\n`,
  });
  expect(failing).toMatchObject({
    status: "fail",
    commands: [{ output: expect.stringContaining("more_test.go:3: lost") }],
  });
  expect(statuses(failing)).toEqual({
    "shop > TestTotal": "passed",
    "shop > TestWrong": "failed",
    "shop > TestWrong/a_b": "failed",
    "shop > TestLater": "skipped",
    "shop/tax": "error",
  });
  const vetted = project({ ...source, "odd.go": "package shop\nfunc Odd(a int) {\n\ta = a\n}\n" });
  expect((await prover.inspect(vetted, "lint", signal, quiet)).findings).toMatchObject([{ file: "odd.go", line: 3 }]);
  expect((await prove(source)).status).toBe("not_verified");
  expect(downloads).toEqual(["/adder.test/adder/@v/v1.0.0.zip"]);
});

test("Rust: results, a crate that does not build, and the compiler's findings", async () => {
  const { prover, project, prove, downloads } = await polyglot();
  const crate = (code: string) => ({
    "Cargo.toml":
      '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false\n[dependencies]\nadder = "1"\n',
    "src/lib.rs": code,
  });
  const good = "#[test] fn adds() { assert_eq!(adder::add(1, 2), 3); }\n";
  expect(await prove(crate(good))).toMatchObject({ status: "pass", commands: [{ passed: 1, failed: 0 }] });
  expect(
    statuses(await prove(crate(`${good}#[test] fn wrong() { panic!() }\n#[test] #[ignore] fn later() {}`))),
  ).toEqual({
    "shop src/lib.rs > adds": "passed",
    "shop src/lib.rs > wrong": "failed",
    "shop src/lib.rs > later": "skipped",
  });
  const broken = crate(`${good}#[test] fn unbuilt() { missing() }\n`);
  expect(Object.values(statuses(await prove(broken)))).toEqual(["error"]);
  expect((await prover.inspect(project(broken), "types", signal, quiet)).findings).toMatchObject([
    { file: "src/lib.rs", line: 2, problem: expect.stringContaining("cannot find function `missing`") },
  ]);
  expect((await prove(crate(""))).status).toBe("not_verified");
  expect(downloads).toEqual(["/crates/adder/1.0.0/download"]);
});

test("each root of a monorepo has its commands, and make only where nothing else tests", async () => {
  const { prover, project } = await bench();
  const found = async (tree: Record<string, string>): Promise<string[]> =>
    (await prover.commandsFor(project(tree)))
      .filter(({ kind }) => kind === "test")
      .map(({ directory, command }) => `${directory}: ${command}`);
  const Makefile = "test:\r\n\t./run\r\n";
  expect(await found({ Makefile, "docs/requirements.txt": "sphinx" })).toEqual([".: make test"]);
  expect(await found({ "tests/test_a.py": "" })).toEqual([".: python3 -m pytest"]);
  const names = [
    "a/pom.xml",
    "a/core/pom.xml",
    "b/build.gradle.kts",
    "b/gradlew",
    "c/c.sln",
    "c/x/x.csproj",
    "examples/Cargo.toml",
  ];
  expect(await found({ Makefile, ...Object.fromEntries(names.map((name) => [name, ""])) })).toEqual([
    "a: mvn -B test --fail-at-end",
    "b: sh gradlew --offline --continue test",
    "c: dotnet test",
  ]);
});

test("config.yaml overrides the commands, and its faults name their line", async () => {
  const { prove, prover, project } = await bench();
  const tree = (config: string) => ({
    ".pawl/config.yaml": config,
    "web/package.json": { scripts: { test: "exit 1", lint: "exit 1" }, dependencies: { absent: "1" } },
    "web/a.txt": testOf(""),
  });
  const config =
    "\uFEFFcommands:\r\n  ./web/:\r\n    setup: cp a.txt b.txt\r\n    build: cp b.txt a.test.js\r\n    test: [node --test]\r\n    lint: false\r\n";
  expect(await prove(tree(config))).toMatchObject({
    status: "pass",
    commands: [{ command: "cp b.txt a.test.js" }, { directory: "web", command: "node --test", passed: 1 }],
  });
  expect((await prover.commandsFor(project(tree(config)))).map(({ kind }) => kind)).toEqual(["setup", "build", "test"]);
  const faults: [string, number, string][] = [
    ["commands:\n  web:\n    tests: x\n", 3, "is not a known field"],
    ["commands:\n  web:\n\n    test: 3\n", 4, "is not valid"],
    ["commands:\n  ../web:\n    test: x\n", 2, "is not a folder"],
  ];
  for (const [text, line, problem] of faults) {
    expect(await prove(tree(text))).toMatchObject({
      status: "not_verified",
      findings: [{ file: ".pawl/config.yaml", line, problem: expect.stringContaining(problem) }],
    });
  }
});
