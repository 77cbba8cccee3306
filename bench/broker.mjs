import { once } from "node:events";
import { Agent, createServer, request } from "node:http";
import { median, source, timed } from "./tools/measure.mjs";

const ROUNDS = 200;

/** What the broker adds to the time until a streamed answer's first byte, with a provider on loopback. */
export default async function () {
  const { startBroker, Tab, createRedactor } = await source(
    "src/workers/broker/broker.ts",
    "src/workers/broker/tab.ts",
    "src/base/redact.ts",
  );
  const provider = createServer((incoming, response) => {
    incoming.resume().on("end", () => {
      response.write('data: {"choices":[{"delta":{"content":"Hello"}}]}\n\n');
      setImmediate(() => response.end('data: {"choices":[],"usage":{"total_tokens":9}}\n\ndata: [DONE]\n\n'));
    });
  });
  await once(provider.listen(0, "127.0.0.1"), "listening");
  const direct = `http://127.0.0.1:${provider.address().port}`;
  const choice = { api: "openai", url: `${direct}/v1`, key: { kind: "env", name: "UNUSED" } };
  const broker = await startBroker(choice, "bench-key-0123456789", createRedactor([]));
  const pass = broker.issue();
  pass.tab = new Tab({ meter: { admit: () => true, count() {} }, onSign() {} });
  const agent = new Agent({ keepAlive: true });

  async function firstByte(origin, body) {
    const began = performance.now();
    const headers = { authorization: `Bearer ${pass.link.token}` };
    const sent = request(`${origin}/v1/chat/completions`, { method: "POST", headers, agent }).end(body);
    const [response] = await once(sent, "response");
    const ended = once(response, "end");
    await once(response, "data");
    const ms = performance.now() - began;
    await ended;
    if (response.statusCode !== 200) throw new Error(`The answer was ${response.statusCode}.`);
    return ms;
  }

  const figures = [];
  for (const kilobytes of [50, 500]) {
    const messages = Array.from({ length: kilobytes }, () => ({ role: "user", content: 'Say "hi".\n'.repeat(75) }));
    const body = Buffer.from(JSON.stringify({ stream: true, messages }));
    const added = [];
    for (let round = 0; round < ROUNDS; round++) {
      added.push((await firstByte(pass.link.url, body)) - (await firstByte(direct, body)));
    }
    const name = `Broker: added to the first byte, request of ${kilobytes} KB`;
    figures.push({ name, value: median(added), unit: "ms", most: 5 });
  }
  broker.close();
  agent.destroy();
  provider.close().closeAllConnections();
  return [...figures, await slowestRedaction(createRedactor(["bench-key-0123456789"]))];
}

/** Texts that begin a key's shape over and over, and never finish it. */
async function slowestRedaction(redactor) {
  const starts = [
    "sk-",
    "eyJ-",
    "eyJaaaaaaaa.eyJ-",
    "://a:",
    "-----BEGIN PRIVATE KEY-----",
    "bench-key-",
    "plain text\n",
  ];
  const times = [];
  for (const start of starts) {
    const text = start.repeat(1e6 / start.length);
    times.push(await timed(() => redactor.redact(text)));
  }
  return { name: "Redacting 1 MB, the slowest of seven awkward texts", value: Math.max(...times), unit: "ms" };
}
