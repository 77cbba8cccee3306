import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { execaSync } from "execa";
import { expect, test } from "vitest";
import { TOTAL } from "../support/honest-work.mjs";
import { openTerminal } from "../support/terminal.ts";
import { newWorld, TASK } from "../support/worlds.ts";

test("a person answers, asks for a change, accepts a finding and applies, all in place", async () => {
  const world = newWorld();
  const agent = world.agent(async (work) => {
    const { job, prompt, files } = work;
    if (job.job === "j1") {
      work.tool("Read src/total.js");
      await new Promise((resolve) => setTimeout(resolve, 2500));
    }
    if (job.part === "code-generation/code" && job.kind === "review")
      work.report.findings = [{ severity: "minor", problem: "Terse." }];
    if (job.part === "code-generation/plan" && prompt.includes("Mention rounding"))
      files[job.outputs[0]] += "No rounding.\n";
    if (job.job === "j2")
      Object.assign(work, {
        files: {},
        report: { status: "questions", questions: [{ question: "Which currency?", options: ["Euro", "Yen"] }] },
      });
  });
  const terminal = openTerminal(world, ["run", TASK, ...agent]);
  await terminal.shows("2 stops, 6 jobs");
  await terminal.shows("Read src/total.js");
  // Typed before any question is on the screen, so it must answer none.
  for (const key of ["1", "Enter", "1", "Enter"]) terminal.press(key);
  await terminal.reply("Which currency?", "b");
  await terminal.reply("1. Approve", "");
  await terminal.shows("Reply with one of");
  terminal.press("2");
  terminal.press("Enter");
  await terminal.reply("What should change?", "Mention rounding");
  await terminal.reply("Where?", "Code plan");
  await terminal.shows("+No rounding.");
  await terminal.reply("1. Approve", "１");
  await terminal.shows("R-01 minor Terse.");
  await terminal.reply("1. Approve", "A.");
  await terminal.reply("Accept R-01", "yes");
  await terminal.reply("Apply the result", "y");
  await terminal.shows("exit code 0");
  expect(world.read("src/total.js")).toBe(TOTAL);
  const made = (await world.events()).filter(({ type }) => type === "decision.made");
  expect(made.map(({ reply, by }) => `${by.channel} ${reply}`)).toEqual([
    "terminal answer",
    "terminal 2",
    "terminal １",
    "terminal A.",
  ]);
});

test("the prompt gives way to a decision made elsewhere, and Ctrl-C leaves the run waiting", async () => {
  const world = newWorld();
  const terminal = openTerminal(world, ["run", TASK, ...world.agent()]);
  await terminal.shows("1. Approve");
  await world.json("decide", "approve");
  await terminal.shows('"diff")');
  terminal.press("C-c");
  await terminal.shows("exit code 3");
  expect((await world.json("status")).decision.kind).toBe("result");
});

test("with no engine, attached is offered", async () => {
  const world = newWorld();
  const bin = join(world.root, "bin");
  mkdirSync(bin);
  symlinkSync(execaSync("sh", ["-c", "command -v tmux"]).stdout, join(bin, "tmux"));
  world.env.PATH = `${bin}:/usr/bin:/bin`;
  expect((await world.json("run", TASK)).error).toMatchObject({
    code: "no-engine",
    fix: expect.stringContaining("--engine attached"),
  });
  const terminal = openTerminal(world, ["run", TASK]);
  await terminal.reply("Run attached", "yes");
  await terminal.shows("pawl next --wait");
});
