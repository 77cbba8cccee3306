import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parseStandards } from "../../src/checks/standards/parse.ts";
import { pathMatcher } from "../../src/checks/standards/patterns.ts";
import { checkDirectory } from "../../src/runs/folder-check/report.ts";
import { Home } from "../../src/runs/home.ts";
import { newWorld } from "../support/worlds.ts";

const FILE = ".pawl/standards.yaml";
const rules = (...all) => `rules:\n${all.map((rule) => `  - { ${rule} }\n`).join("")}`;

async function judged(world, since?) {
  const { checks } = await checkDirectory(world.workspace, { home: new Home(world.home), since });
  const { status, findings } = checks.find(({ name }) => name === "standards");
  return [status, ...findings.map(({ file, line, problem }) => `${file}:${line} ${problem}`)];
}

test.each([
  ["name: b, forbids: x", '"rules.forbids" is not a known field.'],
  ["name: b", 'The rule "b" asks for nothing.'],
  ["name: b, files: a, forbid: x", '"forbid" does not go with "files".'],
  ["name: b, when_changed: a", '"when_changed" needs "also_change".'],
  ["name: b, command: npm test", '"rules.command" is not valid.'],
  ["name: b, forbid: 'a(?=b)'", expect.stringContaining("The pattern cannot be read")],
])("the fault in { %s } is placed on its line", (rule, problem) => {
  expect(parseStandards({ file: FILE, text: rules("name: a, files: a", rule) })).toMatchObject({
    rules: [],
    faults: [{ line: 3, problem }],
  });
});

test("globs start at the root, and take in a folder's files", () => {
  const paths = ["a.js", "src/.b.ts", "src/(x)/c.js", "srcs/d.js"];
  const matched = ["*.js", "./src/", "**/*.{ts,md}", "src/(x)/?.js"].map((glob) => paths.filter(pathMatcher([glob])));
  expect(matched).toEqual([["a.js"], ["src/.b.ts", "src/(x)/c.js"], ["src/.b.ts"], ["src/(x)/c.js"]]);
});

test("only a required rule fails, and no pattern hangs", async () => {
  const standards = rules(
    "name: licence, level: warn, files: [LICENSE, src]",
    "name: header, level: Observe, contain: '^// SPDX$', in: src",
    `name: slow, forbid: '^(a+)+$', except: '${"*a".repeat(20)}b'`,
  );
  const files = {
    [FILE]: standards,
    "src/a.js": "\uFEFF// SPDX\r\n",
    "src/b.js": "",
    ["a".repeat(200)]: `${"a".repeat(5000)}!`,
  };
  const world = newWorld({ files, git: false });
  const advice = [
    `${FILE}:2 Warning from "licence": there is no LICENSE.`,
    'src/b.js:1 Observed by "header": nothing here matches /^// SPDX$/.',
  ];
  expect(await judged(world)).toEqual(["pass", ...advice]);
  world.write({ "c.txt": "b\r\naa\r\n" });
  expect(await judged(world)).toEqual(["fail", ...advice, 'c.txt:2 Standard "slow": /^(a+)+$/ is forbidden here.']);
});

test("a change answers for what it touched", async () => {
  const standards = rules("name: log, forbid: console", "name: db, when_changed: schema.sql, also_change: migrations");
  const world = newWorld({ files: { [FILE]: standards, "old.js": "console", "schema.sql": "a" } });
  world.git("checkout", "-qb", "work");
  rmSync(join(world.workspace, "schema.sql"));
  world.commit();
  expect(await judged(world, "main")).toEqual([
    "fail",
    'schema.sql:1 Standard "db": schema.sql changed, and migrations did not.',
  ]);
  world.write({ "migrations/1.sql": "drop" });
  expect(await judged(world, "main")).toEqual(["pass"]);
  await expect(judged(world, "nowhere")).rejects.toMatchObject({ code: "bad-ref" });
});

test("commands get their words as given, on a copy without secrets, and one that cannot start blocks", async () => {
  const standards = rules("name: own, command: [sh, tool.sh, '$HOME; a']", "name: gone, command: [no-such-tool]");
  const tool = "test \"$1\" = '$HOME; a' && test ! -e .env && test -r node_modules/a.js && touch made";
  const world = newWorld({
    files: { [FILE]: standards, "tool.sh": tool, ".env": "A=1", "node_modules/a.js": "" },
    git: false,
  });
  const { code, checks } = await world.json("check");
  expect([code, ...checks[0].rules.map(({ status }) => status)]).toEqual([1, "pass", "not_verified"]);
  expect([join(world.workspace, "made"), world.home].filter(existsSync)).toEqual([]);
});
