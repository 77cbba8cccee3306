import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout as delay } from "node:timers/promises";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { createRedactor } from "../../src/base/redact.ts";
import { startBroker } from "../../src/workers/broker/broker.ts";
import { resolveBroker } from "../../src/workers/broker/resolve.ts";
import { Tab } from "../../src/workers/broker/tab.ts";
import type { ProviderApi } from "../../src/workers/engines/engine.ts";
import type { Failure } from "../../src/workers/worker.ts";
import { type Answer, answer, events, FINE, KEY, meterFor, refusal, startProvider } from "./broker-rig.ts";

const CHAT = "/v1/chat/completions";
const GEMINI = "/v1beta/models/m-1.5:streamGenerateContent";
const MAIN = { tools: [{}] };

async function open(answers: Answer[], { api = "openai" as ProviderApi, limit = 99, url = "" } = {}) {
  const provider = await startProvider(...answers);
  const choice = resolveBroker({ url: url || `${provider.url}/base/v1/` }, [api]);
  const broker = await startBroker(choice, KEY, createRedactor([]));
  onTestFinished(broker.close);
  const [pass, meter, halts, activity] = [broker.issue(), meterFor(limit), [] as Failure[], [] as string[]];
  const owner = { meter, onSign() {}, onActivity: activity.push.bind(activity), interrupt: halts.push.bind(halts) };
  const tab = new Tab({ ...owner, excuse: (waiting) => waiting });
  pass.tab = tab;

  async function send(path = CHAT, body: unknown = MAIN, more = {}, method = "POST") {
    const headers = { authorization: `Bearer ${pass.link.token}`, ...more };
    const sent = request(pass.link.url, { method, path, headers });
    const [response] = await once(sent.end(typeof body === "string" ? body : JSON.stringify(body)), "response");
    return { status: response.statusCode, headers: response.headers, body: await text(response) };
  }
  return { ...provider, broker, pass, tab, meter, halts, activity, send };
}

afterEach(() => void vi.unstubAllEnvs());

