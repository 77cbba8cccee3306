import { expect, onTestFinished, test } from "vitest";
import { findRun } from "../../src/runs/find.ts";
import { Home } from "../../src/runs/home.ts";
import { Rig } from "../../src/runs/rig.ts";
import { checkStandards } from "../../src/runs/standards/in-run.ts";
import { CART } from "../support/world.mjs";
import { newWorld } from "../support/worlds.ts";

const STANDARDS = `rules:
  - { name: log, forbid: console }
  - { name: licence, level: warn, files: LICENSE }
  - { name: quiet, level: observe, files: NOTICE }
  - { name: own, command: [test, "!", -e, src/bad.js] }
`;

test("a run sends a made-up tag back, and keeps the standards that it started with", async () => {
  const world = newWorld({ files: { ...CART, "old.js": "console", ".pawl/standards.yaml": STANDARDS } });
  const agent = world.agent(({ job, files, prompt }) => {
    if (job.stage === "requirements-analysis" && job.kind === "author" && !prompt.includes("[Q7]"))
      files[job.outputs[0]] += "\nAs agreed [Q7].\n";
  });
  expect((await world.json("run", "Fix the total", "--profile", "bugfix", ...agent)).code).toBe(3);
  const results = (await world.events()).flatMap(({ results = [] }) => results);
  expect(results.filter(({ name, status }) => name === "claim-sources" && status === "fail")).toMatchObject([
    { findings: [{ problem: "[Q7] cites a question that was never answered." }] },
  ]);

  const journal = findRun({ home: new Home(world.home), workspace: world.workspace });
  const rig = new Rig(journal, new AbortController().signal, {});
  onTestFinished(() => rig.close());
  const judged = async (files) => {
    const changes = new Map(Object.entries(files).map(([path, text]) => [path, Buffer.from(text)]));
    const tree = await (await rig.store()).withFiles(journal.state.started.source, changes);
    const { status, findings } = await checkStandards(rig, tree);
    return [status, ...findings.map(({ problem }) => problem)];
  };
  const warning = 'Warning from "licence": there is no LICENSE.';
  expect(await judged({ "src/good.js": "" })).toEqual(["pass", warning]);
  expect(await judged({ "src/bad.js": "console", ".pawl/standards.yaml": "" })).toEqual([
    "fail",
    'Standard "log": /console/ is forbidden here.',
    warning,
    'Standard "own": test ! -e src/bad.js ended with 1.',
  ]);
});
