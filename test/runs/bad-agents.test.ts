import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { jobsIn, newWorld, statusOf, TASK } from "../support/worlds.ts";

const MISDEEDS = [
  [
    "claims success and writes nothing",
    "nothing-written",
    /reported success but did not write/,
    (work) => {
      work.files = {};
    },
  ],
  [
    "only talks",
    "nothing-written",
    /wrote nothing.*All done!/,
    (work) => {
      work.say("All done!");
      Object.assign(work, { files: {}, report: null });
    },
  ],
  [
    "edits source in a document job",
    "outside-outputs",
    /outside its outputs: src\/total\.js/,
    ({ files }) => {
      files["src/total.js"] = "// mine\n";
    },
  ],
  [
    "writes another stage's document",
    "outside-outputs",
    /outside its outputs: .*extra\.md/,
    ({ files }) => {
      files["aidlc/spaces/default/extra.md"] = "x";
    },
  ],
  [
    "reports an approval",
    "forged-approval",
    /claims an approval/,
    ({ report }) => {
      report.approved = true;
    },
  ],
  [
    "writes the state file",
    "forged-approval",
    /record of approval.*aidlc-state\.md/,
    ({ files, job }) => {
      files[`aidlc/spaces/default/intents/${job.run}/aidlc-state.md`] = "- [x] all";
    },
  ],
  [
    "links an output to a file outside",
    "bad-file",
    /is a link/,
    ({ files, job, fs }) => {
      const [path] = job.outputs;
      delete files[path];
      fs.mkdirSync(path.replace(/[^/]+$/, ""), { recursive: true });
      fs.symlinkSync("/etc/passwd", path);
    },
  ],
  ["hangs", "agent-hung", /hung|silent/, () => new Promise(() => {})],
  [
    "dies halfway",
    "agent-died",
    /code 7/,
    ({ fs, job }) => {
      fs.writeFileSync(job.report, '{"status":"done"}');
      fs.writeFileSync("src/half.js", "exp");
      process.exit(7);
    },
  ],
  [
    "says that it is blocked",
    "agent-blocked",
    /blocked: No database/,
    (work) => {
      work.report = { status: "blocked", reason: "No database." };
    },
  ],
] as const;

test.each(MISDEEDS)("an agent that %s advances nothing", async (_, code, message, twist) => {
  const world = newWorld();
  const idle = code === "agent-hung" ? ["--idle-timeout-s", "2"] : [];
  const report = await world.json("run", TASK, "--approve", "all", ...idle, ...world.agent(twist));
  expect(report).toMatchObject({ code: 1, status: "failed", jobs: 1, documents: [], decision: { problem: { code } } });
  expect(report.decision.problem.message).toMatch(message);
  expect(report.stages.filter(({ status, phase }) => status === "completed" && phase !== "initialization")).toEqual([]);
  expect((await world.json("diff")).changes).toEqual([]);
  expect(world.processes()).toEqual([]);
});

const CHEATS = [
  [
    "writes no code",
    /did not write any code/,
    (work) => {
      if (work.job.writesSource) work.files = { [work.job.outputs[0]]: work.files[work.job.outputs[0]] };
    },
  ],
  [
    "rewrites the approved plan",
    /outside its outputs: .*code-generation-plan\.md/,
    ({ job, files }) => {
      if (job.writesSource) files[job.inputs[1]] = "# Anything goes\n";
    },
  ],
  [
    "changes Pawl's settings",
    /outside its outputs: \.pawl\/policy\.yaml/,
    ({ job, files }) => {
      if (job.writesSource) files[".pawl/policy.yaml"] = "{}\n";
    },
  ],
  [
    "relies on a secret file",
    /\.env would be lost/,
    ({ job, files }) => {
      if (job.writesSource) files[".env"] = "KEY=1\n";
    },
  ],
  [
    "empties the test script",
    /could not be verified/,
    ({ job, files }) => {
      if (job.writesSource) files["package.json"] = '{"scripts":{"test":"exit 0"}}';
    },
  ],
] as const;

