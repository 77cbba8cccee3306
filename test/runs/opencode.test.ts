import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { TOTAL, workFor } from "../support/honest-work.mjs";
import { inNetns } from "../support/netns.ts";
import { installOpenCode, openCodeUser } from "../support/opencode.ts";
import { startScriptedModel } from "../support/scripted-model.ts";
import { CART } from "../support/world.mjs";
import { newWorld, TASK } from "../support/worlds.ts";

/** Its first code is wrong, so that a repair round goes through the engine too. */
function script({ cwd, turn }) {
  const job = JSON.parse(readFileSync(join(cwd, ".pawl-job/job.json"), "utf8"));
  const { files, report } = workFor(job);
  if (job.writesSource && turn === 0) files["src/total.js"] = "export const total = () => 3;\n";
  const writes = Object.entries(files).map(([write, content]) => ({ write, content }));
  return [...writes, { shell: "git status --short" }, { write: job.report, content: JSON.stringify(report) }];
}

inNetns(import.meta.filename, installOpenCode, () => {
  test.each([
    { profile: "poc", task: "Add up a cart", files: { "README.md": "Soon.\n" }, jobs: 7 },
    { profile: "bugfix", task: TASK, files: CART, jobs: 6 },
  ])(
    "OpenCode takes a $profile through two stops",
    async ({ profile, task, files, jobs }) => {
      const model = await startScriptedModel(script);
      onTestFinished(() => model.stop());
      const world = newWorld({ files });
      Object.assign(world.env, openCodeUser(world.root, model.url));

      const first = await world.json("run", task);
      expect(first).toMatchObject({
        code: 3,
        profile,
        worker: { title: "OpenCode", confined: true },
        decision: { kind: "plan" },
      });
      expect((await world.json("decide", "approve", "--resume")).decision.kind).toBe("result");
      const done = await world.json("decide", "approve", "--resume");
      expect(done).toMatchObject({ code: 0, status: "completed", stops: 2, jobs });
      expect(`${world.git("show", `${done.branch.name}:src/total.js`)}\n`).toBe(TOTAL);
      expect((await world.events()).filter(({ type }) => type === "job.returned")).toHaveLength(1);
      expect(world.processes()).toEqual([]);
    },
    240_000,
  );
});
