import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { doJob, workUntilStopped } from "../support/attached-agent.ts";
import { openTerminal } from "../support/terminal.ts";
import { newWorld, TASK } from "../support/worlds.ts";

test("an agent pulls the work, and only a person at a terminal decides", async () => {
  const world = newWorld();
  expect((await world.json("run", TASK, "--engine", "attached", "--approve", "all")).error.code).toBe("needs-terminal");
  expect(await world.json("run", TASK, "--engine", "attached")).toMatchObject({ code: 3, waitingFor: "agent" });
  expect(world.git("status", "--porcelain")).toBe("");
  const stopped = await workUntilStopped(world);
  expect(stopped).toMatchObject({ code: 3, jobs: 4, waitingFor: "person" });

  for (const command of ["next", "status", "resume", "decisions", "inspect-review"]) {
    expect((await world.pawl(command)).out, command).not.toMatch(/pawl decide|--approve/);
  }
  expect((await world.json("decide", stopped.decision.id, "approve")).error.code).toBe("needs-terminal");
  expect((await world.json("resume", "--approve", "all")).error.code).toBe("needs-terminal");
  expect((await world.json("resume", ...world.agent())).error.code).toBe("not-adjustable");
  expect(await world.json("next", "--wait", "1")).toMatchObject({ code: 3, jobs: 4 });

  const waiting = world.json("next", "--wait");
  const terminal = openTerminal(world, ["resume"]);
  await terminal.reply("1. Approve", "1");
  expect((await waiting).job).toMatchObject({
    title: "Code",
    brief: expect.stringContaining("Carry out the approved plan"),
  });
  await workUntilStopped(world);
  await terminal.shows("npm test: 2 passed");
  await terminal.shows("could not confine it");
  await terminal.reply("1. Approve", "approve");
  await terminal.reply("Apply the result", "no");
  await terminal.shows("exit code 0");
  expect(await world.json("next")).toMatchObject({ code: 0, status: "completed", jobs: 6, stops: 2 });
  expect(world.git("status", "--porcelain", "--ignored")).toBe("");
});

test("a submit is vetted, and edits to the user's own files are reported", async () => {
  const world = newWorld();
  const { job } = await world.json("run", TASK, "--engine", "attached");
  expect((await world.json("submit")).error.code).toBe("no-report");
  doJob(job, { "src/total.js": "// too early\n" });
  world.write({ "notes.txt": "the agent was in the wrong folder\n" });
  const { out } = await world.start(["submit"], { cwd: join(job.directory, "src") }).done;
  expect(out).toContain("outside its outputs: src/total.js");
  expect(out).toMatch(/no part of the run: notes\.txt/);
  expect(await world.json("status")).toMatchObject({ strayed: ["notes.txt"], job: { id: "j1", round: 1 } });
  expect(world.read("notes.txt")).toBe("the agent was in the wrong folder\n");
});

test("a reviewer that edits is refused", async () => {
  const world = newWorld();
  let report = await world.json("run", TASK, "--engine", "attached");
  while (report.job.kind !== "review") {
    doJob(report.job);
    report = await world.json("submit");
  }
  doJob(report.job, { "notes.txt": "reviewed\n" });
  expect((await world.json("submit")).job).toMatchObject({ kind: "review", round: 1 });
});

test("deleting the open folder loses only what was not yet submitted", async () => {
  const world = newWorld();
  doJob((await world.json("run", TASK, "--engine", "attached")).job);
  await world.json("submit");
  rmSync(join(world.workspace, ".pawl"), { recursive: true });
  expect(await workUntilStopped(world)).toMatchObject({ jobs: 4, decision: { kind: "plan" } });
  expect(world.git("status", "--porcelain")).toBe("");
});
