import { readdirSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { diagnoseFence } from "../../src/runs/fence-diagnosis.ts";
import { Home } from "../../src/runs/home.ts";
import { scene } from "../sandbox/scene.ts";

function doctor() {
  const { root, pawl, workspace } = scene();
  const home = new Home(pawl);
  onTestFinished(() => home.close());
  return { root, home, workspace };
}

test.each([
  ["sandbox", ["pass", "pass", "pass", "pass", "pass"]],
  ["trusted-host", ["pass", "fail", "fail", "fail", "fail"]],
] as const)("the probes say what %s really allows, and leave nothing behind", async (isolation, statuses) => {
  const { home, workspace } = doctor();
  const found = await diagnoseFence({ home, workspace, isolation });
  expect(found.map(({ status }) => status)).toEqual(statuses);
  expect(found.map(({ cure }) => cure?.includes("trusted-host") ?? false)).toEqual(
    statuses.map((one) => one === "fail"),
  );
  expect([readdirSync(workspace), readdirSync(home.runDir(""))]).toEqual([[], ["1"]]);
});

test("a fence that cannot start is one failure, with its cure", async () => {
  const { root, home, workspace } = doctor();
  vi.stubEnv("PATH", root);
  expect(await diagnoseFence({ home, workspace, isolation: "sandbox" })).toEqual([
    {
      name: "fence",
      status: "fail",
      detail: expect.stringContaining("bwrap"),
      cure: expect.stringContaining("apt install"),
    },
  ]);
});
