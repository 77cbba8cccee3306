import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { jobsIn, newWorld } from "../support/worlds.ts";

const STAGES = {
  poc: 8,
  bugfix: 9,
  refactor: 10,
  express: 10,
  "security-patch": 10,
  infra: 13,
  classic: 18,
  mvp: 23,
  workshop: 26,
  feature: 33,
  enterprise: 33,
};

test.each(Object.entries(STAGES))(
  "the %s profile lists its %i stages in order, and runs to completion",
  async (profile, count) => {
    const world = newWorld();
    const { stages, stops, pace } = await world.json("plan", "--profile", profile);
    const numbers = stages.map(({ number }) => number);
    expect([stages.length, numbers]).toEqual([count, numbers.toSorted()]);
    expect(stages.filter(({ leftOut }) => leftOut).every(({ phase }) => phase === "operation")).toBe(true);
    if (pace === "checkpoint") expect(stops).toBeLessThanOrEqual(7);

    const done = await world.json(
      "run",
      "Add up a cart",
      "--profile",
      profile,
      "--approve",
      "all",
      ...world.agent(undefined, ["cart", "tax"]),
    );
    expect(done).toMatchObject({ status: "completed", stops, branch: { made: true } });
    expect(done.stages.filter(({ status }) => status === "skipped").map(({ slug }) => slug)).toEqual(
      stages.filter(({ leftOut }) => leftOut).map(({ slug }) => slug),
    );
  },
);

test("contributors work blind, the lead merges, and a mob's dissent needs a person", async () => {
  const world = newWorld();
  const agent = world.agent(({ job, report, prompt }) => {
    if (job.kind === "contribute") {
      report.points = [`${job.role} on ${job.stage}; saw others: ${/ on [a-z-]+; saw/.test(prompt)}`];
      if (job.stage === "user-stories" && job.role === "quality")
        report.objections = [{ about: "judgment", problem: "Too many stories." }];
      if (job.stage === "user-stories" && job.role === "design" && !prompt.includes("has revised"))
        report.objections = [{ about: "fact", problem: "There is no screen." }];
    } else if (job.kind === "author")
      report.summary = (prompt.match(/^- \S+ objects: .*|saw others: \w+/gm) ?? []).join(" | ");
  });
  const stopped = await world.json(
    "run",
    "Add up a cart",
    "--profile",
    "classic",
    "--set",
    "collaborators=on",
    "--approve",
    "all",
    ...agent,
  );
  expect(stopped.decision.findings).toMatchObject([{ id: "D-01", dissenter: "quality", problem: "Too many stories." }]);
  const events = await world.events();
  const turns = (part) =>
    events.filter((event) => event.type === "job.started" && event.part === part).map(({ kind, role }) => role ?? kind);
  expect(turns("reverse-engineering")).toEqual(["author", "architect"]);
  expect(turns("practices-discovery")).toEqual(["author", "quality", "developer", "devsecops", "author"]);
  expect(turns("user-stories")).toEqual(["author", "design", "developer", "quality", "author", "design", "review"]);
  const stories = (await world.json("inspect-review")).parts.find(({ id }) => id === "user-stories");
  expect(stories.summary).toBe(
    "saw others: false | - design objects: There is no screen. | saw others: false | saw others: false",
  );
  expect((await world.json("decide", "approve")).error.code).toBe("open-findings");
});

test("an agent may size the task up or propose a larger plan, and only a person applies it", async () => {
  const world = newWorld();
  const agent = world.agent(({ job, report }) => {
    if (job.stage === "state-init") report.propose = { profile: "refactor", reason: "Nothing new is wanted." };
  });
  const asked = await world.json("run", "Tidy the cart", "--profile", "auto", "--approve", "all", ...agent);
  expect(asked).toMatchObject({
    jobs: 1,
    profile: "poc",
    decision: {
      kind: "amendment",
      amendment: { origin: "agent", impact: { added: ["Functional design"], removed: ["Intent"] } },
    },
  });
  expect(await world.json("decide", "apply", "--resume")).toMatchObject({ status: "completed", profile: "refactor" });
});

test("a project's own stage joins the plan, and a loosened method waits for the user", async () => {
  const world = newWorld();
  const stock = readFileSync(new URL("../../method/stages/requirements-analysis.md", import.meta.url), "utf8");
  world.write({
    ".pawl/method/stages/threat-model.md":
      '---\nnumber: "2.3.1"\nname: Threats\nphase: inception\ncheckpoint: Requirements\nparts:\n  - { role: developer, produces: [{ id: threats, lines: [9, 9, 9] }] }\n---\n# Procedure\nList the threats.\n\n# Template: threats\n```md\n## One\n<some words>\n\n## Two\n<more words>\n```\n',
    ".pawl/method/stages/requirements-analysis.md": stock
      .replace(/^ +review: .*\n/m, "")
      .replace(/# Review\n[^#]*/, ""),
  });
  const asked = await world.json("run", "Fix it", "--add", "threat-model", "--approve", "all", ...world.agent());
  expect(asked).toMatchObject({ jobs: 0, decision: { kind: "method", items: [expect.stringMatching(/review/)] } });
  await world.json("decide", "approve", "--resume");
  expect(jobsIn(await world.events()).slice(1, 4)).toEqual([
    "requirements-analysis author",
    "threat-model author",
    "code-generation/plan author",
  ]);
});

test("the plan can be drawn, and refuses what cannot be", async () => {
  const world = newWorld();
  const { out } = await world.pawl("plan", "--profile", "feature", "--mermaid");
  expect([out.startsWith("flowchart TD"), out.match(/\{\{"Stop: /g).length]).toEqual([true, 7]);
  expect((await world.json("plan", "--profile", "feature", "--skip", "code-generation")).error.message).toMatch(
    /cannot be skipped/,
  );
  expect((await world.json("plan", "--profile", "feature", "--skip", "domain-design")).error.message).toMatch(
    /cannot do without/,
  );
  expect(
    (await world.json("plan", "--project-type", "greenfield")).stages.find(({ slug }) => slug === "reverse-engineering")
      .leftOut,
  ).toBeDefined();
  expect((await world.json("plan", "--set", "sensors=off")).disabled).toEqual([
    "required-sections",
    "length",
    "traceability",
    "claim-sources",
    "upstream-coverage",
    "lint",
    "types",
  ]);
});