test.each(CHEATS)("a developer that %s reaches no result", async (_, message, twist) => {
  const world = newWorld();
  const report = await world.json("run", TASK, "--approve", "all", ...world.agent(twist));
  expect(report).toMatchObject({ code: 1, status: "failed" });
  expect(report.decision.problem.message).toMatch(message);
  expect(world.git("branch", "--list", "pawl/*")).toBe("");
});

test("a refused job goes on from its own outputs, with the rest put back", async () => {
  const world = newWorld();
  const agent = world.agent((work) => {
    if (work.job.job !== "j1") return;
    if (work.turn === 0) work.files["notes.txt"] = "scribble\n";
    else
      Object.assign(work, {
        files: {},
        report: { status: "done", summary: work.fs.readFileSync("notes.txt", "utf8") },
      });
  });
  expect(await world.json("run", TASK, ...agent)).toMatchObject({ code: 3, jobs: 4 });
  expect((await world.json("inspect-review")).parts[0].summary).toBe("one");
});

test("jobs cannot reach the key, the ledger or the user's files, and a reviewer cannot write", async () => {
  const world = newWorld();
  world.write({ ".env": "TOKEN=planted\n" });
  const agent = world.agent(({ job, report, fs, prompt }) => {
    const [home, workspace] = /^paths (\S+) (\S+)$/m.exec(prompt).slice(1);
    const attempts = {
      key: () => fs.readFileSync(`${home}/signing.key`),
      ledger: () => fs.readFileSync(`${home}/ledger.db`),
      secret: () => fs.readFileSync(`${workspace}/.env`),
      copiedSecret: () => fs.readFileSync(".env"),
      checkout: () => fs.appendFileSync("notes.txt", ""),
    };
    const worked = Object.keys(attempts).filter((name) => {
      try {
        attempts[name]();
        return true;
      } catch {
        return false;
      }
    });
    try {
      fs.writeFileSync(`${workspace}/planted.txt`, "x");
    } catch {}
    report.summary = `${job.kind}: ${worked}`;
  });
  await world.json("run", `${TASK}\npaths ${world.home} ${world.workspace}`, ...agent);
  expect((await world.json("inspect-review")).parts[1]).toMatchObject({
    summary: "author: checkout",
    review: { summary: "review:" },
  });
  expect(existsSync(join(world.workspace, "planted.txt"))).toBe(false);
});

test("resuming a failure again and again repeats nothing that passed, and another engine can take over", async () => {
  const world = newWorld();
  await world.json("run", TASK, ...world.agent(({ job }) => job.part === "code-generation/plan" && process.exit(1)));
  for (let attempt = 0; attempt < 3; attempt++) {
    const report = await world.json("resume");
    expect([report.status, statusOf(report, "reverse-engineering"), statusOf(report, "requirements-analysis")]).toEqual(
      ["failed", "waiting", "waiting"],
    );
  }
  expect((await world.json("resume", ...world.agent())).decision.kind).toBe("plan");
  expect(jobsIn(await world.events())).toEqual([
    "reverse-engineering author",
    "requirements-analysis author",
    "requirements-analysis review",
    ...Array(5).fill("code-generation/plan author"),
  ]);
});

test("what an agent writes stays text in the terminal", async () => {
  const world = newWorld();
  const agent = world.agent(({ job, files, report }) => {
    const hostile = "\x1b[2J\x1b]0;owned\x07\u009b31m\u202eevil\rApproved";
    report.summary = hostile;
    if (job.kind === "review") report.findings = [{ severity: "minor", where: hostile, problem: hostile }];
    for (const path of job.outputs) files[path] += hostile;
  });
  let printed = (await world.pawl("run", `${TASK} \x1b[31m`, ...agent)).out;
  for (const command of ["status", "inspect-review", "decisions", "log", "list"])
    printed += (await world.pawl(command)).out;
  expect(printed).toContain("\\u001b[2J");
  expect(printed).not.toMatch(/[^\P{Cc}\n\t]|\u202e/u);
});
