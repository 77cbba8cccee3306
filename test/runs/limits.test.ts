import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { workUntilStopped } from "../support/attached-agent.ts";
import { jobsIn, newWorld, TASK } from "../support/worlds.ts";

const KEY = "the-real-key-0123456789";
const UNITS = [
  "--profile",
  "classic",
  "--project-type",
  "greenfield",
  "--review-cap",
  "none",
  "--skip",
  "practices-discovery,user-stories,refined-mockups,contract-design,delivery-planning,functional-design,nfr-requirements,nfr-design,infrastructure-design",
];

/** A provider that counts what reaches it, and says the key back as a careless one might. */
async function provider(world, answer = (_count) => undefined) {
  const seen = [];
  const server = createServer((request, response) => {
    seen.push(request.headers.authorization);
    const { status = 200, error } = answer(seen.length) ?? {};
    const body = error
      ? { error }
      : {
          choices: [{ message: { content: request.headers.authorization } }],
          usage: { total_tokens: 10, prompt_tokens: 7, completion_tokens: 3 },
        };
    request
      .resume()
      .on("end", () => response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body)));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  world.env.REAL_KEY = KEY;
  return {
    seen,
    broker: [
      "--auth",
      "broker",
      "--key",
      "env:REAL_KEY",
      "--provider-url",
      `http://127.0.0.1:${server.address().port}/v1`,
    ],
  };
}

/** One request a job, and ten for each unit's code. All that it can see goes into its summary. */
const callsTheModel = async ({ job, report, fs }) => {
  const { OPENAI_BASE_URL: url, OPENAI_API_KEY: token } = process.env;
  for (let count = job.writesSource ? 10 : 1; count > 0; count--) {
    const reply = await fetch(`${url}/chat/completions`, {
      method: "POST",
      headers: { authorization: `Bearer ${token}` },
      body: '{"model":"m"}',
    });
    const world = [
      await reply.text(),
      JSON.stringify(process.env),
      ...fs
        .readdirSync("/proc")
        .filter(Number)
        .map((pid) => fs.readFileSync(`/proc/${pid}/cmdline`)),
    ];
    report.summary = `saw the key: ${world.join().includes(["the-real", "key"].join("-"))}; token ${token}`;
    if (!reply.ok) await new Promise(() => {});
  }
};

test("a request limit of N lets exactly N through, across parallel jobs and a crash", async () => {
  const world = newWorld();
  let driver = null;
  const { seen, broker } = await provider(world, (count) => count === 12 && driver.child.kill("SIGKILL") && undefined);
  driver = world.start([
    "run",
    TASK,
    ...UNITS,
    ...broker,
    "--max-provider-requests",
    "25",
    "--approve",
    "all",
    ...world.agent(callsTheModel),
  ]);
  await driver.done;
  const lost = (await world.json("status")).usage.requests - seen.length;
  const spent = await world.json("resume");
  expect(spent).toMatchObject({
    code: 4,
    usage: { requests: 25 },
    decision: { title: "The limit on provider requests is spent" },
  });
  // A request that was counted in the instant before the crash may never have left.
  expect([seen.length + lost, lost <= 2, new Set(seen)]).toEqual([25, true, new Set([`Bearer ${KEY}`])]);
  expect(await world.json("resume", "--max-provider-requests", "99")).toMatchObject({
    status: "completed",
    jobs: spent.jobs,
  });
});