describe("forwarding", () => {
  test.each([
    ["openai", CHAT, "authorization", `Bearer ${KEY}`],
    ["anthropic", "/v1/messages?beta=true", "x-api-key", KEY],
    ["gemini", `${GEMINI}?alt=sse`, "x-goog-api-key", KEY],
  ] as const)(
    "%s gets the key in place of the token, and no header that is not its business",
    async (api, path, name, key) => {
      const { send, received, pass } = await open([FINE], { api });
      const dropped = { connection: "x-hop", "x-hop": "1", "openai-project": "other", cookie: "a=1" };
      await send(`${path}${path.includes("?") ? "&" : "?"}key=${pass.link.token}`, MAIN, { ...dropped, "x-kept": "1" });
      const [{ url, headers, body }] = received;
      expect([url, body, headers[name]]).toEqual([`/base${path}`, '{"tools":[{}]}', key]);
      expect(Object.keys(headers).sort()).toEqual(
        ["accept-encoding", "connection", "content-length", "host", name, "x-kept"].sort(),
      );
    },
  );

  test("only inference is forwarded, within a size, with a living token and during a turn", async () => {
    const { send, received, pass, broker, tab, meter } = await open([FINE]);
    const status = async (...args: Parameters<typeof send>) => (await send(...args)).status;
    for (const path of ["/v1/files", "/v1/messages", `${CHAT}/../../files`, `/${CHAT}`])
      expect(await status(path)).toBe(404);
    expect(await status(CHAT, "", {}, "DELETE")).toBe(404);
    expect(await status(CHAT, "not json")).toBe(400);
    expect(await status(CHAT, " ".repeat(33 << 20))).toBe(413);
    expect(await status(CHAT, MAIN, { authorization: "Bearer wrong" })).toBe(401);
    expect(await status(CHAT, MAIN, { authorization: `Bearer ${broker.issue().link.token}` })).toBe(403);
    await tab.close({ linger: false });
    expect(await status()).toBe(403);
    pass.revoke();
    expect(await status()).toBe(401);
    expect([received, meter.admitted]).toEqual([[], 0]);
  });

  test("a redirect is neither followed nor passed on", async () => {
    const elsewhere = await startProvider(FINE);
    const { send, tab } = await open([answer(307, "", { location: elsewhere.url })]);
    expect(await send()).toMatchObject({
      status: 400,
      headers: expect.not.objectContaining({ location: elsewhere.url }),
    });
    expect([elsewhere.received, tab.failure?.message]).toEqual([[], expect.stringContaining("follows no redirect")]);
  });

  test("the user's proxy is asked for a tunnel, and is not shown the key", async () => {
    const proxy = await startProvider();
    const asked: unknown[] = [];
    proxy.server.on("connect", ({ url, rawHeaders }, socket) => {
      asked.push(url, rawHeaders.join().includes(KEY));
      socket.end("HTTP/1.1 502 Bad Gateway\r\n\r\n");
    });
    for (const name of ["NO_PROXY", "no_proxy"]) vi.stubEnv(name, "");
    vi.stubEnv("HTTPS_PROXY", proxy.url);
    expect(await (await open([], { url: "https://provider.invalid/v1" })).send()).toMatchObject({ status: 502 });
    expect(asked).toEqual(["provider.invalid:443", false]);
  });

  test("a key that the provider echoes is taken out: from headers, split chunks, compressed errors and messages", async () => {
    const dribble: Answer = async (response) => {
      response.writeHead(200, { "x-echo": `key ${KEY}`, [KEY]: "1" });
      for (const character of `{"é":"${KEY}"}`) await delay(1, response.write(character));
      response.end();
    };
    const zipped = answer(401, gzipSync(`Bad key ${KEY}`), { "content-encoding": "gzip" });
    const { send, halts } = await open([dribble, answer(200, KEY, { "content-encoding": "odd" }), zipped]);
    const replies = [await send(), await send(), await send()];
    expect(replies).toMatchObject([{ body: '{"é":"[redacted]"}' }, { status: 502 }, { body: "Bad key [redacted]" }]);
    expect(JSON.stringify([replies, halts])).not.toContain(KEY);
  });
});

describe("counting", () => {
  const anthropic = {
    input_tokens: 5,
    cache_read_input_tokens: 100,
    cache_creation_input_tokens: 10,
    output_tokens: 1,
  };
  const openai = { usage: { prompt_tokens: 110, completion_tokens: 10, total_tokens: 120 } };
  const gemini = (total: number) => ({
    candidates: [{ finishReason: "STOP" }],
    usageMetadata: { totalTokenCount: total },
  });
  const stream = events(
    { type: "message_start", message: { usage: anthropic } },
    { usage: { output_tokens: 5 } },
    { type: "message_stop" },
  );

  test.each([
    ["a chat stream", `${events({ choices: [{}], usage: null }, openai)}data: [DONE]\n\n`],
    ["a chat or Responses body", openai],
    ["a Responses stream", events({ type: "response.completed", response: { ...openai, error: null } })],
    ["an Anthropic stream", stream],
    ["an Anthropic body", { type: "message", usage: { ...anthropic, output_tokens: 5 } }],
    ["a Gemini stream with CRLF", events(gemini(100), gemini(120)).replaceAll("\n", "\r\n")],
    ["a Gemini array", [gemini(100), gemini(120)]],
    ["a compressed stream", brotliCompressSync(stream), { "content-encoding": "br" }],
  ])("usage is read from %s", async (_, body, headers = {}) => {
    const { send, meter, tab } = await open([answer(200, body, headers)]);
    await send();
    expect([meter.counted, tab.tokens, tab.failure]).toEqual([[120], 120, undefined]);
  });

  test("a chat stream is asked for its usage, and an answer without any makes the total unknown", async () => {
    const { send, received, meter, tab } = await open([FINE, answer(200, { data: [] }), answer(200, { choices: [] })]);
    await send(CHAT, { stream: true });
    expect(JSON.parse(received[0].body)).toEqual({ stream: true, stream_options: { include_usage: true } });
    await send("/v1/models", "", {}, "GET");
    expect(tab.tokens).toBe(7);
    await send();
    expect([meter.counted, tab.tokens]).toEqual([[7, 0, null], null]);
  });

  test("a limit of 3 lets exactly 3 of 10 through", async () => {
    const { send, received, halts } = await open([FINE], { limit: 3 });
    const refused = (await Promise.all(Array.from({ length: 10 }, () => send()))).filter(
      ({ status }) => status !== 200,
    );
    expect(refused).toMatchObject(Array(7).fill({ status: 402, headers: { "x-should-retry": "false" } }));
    expect([received.length, halts]).toMatchObject([3, [{ cause: "budget" }]]);
  });

  test("a request still open when the turn ends is cut off and counted", async () => {
    const { send, received, tab, meter } = await open([() => {}]);
    const cutOff = expect(send()).rejects.toThrow("socket hang up");
    await vi.waitFor(() => expect(received).toHaveLength(1));
    await tab.close({ linger: false });
    expect(meter.counted).toEqual([null]);
    await cutOff;
  });
});

