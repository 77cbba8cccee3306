// Programs that run inside the sandbox and make a test runner write its results to the folder that they are in.

/**
 * Loaded into every Node process, until one is a test runner. That one takes it out of the environment,
 * so the project's tests never see it, and a runner that they start is not reported.
 */
const NODE_HOOK = String.raw`
const fs = require("node:fs"), path = require("node:path");
const { argv, execArgv, env } = process;
const report = (kind) => path.join(__dirname, process.hrtime.bigint() + "." + kind);
const covered = fs.existsSync(path.join(__dirname, "cover"));
const given = (words, flag) => words.filter((word) => word.split("=")[0] === flag).length;
const add = (...words) => argv.splice(argv.includes("--") ? argv.indexOf("--") : argv.length, 0, ...words);
const main = fs.existsSync(argv[1] ?? "") ? fs.realpathSync(argv[1]) : "";
const own = (name) => require("node:module").createRequire(main).resolve(name);
const has = (name) => { try { return Boolean(own(name)); } catch { return false; } };

function nodeTest() {
  const words = [...(env.NODE_OPTIONS ?? "").split(" "), ...execArgv];
  const to = (reporter, place) => ["--test-reporter=" + reporter, "--test-reporter-destination=" + place];
  const reporters = given(words, "--test-reporter");
  const flags = [
    ...(reporters === 0 ? ["--test-reporter=spec"] : []),
    ...(reporters < 2 && !given(words, "--test-reporter-destination") ? ["--test-reporter-destination=stdout"] : []),
    ...to(require("node:url").pathToFileURL(path.join(__dirname, "reporter.cjs")), report("own")),
    ...(covered ? ["--experimental-test-coverage"] : []),
  ];
  // Node has read its flags by now, so it starts again.
  const again = [...execArgv, ...flags, ...argv.slice(1)];
  process.exit(require("node:child_process").spawnSync(process.execPath, again, { stdio: "inherit" }).status ?? 1);
}

function vitest() {
  add(...(given(argv, "--reporter") ? [] : ["--reporter=default"]), "--reporter=json");
  if (!argv.some((word) => /^--outputFile(=|$|\.json)/.test(word))) add("--outputFile.json=" + report("jest"));
  const provider = ["v8", "istanbul"].find((name) => has("@vitest/coverage-" + name));
  if (!covered || !provider || argv.some((word) => word.startsWith("--coverage."))) return;
  if (!given(argv, "--coverage")) add("--coverage.enabled", "--coverage.provider=" + provider);
  add("--coverage.reporter=lcovonly", "--coverage.reportOnFailure", "--coverage.reportsDirectory=" + report("d"));
}

function jest() {
  if (!given(argv, "--outputFile")) add("--json", "--outputFile=" + report("jest"));
  if (!covered || given(argv, "--coverageDirectory")) return;
  if (!given(argv, "--coverage")) add("--coverage", "--coverageThreshold={}");
  add("--coverageReporters=lcovonly", "--coverageDirectory=" + report("d"));
}

// Where a file was compiled on loading, V8's offsets are not the file's, and nothing is reported.
function measure() {
  const session = new (require("node:inspector").Session)();
  session.connect();
  session.post("Profiler.enable");
  session.post("Profiler.startPreciseCoverage", { callCount: true, detailed: true });
  process.on("exit", () => session.post("Profiler.takePreciseCoverage", (_, { result }) => {
    const records = [];
    for (const { url, functions } of result) {
      if (!url.startsWith("file:") || url.includes("/node_modules/")) continue;
      const file = require("node:url").fileURLToPath(url);
      if (!fs.existsSync(file) || file === __filename) continue;
      const text = fs.readFileSync(file, "utf8"), ranges = functions.flatMap((one) => one.ranges);
      if (Math.abs(ranges[0].endOffset - text.length) > 1) return;
      records.push("SF:" + file);
      let start = 0;
      text.split("\n").forEach((line, index) => {
        const from = start + line.search(/\S/), to = start + line.trimEnd().length;
        const range = ranges.findLast(({ startOffset, endOffset }) => startOffset <= from && to <= endOffset);
        if (line.trim() && range) records.push("DA:" + (index + 1) + "," + range.count);
        start += line.length + 1;
      });
    }
    fs.writeFileSync(report("info"), records.join("\n"));
  }));
}

function mocha() {
  if (covered) measure();
  const file = report("own"), { prototype } = require(own("mocha")).Runner, { emit } = prototype;
  const write = (test) => fs.appendFileSync(file, JSON.stringify(test) + "\n");
  const statuses = { pass: "passed", fail: "failed", pending: "skipped" };
  let started = false;
  prototype.emit = function (event, test, ...rest) {
    started = true;
    const status = test?.type === "hook" && event === "fail" ? "error" : statuses[event];
    if (status) write({ file: test.file, name: test.titlePath().join(" > "), status });
    return emit.call(this, event, test, ...rest);
  };
  // Given a flag for Node, mocha starts itself again, and that process reports.
  const children = require("node:child_process"), { spawn } = children;
  children.spawn = (program, words, options) => {
    if (started || !/mocha.lib.cli/.test(words)) return spawn(program, words, options);
    started = true;
    return spawn(program, ["--require", __filename, ...words], options);
  };
  process.on("exit", (code) => code && !started && write({ name: "mocha", status: "error" }));
}

const runner = execArgv.includes("--test") ? nodeTest
  : /\/vitest\/vitest\.mjs$/.test(main) ? vitest
  : /\/jest(-cli)?\/bin\/jest\.js$|\/react-scripts\/scripts\/test\.js$/.test(main) ? jest
  : /\/mocha\/(bin\/_?mocha|lib\/cli\/cli)(\.js)?$/.test(main) ? mocha
  : null;
if (runner && require("node:worker_threads").isMainThread) {
  env.NODE_OPTIONS = (env.NODE_OPTIONS ?? "").replace(/--require "[^"]*\/hook\.cjs"/, "").trim();
  runner();
}
`;

