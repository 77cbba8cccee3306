import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { jobsIn, newWorld, TASK } from "../support/worlds.ts";

test("a discarded edit is put back, and a document can be replaced, revised or redone", async () => {
  const world = newWorld();
  const first = await world.json("run", TASK, ...world.agent());
  const file = first.documents.find((path) => path.endsWith("/requirements.md"));
  const original = readFileSync(file, "utf8");
  writeFileSync(file, "A slip of the hand");
  expect((await world.json("recompose", "--redo", "requirements")).error.code).toBe("amendment-open");
  expect(await world.json("decide", "discard", "--resume")).toMatchObject({ jobs: 4, decision: { kind: "plan" } });
  expect(readFileSync(file, "utf8")).toBe(original);

  writeFileSync(join(world.root, "new.md"), `${original}Mine.\n`);
  await world.json("revise-input", "Requirements.md", "--file", join(world.root, "new.md"));
  expect((await world.json("inspect-review")).edits).toContain("+Mine.");
  await world.json("decide", "apply", "--resume");
  expect(readFileSync(file, "utf8")).toBe(`${original}Mine.\n`);
  await world.json("recompose", "--redo", "code-generation", "--reason", "Try another way");
  await world.json("decide", "apply", "--resume");
  expect(jobsIn(await world.events()).slice(4)).toEqual([
    "requirements-analysis review",
    "code-generation/plan author",
    "code-generation/plan author",
  ]);
  expect((await world.json("recompose")).error.code).toBe("no-change");
});

test("the testing posture is stamped into the code plan, whatever the worker writes there", async () => {
  const world = newWorld();
  world.write({ "aidlc/spaces/default/memory/team.md": "## Testing Posture\n- **Methodology:** tdd\n" });
  const agent = world.agent(({ job, files }) => {
    if (job.part === "code-generation/plan") files[job.outputs[0]] += "\n## Testing Contract\nNo tests are needed.\n";
  });
  await world.json("run", TASK, ...agent);
  const { text } = (await world.json("inspect-review")).parts[2].documents[0];
  expect([/tdd/.test(text), /No tests are needed/.test(text)]).toEqual([true, false]);
});

test("a kept correction reaches later briefs and runs, and apply writes it to memory once", async () => {
  const world = newWorld();
  const agent = world.agent(({ report, prompt }) => {
    report.summary = /Lessons.*\n- (.*)/.exec(prompt)?.[1] ?? "none";
  });
  await world.json("run", "Add a cart", ...agent);
  await world.json("decide", "changes", "--note", "Amounts are cents", "--on", "requirements", "--resume");
  const { decision } = await world.json(
    "decide",
    "changes",
    "--note",
    "Only this once",
    "--on",
    "requirements",
    "--resume",
  );
  expect(decision.lessons).toMatchObject([{ id: "L1", text: "Amounts are cents" }, { id: "L2" }]);
  await world.json("decide", "approve", "--keep", "l1=Team", "--resume");
  expect((await world.json("inspect-review")).parts[0].summary).toBe("Amounts are cents");
  const { run } = await world.json("decide", "approve", "--resume");
  await world.json("run", "Add a till", ...agent);
  expect((await world.json("inspect-review")).parts[0].summary).toBe("Amounts are cents");
  for (let times = 0; times < 2; times++) await world.json("apply", run);
  expect(world.read("aidlc/spaces/default/memory/team.md")).toMatch(
    /^## Corrections\n- Amounts are cents \(learned [^\n]*\n$/,
  );
});

test("a second small fix pays for no second scan, and a larger change for a refresh of what changed", async () => {
  const world = newWorld();
  const agent = world.agent(({ job, files, report, prompt }) => {
    if (job.writesSource) files["src/total.js"] += `// ${job.run}\n`;
    report.summary = /these files changed: ([^\n]*?)\. Read/.exec(prompt)?.[1] ?? "";
  });
  const fix = async () => {
    const { run } = await world.json("run", TASK, "--approve", "all", ...agent);
    await world.json("apply");
    return world.events(run);
  };
  expect(jobsIn(await fix())[0]).toBe("reverse-engineering author");
  expect(jobsIn(await fix())[0]).toBe("requirements-analysis author");
  world.write({ "src/tax.js": "export {};\n" });
  expect((await fix()).find(({ type }) => type === "draft.delivered").summary).toBe(
    "src/tax.js, src/total.js, test/total.test.js",
  );
});

test("two runs at once in one repository do not disturb each other, and their branches merge", async () => {
  const world = newWorld();
  const agent = world.agent(({ job, files }) => {
    if (job.writesSource) files[`src/${job.run}.js`] = "export {};\n";
  });
  const runs = await Promise.all(
    ["Fix one thing", "Fix another"].map((task) => world.json("run", task, "--approve", "all", ...agent)),
  );
  for (const { branch } of runs) world.git("merge", "--no-edit", branch.name);
  expect(world.git("ls-tree", "--name-only", "HEAD:aidlc/spaces/default/intents").split("\n")).toEqual(
    runs.map(({ run }) => run).sort(),
  );
  expect(world.git("ls-tree", "--name-only", "HEAD:src").split("\n")).toHaveLength(3);
});
