import { once } from "node:events";
import type { ServerResponse } from "node:http";
import { setTimeout as delay } from "node:timers/promises";
import { messageOf } from "../../base/pawl-error.ts";
import type { Redactor } from "../../base/redact.ts";
import { oneLine } from "../../base/text.ts";
import type { Failure } from "../worker.ts";
import { causeOf, cureOf, statedWaitMs } from "./provider-error.ts";
import { jsonIn, ReplyReader } from "./reply-reader.ts";
import { type ProviderRequest, Refusal } from "./request.ts";
import type { Entry, Tab } from "./tab.ts";
import type { Reply, Upstream } from "./upstream.ts";

const MOST_TRIES = 5;
/** Enough for a limit per minute. A longer wait is the driver's, which holds no connection open for it. */
const LONGEST_WAIT_MS = 90_000;
const FIRST_WAIT_MS = 2000;
const MAX_ERROR_BODY = 64 << 10;
const MAX_DETAIL = 600;

export interface Exchange {
  request: ProviderRequest;
  response: ServerResponse;
  upstream: Upstream;
  redactor: Redactor;
  tab: Tab;
  entry: Entry;
  /** The engine has hung up, or the turn is over. */
  signal: AbortSignal;
}

interface Rejection {
  reply: Reply;
  text: string;
}

/** Forwards one request, again after each rate limit that can be waited out, and answers the engine. */
export async function relay(exchange: Exchange): Promise<void> {
  const { response, upstream, tab, entry, signal } = exchange;
  for (let tries = 1; ; tries++) {
    const rejection = await forward(exchange);
    if (!rejection) return;
    const { reply, text } = rejection;
    const failure = failureOf(exchange, text, reply);
    const waitMs = failure.retryAfterMs ?? FIRST_WAIT_MS * 2 ** (tries - 1);
    const limited = failure.cause === "rate-limit";
    if (limited) tab.limitedSince ??= performance.now();
    const waitedMs = performance.now() - (tab.limitedSince ?? 0);
    if (limited && tries < MOST_TRIES && waitedMs + waitMs <= LONGEST_WAIT_MS) {
      // It stands if the engine gives up meanwhile.
      entry.failure = failure;
      tab.owner.onActivity(`${upstream.host} is limiting requests: trying again in ${Math.ceil(waitMs / 1000)} s`);
      await tab.owner.excuse(delay(waitMs, undefined, { signal }));
      continue;
    }
    const mayPass = !limited && (reply.status >= 500 || reply.status === 408 || reply.status === 409);
    const status = Math.max(reply.status, 400);
    response.writeHead(status, { ...reply.headers, ...(!mayPass && { "x-should-retry": "false" }) }).end(text);
    tab.fail(entry, failure);
    if (limited && tab.isMain(entry)) tab.halt(failure);
    return;
  }
}

/** One admitted request. An answer is streamed to the engine; a rejection is given back unsent. */
async function forward(exchange: Exchange): Promise<Rejection | undefined> {
  const { request, response, upstream, tab, entry, signal } = exchange;
  const reader = new ReplyReader();
  let answered = false;
  signal.throwIfAborted();
  tab.admit();
  try {
    const reply = await upstream.send(request, signal);
    tab.owner.onSign();
    if (reply.status < 200 || reply.status >= 300) return { reply, text: await startOf(reply.body) };
    answered = true;
    entry.failure = tab.limitedSince = undefined;
    response.writeHead(reply.status, reply.headers).flushHeaders();
    for await (const chunk of reply.body) {
      tab.owner.onSign();
      const hasRoom = response.write(chunk);
      reader.feed(chunk);
      if (!hasRoom) await once(response, "drain", { signal });
    }
    reader.end();
    response.end();
    return undefined;
  } catch (error) {
    // The provider may have worked on a request that was cut off.
    answered ||= signal.aborted;
    if (signal.aborted) throw error;
    const message = `The connection to ${upstream.host} failed: ${exchange.redactor.redact(reasonOf(error))}`;
    tab.fail(entry, { cause: "engine-error", message: `${message}\nCheck the provider's URL and your network.` });
    throw new Refusal(502, message);
  } finally {
    tab.count(request.infers ? reader.tokens : 0, answered && request.infers);
    if (reader.error) tab.fail(entry, failureOf(exchange, reader.error));
  }
}

function failureOf({ upstream, redactor }: Exchange, text: string, reply?: Reply): Failure {
  const cause = causeOf(text, reply?.status);
  const redirected = reply && reply.status >= 300 && reply.status < 400;
  const cure = redirected
    ? "Pawl follows no redirect. Give the provider's final URL."
    : cureOf(cause, upstream.keyCure);
  const said = oneLine(redactor.redact(wordsOf(text)), MAX_DETAIL);
  const message = `${upstream.host} ${reply ? `answered ${reply.status}` : "failed"}${said ? `: ${said}` : "."}`;
  const retryAfterMs = retryAfterOf(reply?.headers ?? {}) ?? statedWaitMs(text);
  return {
    cause,
    message: cure ? `${message}\n${cure}` : message,
    ...(retryAfterMs !== undefined && { retryAfterMs }),
  };
}

/** All four formats keep the sentence meant for people in the same place. */
function wordsOf(text: string): string {
  const [body] = [jsonIn(text)].flat() as ({ message?: unknown; error?: { message?: unknown } } | undefined)[];
  const words = body?.error?.message ?? body?.message;
  return typeof words === "string" ? words : text;
}

function retryAfterOf(headers: Reply["headers"]): number | undefined {
  const given = headers["retry-after"] ?? "";
  const readings = [
    Number(headers["retry-after-ms"]),
    given ? Number(given) * 1000 : Number.NaN,
    Date.parse(given) - Date.now(),
  ];
  const ms = readings.find(Number.isFinite);
  return ms === undefined ? undefined : Math.max(0, Math.ceil(ms));
}

/** When every address of a name fails, Node's error has a code and no message. */
function reasonOf(error: unknown): string {
  return messageOf(error) || String((error as NodeJS.ErrnoException).code);
}

async function startOf(body: AsyncIterable<string>): Promise<string> {
  let text = "";
  for await (const chunk of body) {
    text += chunk;
    if (text.length > MAX_ERROR_BODY) break;
  }
  return text;
}
