import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { afterEach, expect, test, vi } from "vitest";
import { createRedactor } from "../../src/base/redact.ts";
import { probeEngine } from "../../src/workers/acp/probe.ts";
import { agent, said, tempFolder } from "./acp-rig.ts";
import { type Answer, FINE, KEY, meterFor, refusal, startProvider } from "./broker-rig.ts";

const CALL = `
  const { OPENAI_BASE_URL: base, OPENAI_API_KEY: token } = process.env;
  const call = () => fetch(base + "/chat/completions", { method: "POST", headers: { authorization: "Bearer " + token }, body: "{}" })
    .then((reply) => reply.text());`;

async function brokered(turn: string, answers: Answer[], more = {}) {
  vi.stubEnv("THE_KEY", KEY);
  const provider = await startProvider(...answers);
  const broker = { key: { kind: "env", name: "THE_KEY" } as const, url: `${provider.url}/v1` };
  return { ...provider, ...(await agent(turn, CALL, { broker, env: ["THE_KEY"] }, more)) };
}

afterEach(() => void vi.unstubAllEnvs());

test("a job has a token of its own and never the key, and its tokens are the broker's count", async () => {
  const redactor = createRedactor([]);
  const { work, worker, seat, newSeat, received, processes } = await brokered(
    `await call(); await call();
     fs.writeFileSync("link", JSON.stringify([base, token]));
     say(token);
     return { usage: { totalTokens: 1 } };`,
    [FINE],
    { redactor, forbids: () => true },
  );
  const [meter, other] = [meterFor(), newSeat("other")];
  worker.prepare(seat);
  const outcomes = await Promise.all([work({ meter }), work({ seat: other })]);
  expect(outcomes).toMatchObject(Array(2).fill({ lastWords: "[redacted]", usage: { tokens: 14 } }));
  expect([meter.counted, received[0].headers.authorization]).toEqual([[7, 7], `Bearer ${KEY}`]);
  const visible = processes().flatMap((pid) =>
    ["environ", "cmdline"].map((file) => readFileSync(`/proc/${pid}/${file}`)),
  );
  expect(visible.join()).toContain("OPENAI_API_KEY=");
  expect(visible.join()).not.toContain(KEY);
  expect(redactor.holdsKnownSecret(Buffer.from(KEY))).toBe(true);

  const [[base, token], [, second]] = [seat, other].map(({ directory }) =>
    JSON.parse(readFileSync(join(directory, "link"), "utf8")),
  );
  const status = async () => (await fetch(`${base}/models`, { headers: { authorization: `Bearer ${token}` } })).status;
  expect(token).not.toBe(second);
  expect(await status()).toBe(403);
  await work({ model: "needs a new process" });
  expect(await status()).toBe(401);
});

test("the broker's word ends a turn that the engine would go on with, or would call finished", async () => {
  const { work, received } = await brokered(
    `await call();
     if (prompt === "twice") await call();
     if (prompt === "stubborn" || prompt === "twice") await forever;
     say(JSON.stringify({ prompt, turn }));`,
    [refusal(429, "Wait", { "retry-after": "600" }), FINE, refusal(500, "Oops"), FINE, refusal(401, "No")],
  );
  expect(await work({ brief: "stubborn" })).toMatchObject({ cause: "rate-limit", retryAfterMs: 600_000 });
  expect(said(await work({ repair: "go on" }))).toEqual({ prompt: "go on", turn: 1 });
  expect(await work()).toMatchObject({ cause: "engine-error", message: expect.stringContaining("500: Oops") });
  expect(await work({ brief: "twice", meter: meterFor(1) })).toMatchObject({
    cause: "budget",
    usage: { tokens: 7 },
  });
  expect(await work({ brief: "stubborn" })).toMatchObject({
    cause: "login",
    message: expect.stringContaining("env:THE_KEY"),
  });
  expect(received).toHaveLength(5);
});

test("neither a wait for a rate limit nor a slow stream is idleness", async () => {
  const slow: Answer = async (response) => {
    for (let beat = 0; beat < 14; beat++) await delay(50, response.write(": beat\n\n"));
    response.end("data: [DONE]\n\n");
  };
  const { work } = await brokered("await call()", [FINE, refusal(429, "Wait", { "retry-after": "0.7" }), slow]);
  await work();
  expect(await work({ repair: "again", idleMs: 500 })).toMatchObject({ ended: "finished" });
});

test("a probe calls no model, and a missing key stops both it and a turn with the cure", async () => {
  const { work, options, received } = await brokered("await call()", [FINE]);
  expect([await probeEngine(options), received]).toEqual([{ models: [] }, []]);
  vi.stubEnv("THE_KEY", "");
  await expect(probeEngine(options)).rejects.toMatchObject({ fix: expect.stringContaining("Set THE_KEY") });
  expect(await work()).toMatchObject({ cause: "login", message: expect.stringContaining("Set THE_KEY") });
  vi.stubEnv("THE_KEY", KEY);
  expect(await work()).toMatchObject({ ended: "finished" });
});

test("a granted secret is in nothing that the worker emits, even split or cut, and a transcript is bounded", async () => {
  vi.stubEnv("MY_TOKEN", "granted-0123456789");
  const transcriptDir = tempFolder();
  const { work, activity } = await agent(
    `const secret = process.env.MY_TOKEN;
     if (prompt === "die") await pour(process.stderr, secret + "x".repeat(1992), 1).then(() => process.exit(1));
     if (prompt === "flood") return say("line\\n".repeat(3e5));
     tool("x".repeat(108) + " " + secret);
     for (const character of "It is " + secret) say(character);`,
    "",
    { env: ["MY_TOKEN"] },
    { transcriptDir },
  );
  const log = () => readFileSync(join(transcriptDir, "job-1.log"), "utf8");
  const line = `${"x".repeat(108)} [redacted]`;
  expect([await work(), activity]).toMatchObject([{ lastWords: "It is [redacted]" }, [line]]);
  expect(log()).toBe(`[turn] begins\n[tool] ${line}\n  It is [redacted]\n[turn] finished\n`);
  for (const repair of ["flood", "flood"]) await work({ repair });
  expect([log().length < 1_050_000, log().slice(-100)]).toEqual([true, expect.stringContaining("is full")]);
  expect(await work({ brief: "die" })).toMatchObject({ message: expect.stringContaining("output:\nedacted]xx") });
});