const NODE_REPORTER = String.raw`
const fs = require("node:fs"), path = require("node:path");
module.exports = async function* (events) {
  const names = [];
  for await (const { type, data } of events) {
    if (type === "test:start") names.splice(data.nesting, names.length, data.name);
    if (type === "test:coverage") {
      const record = (file) => ["SF:" + file.path, ...file.lines.map(({ line, count }) => "DA:" + line + "," + count)];
      fs.writeFileSync(path.join(__dirname, process.pid + ".info"), data.summary.files.flatMap(record).join("\n"));
    }
    if (type !== "test:pass" && type !== "test:fail") continue;
    const file = data.file?.startsWith("file:") ? require("node:url").fileURLToPath(data.file) : data.file;
    const isFile = data.nesting === 0 && path.resolve(data.name) === file;
    const isGroup = isFile || data.details.type === "suite";
    const [skipped, failed] = [data.skip || data.todo, type === "test:fail"];
    if (isGroup && !skipped && (!failed || data.details.error?.failureType === "subtestsFailed")) continue;
    const name = isFile ? "" : [...names.slice(0, data.nesting), data.name].join(" > ");
    const status = skipped ? "skipped" : !failed ? "passed" : isGroup ? "error" : "failed";
    yield JSON.stringify({ file, name, status }) + "\n";
  }
};
`;

/** Stands before the real `go`. GOFLAGS would turn `go vet` to JSON too, which then passes whatever it finds. */
const GO = `#!/bin/sh
here=\${0%/*}
PATH="\${PATH%%"$here":*}\${PATH#*"$here":}"
[ "$1" = test ] || exec go "$@"
shift
[ -e "$here/../cover" ] && set -- -coverprofile="$here/../$$.cover" "$@"
exec go test -json "$@" >>"$here/../tests.go-json"
`;

export const HOOKS: Record<string, string> = { "hook.cjs": NODE_HOOK, "reporter.cjs": NODE_REPORTER, "bin/go": GO };

/** Shell lines that go before a test command. `$PAWL_REPORTS` is the folder, and `when` is tried on the command. */
export const SWITCHES: { when?: RegExp; covering?: true; line: string }[] = [
  { line: 'export NODE_OPTIONS="--require \\"$PAWL_REPORTS/hook.cjs\\" $NODE_OPTIONS"' },
  { line: 'command -v go >/dev/null && PATH="$PAWL_REPORTS/bin:$PATH"' },
  {
    line: `export PYTEST_ADDOPTS="--junitxml='$PAWL_REPORTS/tests.pytest' -o junit_family=xunit1 --continue-on-collection-errors $PYTEST_ADDOPTS"`,
  },
  {
    when: /^(?:cd \S+ && )?(?:python3? -m )?pytest\b/,
    covering: true,
    line: `python3 -c 'import importlib.metadata as m; assert int(m.version("pytest-cov").split(".")[0]) > 3' 2>/dev/null &&
      PYTEST_ADDOPTS="--cov=. --cov-report='lcov:$PAWL_REPORTS/python.info' $PYTEST_ADDOPTS"`,
  },
  { when: /\bdotnet\b/, line: 'export VSTestLogger=trx VSTestResultsDirectory="$PAWL_REPORTS"' },
  {
    when: /\b(?:mvn|gradle)w?\b/,
    line: `trap 'find . -type f -name "TEST-*.xml" -newer "$PAWL_REPORTS/hook.cjs" -exec cat {} + >"$PAWL_REPORTS/tests.junit"' EXIT`,
  },
];