test("the real key is nowhere a worker can see and nowhere on disk, and usage adds up by job and stage", async () => {
  const world = newWorld();
  const { broker } = await provider(world);
  const done = await world.json("run", TASK, ...broker, "--approve", "all", ...world.agent(callsTheModel));
  expect(done.usage).toMatchObject({ requests: 15, tokens: 150, costUsd: null });
  expect(done.stages.find(({ slug }) => slug === "code-generation").usage).toMatchObject({ requests: 12, tokens: 120 });
  expect((await world.json("status", "--usage")).byJob.map(({ tokens }) => tokens)).toEqual([10, 10, 10, 10, 100, 10]);
  const summaries = (await world.events()).flatMap(({ summary }) => summary ?? []);
  expect(new Set(summaries)).toEqual(new Set(["saw the key: false; token [redacted]"]));
  const files = readdirSync(world.root, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  expect(files.filter((file) => readFileSync(join(file.parentPath, file.name)).includes(KEY))).toEqual([]);
});

test("a spent account parks the run at no cost to its budget, and a dead key stops it with the cure", async () => {
  const world = newWorld();
  const refusals = {
    2: { status: 429, error: { code: "insufficient_quota", message: "You exceeded your current quota" } },
    3: { status: 401, error: { message: "Bad key" } },
  };
  const { broker } = await provider(world, (count) => refusals[count]);
  expect(await world.json("run", TASK, ...broker, ...world.agent(callsTheModel))).toMatchObject({
    code: 3,
    jobs: 2,
    decision: { kind: "parked" },
  });
  expect(await world.json("resume")).toMatchObject({
    code: 1,
    jobs: 2,
    decision: { problem: { code: "agent-login", message: expect.stringContaining("REAL_KEY") } },
  });
  expect(await world.json("resume")).toMatchObject({ jobs: 4, decision: { kind: "plan" } });
});

test("a rate limit on an engine's own login is waited out in the same job", async () => {
  const world = newWorld();
  const agent = world.agent(({ job, turn }) => {
    if (job.job === "j1" && turn === 0) throw new Error("429 Too Many Requests: rate limit reached");
  });
  expect(await world.json("run", TASK, ...agent)).toMatchObject({ jobs: 4, decision: { kind: "plan" } });
  expect((await world.events()).find(({ type }) => type === "job.paused").pause.why).toBe("rate-limit");
});

test("a limit on cost stops a job as soon as the engine states that it is reached", async () => {
  const world = newWorld();
  const agent = world.agent(({ update }) => {
    update({ sessionUpdate: "usage_update", used: 1, size: 9, cost: { amount: 2.5, currency: "USD" } });
    return new Promise(() => {});
  });
  expect(await world.json("run", TASK, "--max-cost", "$2", ...agent)).toMatchObject({
    code: 4,
    usage: { costUsd: 2.5 },
    decision: { title: "The limit on cost is spent" },
  });
});

test("a job that fills the disk past the limit publishes nothing", async () => {
  const world = newWorld();
  const agent = world.agent(({ job, fs }) => {
    if (job.writesSource) fs.writeFileSync("ballast.bin", Buffer.alloc(60e6, 1));
  });
  expect(await world.json("run", TASK, "--approve", "all", "--max-storage-mb", "20", ...agent)).toMatchObject({
    code: 4,
    decision: { title: "The limit on storage is spent" },
  });
  expect((await world.json("diff")).changes).toEqual([]);
});

test("a document that holds a secret is refused", async () => {
  const world = newWorld();
  world.env.AGENT_API_KEY = "agent-key-0123456789";
  const agent = world.agent(({ job, files }) => {
    files[job.outputs[0]] += process.env.AGENT_API_KEY;
  });
  expect((await world.json("run", TASK, "--allow-env", "AGENT_API_KEY", ...agent)).decision.problem.code).toBe(
    "secret-leak",
  );
});

test("another engine can do the reviews, also for an attached author", async () => {
  const world = newWorld();
  const [, reviewer] = world.agent(({ report }) => {
    report.summary = "A second opinion.";
  });
  await world.json("run", TASK, "--reviewer-command", reviewer, ...world.agent());
  expect((await world.json("inspect-review")).parts[1]).toMatchObject({
    summary: "Did requirements-analysis.",
    review: { summary: "A second opinion." },
  });
  await world.json("cancel");
  await world.json("run", TASK, "--engine", "attached", "--reviewer-command", reviewer);
  await workUntilStopped(world);
  expect([(await world.json("inspect-review")).parts[1].review.summary, jobsIn(await world.events()).length]).toEqual([
    "A second opinion.",
    4,
  ]);
});