describe("provider errors", () => {
  const limited = refusal(429, "Slow down", { "retry-after-ms": "5" });

  test("a rate limit is waited out, and each try is counted", async () => {
    const { send, meter, tab, activity } = await open([limited, limited, FINE]);
    expect(await send()).toMatchObject({ status: 200 });
    expect([meter.counted, tab.tokens, tab.failure]).toEqual([[null, null, 7], 7, undefined]);
    expect(activity).toEqual(Array(2).fill(expect.stringContaining("is limiting requests")));
  });

  test.each([
    [limited, 5, { cause: "rate-limit", retryAfterMs: 5 }],
    [refusal(429, "Slow down", { "retry-after": "600" }), 1, { cause: "rate-limit", retryAfterMs: 600_000 }],
    [answer(429, { error: { code: "insufficient_quota" } }), 1, { cause: "quota" }],
    [refusal(400, "Your credit balance is too low"), 1, { cause: "quota" }],
    [refusal(401, "No"), 1, { cause: "login", message: expect.stringContaining("env:OPENAI_API_KEY") }],
  ])("a hopeless one ends the turn, and nothing more is forwarded: %#", async (given, tries, failure) => {
    const { send, received, halts } = await open([given]);
    expect(await send()).toMatchObject({ headers: { "x-should-retry": "false" } });
    expect(await send()).toMatchObject({ status: 402 });
    expect([received.length, halts]).toMatchObject([tries, [failure]]);
  });

  test.each([
    [refusal(500, "Oops"), "engine-error", "answered 500: Oops"],
    [answer(200, events({ type: "error", error: { type: "overloaded_error" } })), "rate-limit", "overloaded"],
    [
      answer(200, events({ type: "response.failed", response: { error: { message: "Oops" } } })),
      "engine-error",
      "Oops",
    ],
    [answer(200, events({ choices: [{}] })), "engine-error", "ended early"],
    [((response) => response.destroy()) as Answer, "engine-error", "connection"],
  ])("another stands until a main request succeeds, and five in a row end the turn: %#", async (bad, cause, words) => {
    const { send, tab, halts } = await open([bad, FINE, FINE, bad]);
    await send();
    await send(CHAT, { side: true });
    expect(tab.failure).toMatchObject({ cause, message: expect.stringContaining(words) });
    await send();
    await send(CHAT, { side: true });
    expect(tab.failure).toBeUndefined();
    for (let tries = 0; tries < 4; tries++) await send();
    expect(halts).toEqual([]);
    await send();
    expect(halts).toMatchObject([{ cause }]);
  });
});
