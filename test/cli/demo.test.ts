import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { execa, execaSync } from "execa";
import { expect, test } from "vitest";
import { newWorld } from "../support/worlds.ts";

const DIE_AFTER_EVENT = ["--import", join(import.meta.dirname, "../support/die-after-event.mjs")];
const empty = () => newWorld({ files: {}, git: false });

test("the demo repairs a failed check and a finding, says that it is replayed, and applies its result", async () => {
  const world = empty();
  const { code, out } = await world.pawl("demo", "--workspace", ".");
  expect(code).toBe(0);
  expect(out).toMatch(
    /replayed[\s\S]*tests failed[\s\S]*reviewed, 1 finding[\s\S]*R-01 fixed[\s\S]*Completed, not deployed/,
  );
  expect(await world.json("status")).toMatchObject({
    status: "completed",
    stops: 2,
    applied: true,
    worker: { kind: "replay" },
  });
  const { stdout } = await execa("node", ["--test", "--test-reporter=tap"], { cwd: world.workspace });
  expect(stdout).toContain("# pass 6");
  const deciders = (await world.events()).filter(({ by }) => by).map(({ by }) => by.channel);
  expect(deciders).toEqual(["policy", "policy"]);
});

test("the feature demo builds two units at once on a skeleton, and the merged application works", async () => {
  const world = empty();
  const { code, out } = await world.pawl("demo", "--profile", "feature", "--workspace", ".");
  expect(code).toBe(0);
  expect(out).toMatch(/Code \(projects\): writing.*\n.*Code \(weeks\): writing/);
  expect(out).toContain("Build and test: npm test: 12 passed");
  expect(await world.json("status")).toMatchObject({ status: "completed", jobs: 43, stops: 7, applied: true });
  const tally = async (report: string) =>
    (await execa("node", ["src/tally.js", report, "example.txt"], { cwd: world.workspace })).stdout;
  expect(await tally("projects")).toBe("shop    9:30\nblog    6:00\nadmin   0:30\ntotal  16:00");
  expect(await tally("weeks")).toBe("2024-03-04   8:15\n2024-03-11   7:45\ntotal       16:00");
});

test("resume finishes a demo that was killed", async () => {
  const world = empty();
  await world.start(["demo", "--workspace", "."], { node: DIE_AFTER_EVENT }).done;
  await world.start(["resume"], { node: DIE_AFTER_EVENT }).done;
  expect(await world.json("resume")).toMatchObject({ code: 0, status: "completed", applied: true });
  expect(world.read("test/large-orders.test.js")).toContain("whole cents");
});

test.runIf(process.platform === "linux")(
  "without a sandbox the demo goes on with a notice, and a real run is refused",
  async () => {
    const world = empty();
    const bin = join(world.root, "bin");
    mkdirSync(bin);
    for (const name of ["node", "npm", "git", "sh", "env", "cp"])
      symlinkSync(execaSync("sh", ["-c", `command -v ${name}`]).stdout, join(bin, name));
    world.env.PATH = bin;
    expect(await world.pawl("demo", "--workspace", ".")).toMatchObject({
      code: 0,
      out: expect.stringContaining("goes on unconfined"),
    });
    expect((await world.json("run", "More", ...world.agent())).error).toMatchObject({
      code: "sandbox-unavailable",
      fix: expect.stringContaining("bubblewrap"),
    });
  },
);
