import { expect, test } from "vitest";
import { newWorld, TASK } from "../support/worlds.ts";

const ATTACHED = ["--engine", "attached"];

test.each([
  [["frobnicate"], "bad-usage"],
  [["run", " ", ...ATTACHED], "no-task"],
  [["run", "x".repeat(70_000), ...ATTACHED], "too-long"],
  [["run", TASK, "--prompt", TASK], "bad-usage"],
  [["run", TASK, "--profile", "constructor", ...ATTACHED], "unknown-profile"],
  [["run", TASK, "--max-turns", "1.5"], "bad-usage"],
  [["run", TASK, "--deadline", "01/02/2031"], "bad-usage"],
  [["run", TASK, "--approve", "everything"], "bad-usage"],
  [["run", TASK, "--engine", "nonesuch"], "unknown-engine"],
  [["run", TASK, "--engine-command", "no-such-agent --acp"], "engine-not-installed"],
  [["run", TASK, "--isolation", "trusted-host", ...ATTACHED], "unconfirmed-host-execution"],
  [["run", TASK, "--workspace", "missing", ...ATTACHED], "no-workspace"],
  [["status"], "no-run"],
  [["resume", "270101-gone-00000"], "unknown-run"],
  [["verify"], "no-ledger"],
  [["demo", "--workspace", "."], "folder-not-empty"],
])("bad input %# is refused with a code and a way out, and starts nothing", async (words, code) => {
  const world = newWorld({ git: false });
  const { code: exit, out, err } = await world.pawl(...words, "--json");
  expect([exit, JSON.parse(out).error.code]).toEqual([2, code]);
  expect(JSON.parse(out).error.fix).not.toBe("");
  expect(err).not.toMatch(/\n\s+at /);
  expect(await world.json("list")).toHaveLength(0);
});

test("the commands that a stop prints work as printed, from wherever the run was started", async () => {
  const world = newWorld();
  const elsewhere = { cwd: world.root };
  const place = ["--workspace", world.workspace, "--controller-root", `${world.root}/state`];
  let { out } = await world.start(["run", TASK, ...place, ...world.agent()], elsewhere).done;
  const follow = async (pattern) => {
    const result = await world.start(pattern.exec(out)[1].split(" "), elsewhere).done;
    out = result.out;
    return result.code;
  };
  expect(out).not.toContain("\x1b");
  expect(await follow(/Read +pawl (.*)/)).toBe(0);
  expect(await follow(/Approve +pawl (.*)/)).toBe(3);
  expect(await follow(/Approve +pawl (.*)/)).toBe(0);
  expect(await follow(/`pawl (apply .*?)`/)).toBe(0);
  expect(world.git("status", "--porcelain")).toContain("M src/total.js");
});

test("decide has no default", async () => {
  const world = newWorld();
  await world.json("run", TASK, ...world.agent());
  expect((await world.json("decide")).error.code).toBe("no-choice");
  expect((await world.json("decide", "approve", "once", "the", "tests", "are", "fixed")).error.code).toBe(
    "unclear-reply",
  );
  expect((await world.json("status")).decision.kind).toBe("plan");
});
