import { readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { jobsIn, newWorld } from "../support/worlds.ts";

const LEAN = [
  "practices-discovery",
  "user-stories",
  "refined-mockups",
  "contract-design",
  "delivery-planning",
  "functional-design",
  "nfr-requirements",
  "nfr-design",
  "infrastructure-design",
];
const WITH_UNITS = [
  "run",
  "Add up a cart",
  "--profile",
  "classic",
  "--set",
  "skeleton=on",
  "--project-type",
  "greenfield",
  "--skip",
  LEAN.join(),
];
const FOUR = ["cart", "tax", "coupon", "report"];

const filesOn = (world, { branch }) => world.git("ls-tree", "-r", "--name-only", branch.name, "src").split("\n");

test("the skeleton comes first, independent units are built at once, and the merge is tested and reviewed", async () => {
  const world = newWorld();
  const agent = world.agent(async ({ job, report, fs }) => {
    if (!job.writesSource) return;
    report.summary = fs.readdirSync("src").join();
    if (job.unit === "tax" || job.unit === "coupon") await new Promise((resolve) => setTimeout(resolve, 1500));
  }, FOUR);
  const done = await world.json(...WITH_UNITS, "--approve", "all", ...agent);
  expect(filesOn(world, done)).toEqual(["src/coupon.js", "src/report.js", "src/tax.js", "src/total.js"]);
  const events = await world.events();
  expect(events.filter(({ type }) => type === "decision.asked").map(({ title }) => title)).toEqual([
    "Requirements",
    "Design and units",
    "Skeleton plan",
    "Skeleton",
    "The other units' plans",
    "The result",
  ]);
  const started = (unit) =>
    events.find(({ type, part }) => type === "job.started" && part === `code-generation/code@${unit}`);
  const delivered = (unit) => events.find(({ type, job }) => type === "draft.delivered" && job === started(unit).job);
  expect(Math.max(started("tax").seq, started("coupon").seq)).toBeLessThan(
    Math.min(delivered("tax").seq, delivered("coupon").seq),
  );
  expect(FOUR.slice(1).map((unit) => delivered(unit).summary)).toEqual([
    "total.js",
    "total.js",
    "coupon.js,tax.js,total.js",
  ]);
  const { part, results } = events.findLast(({ type }) => type === "checks.finished");
  expect([part, results[0].commands]).toMatchObject(["build-and-test", [{ passed: 5 }]]);
  expect(jobsIn(events).at(-1)).toBe("build-and-test review");
});

test("a conflict goes to a repair job, which may not leave its markers", async () => {
  const world = newWorld();
  const agent = world.agent((work) => {
    const { job, files, fs, turn } = work;
    if (job.writesSource && job.unit && job.unit !== "cart") files["notes.txt"] = `${job.unit}\n`;
    if (job.stage !== "build-and-test" || job.kind !== "author") return;
    work.report.summary = fs.readFileSync("notes.txt", "utf8");
    if (turn === 0) work.files = {};
  });
  const done = await world.json(...WITH_UNITS, "--approve", "all", ...agent);
  expect(world.git("show", `${done.branch.name}:notes.txt`)).toBe("resolved");
  const events = await world.events();
  expect(events.filter(({ type }) => type === "job.refused").map(({ problem }) => problem.code)).toEqual([
    "conflict-left",
  ]);
  expect(events.findLast(({ type }) => type === "draft.delivered").summary).toMatch(
    /<<<<<<< [\s\S]*tax[\s\S]*one[\s\S]*coupon[\s\S]*>>>>>>> /,
  );
});

test("a failed unit does not stop its neighbours, and skipping it takes its dependants too", async () => {
  const world = newWorld();
  const agent = world.agent(({ job }) => job.writesSource && job.unit === "tax" && process.exit(1), FOUR);
  const stopped = await world.json(...WITH_UNITS, "--approve", "all", ...agent);
  expect(stopped).toMatchObject({
    code: 1,
    decision: { title: "Code (tax) failed", choices: ["retry", "changes", "skip", "decline"] },
  });
  expect(stopped.units.map(({ status }) => status)).toEqual(["completed", "failed", "waiting", "running"]);
  const done = await world.json("decide", "skip", "--resume");
  expect(done.units.filter(({ status }) => status === "skipped").map(({ name }) => name)).toEqual(["tax", "report"]);
  expect(filesOn(world, done)).toEqual(["src/coupon.js", "src/total.js"]);
});

test("editing one requirement after code exists redoes what rests on it, and nothing else", async () => {
  const world = newWorld();
  const agent = world.agent(({ job, files, fs }) => {
    const requirements = job.inputs.find((path) => path.endsWith("/requirements.md"));
    if (job.kind !== "author" || job.unit !== "tax" || !fs.readFileSync(requirements, "utf8").includes("rounds down"))
      return;
    files[job.writesSource ? "src/tax.js" : job.outputs[0]] += "// It rounds down.\n";
  });
  const first = await world.json(...WITH_UNITS, "--approve", "stage,plan", ...agent);
  const before = (await world.events()).length;
  const file = first.documents.find((path) => path.endsWith("/requirements.md"));
  writeFileSync(file, readFileSync(file, "utf8").replace("Part 2 works", "Part 2 rounds down"));
  const { impact } = (await world.json("resume")).decision.amendment;
  expect(impact.redone).toEqual(["Domain design", "Units", "Code plan (tax)", "Code (tax)"]);
  expect((await world.json("decide", "apply", "--resume")).decision.kind).toBe("result");
  const since = (await world.events()).slice(before);
  expect(jobsIn(since)).toEqual([
    "requirements-analysis review",
    "domain-design author",
    "domain-design review",
    "units-generation author",
    "units-generation review",
    "code-generation/plan@tax author",
    "code-generation/code@tax author",
    "code-generation/code@tax review",
    "build-and-test review",
  ]);
  expect(since.filter(({ type }) => type === "decision.asked").map(({ title }) => title)).toEqual([
    "A change of course",
    "Requirements",
    "The other units' plans",
    "The result",
  ]);
  expect((await world.json("diff")).patch).toContain("+// It rounds down.");
});

test("a poc grows into a plan with units, which start from its code", async () => {
  const world = newWorld({ files: { "README.md": "Soon.\n" } });
  const agent = world.agent(
    ({ job, files }) => {
      if (job.writesSource && job.stage === "code-generation")
        files[`src/${job.unit ? `by-${job.unit}` : "from-poc"}.js`] = "export {};\n";
    },
    ["cart", "tax"],
  );
  await world.json("run", "Add up a cart", "--approve", "plan", ...agent);
  const before = (await world.events()).length;
  const { decision } = await world.json(
    "recompose",
    "--profile",
    "classic",
    "--depth",
    "minimal",
    "--skip",
    LEAN.join(),
  );
  expect(decision.amendment.impact.added).toEqual(["Domain design", "Units"]);
  await world.json("decide", "apply");
  const done = await world.json("resume", "--approve", "all");
  expect(filesOn(world, done)).toEqual(expect.arrayContaining(["src/from-poc.js", "src/by-cart.js", "src/by-tax.js"]));
  expect((await world.events()).slice(before).find(({ type }) => type === "job.started").given).not.toEqual({});
});

test("one job at a time gives the same source as four", async () => {
  const trees = [];
  for (const parallel of ["1", "4"]) {
    const world = newWorld();
    const { branch } = await world.json(
      ...WITH_UNITS,
      "--parallel",
      parallel,
      "--approve",
      "all",
      ...world.agent(undefined, FOUR),
    );
    trees.push(world.git("ls-tree", branch.name, "src", "test", "package.json"));
  }
  expect(trees[0]).toBe(trees[1]);
});
