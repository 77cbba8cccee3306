import { RequestError } from "@agentclientprotocol/sdk";
import { messageOf, PawlError } from "../../base/pawl-error.ts";
import type { Redactor } from "../../base/redact.ts";
import { causeOf, cureOf, type ProviderCause, statedWaitMs } from "../broker/provider-error.ts";
import { UNREADABLE_SECRET } from "../broker/secret.ts";
import type { Engine } from "../engines/engine.ts";
import type { Failure } from "../worker.ts";
import { AgentDied } from "./agent-process.ts";
import { showable } from "./agent-text.ts";

const AUTH_REQUIRED = -32000;
const MAX_DETAIL = 600;
const MAX_SEARCHED = 8000;

/** The engine that failed, and what keeps secrets out of the message. */
export interface Speaker {
  engine: Engine;
  redactor: Redactor;
}

const STOP_REASONS = new Map([
  ["refusal", "the model refused the work. Reword the task, or choose another model with --model."],
  ["max_tokens", "the model reached its output limit. Choose another model with --model."],
  ["max_turn_requests", "it reached its own limit on model requests in one turn."],
  ["cancelled", "it cancelled the turn itself."],
]);

const DETAILS = /^\{"details":"(.*)"\}$/;
/** Claude Code says this of a rate limit, and it would be read as the opposite. */
const DISCLAIMER = /not your usage limit/g;
const REFUSED_HOST = /sandbox refused (\S+:\d+)/;
const NO_CONNECTION =
  /\bproxy\b|ENOTFOUND|EAI_AGAIN|ENETUNREACH|ECONNREFUSED|(cannot|unable to) connect|error sending request|^forbidden\b/i;

export function stopFailure({ engine, redactor }: Speaker, stopReason: unknown): Failure {
  const reason = showable(String(stopReason), redactor).slice(0, MAX_DETAIL);
  const explanation = STOP_REASONS.get(reason) ?? "Pawl does not know this reason.";
  return { cause: "engine-error", message: `${engine.title} stopped with "${reason}": ${explanation}` };
}

export function errorFailure(speaker: Speaker, error: unknown): Failure {
  const { engine, redactor } = speaker;
  const message = showable(messageOf(error), redactor);
  if (error instanceof AgentDied) return { cause: "died", message: `${engine.title} ${message}` };
  if (error instanceof PawlError) {
    const cause = error.code === UNREADABLE_SECRET ? "login" : "engine-error";
    return { cause, message: `${message} ${showable(error.fix, redactor)}` };
  }
  if (!(error instanceof RequestError)) return failed(engine, "engine-error", message);
  const data = showable(JSON.stringify(error.data) ?? "", redactor);
  // With the bare JSON-RPC wording, what happened is in the data.
  const detail =
    data && message === "Internal error" ? data.replace(DETAILS, "$1") : message.replace(/^Internal error: /, "");
  const all = `${detail} ${data}`.slice(0, MAX_SEARCHED).replace(DISCLAIMER, "");
  const said = causeOf(all, error.code >= 400 && error.code < 600 ? error.code : undefined);
  const cause = said === "engine-error" && error.code === AUTH_REQUIRED ? "login" : said;
  return failed(engine, cause, detail, statedWaitMs(all));
}

/** For an engine that passes on a provider's error as its own last words. They are redacted already. */
export function spokenFailure(engine: Engine, words: string): Failure | undefined {
  const lines = words.split("\n");
  // What the model said before the error may be about anything, rate limits included.
  const start = lines.findLastIndex((_, index) => engine.providerErrorIn?.(lines.slice(index).join("\n")));
  if (start < 0) return undefined;
  const error = lines.slice(start).join("\n");
  return failed(engine, causeOf(error), error, statedWaitMs(error));
}

function failed(engine: Engine, said: ProviderCause, detail: string, retryAfterMs?: number): Failure {
  const host = REFUSED_HOST.exec(detail)?.[1];
  // Renewing a login fails, too, when its host cannot be reached.
  const offline = (said === "engine-error" || said === "login") && NO_CONNECTION.test(detail);
  const cause = host || offline ? "engine-error" : said;
  const cures = [
    host && `For one run, add --allow-host ${host}`,
    offline && "If the sandbox refused a host that it needs, allow it with --allow-host HOST.",
    cureOf(cause, `Its login is missing or no longer valid. ${engine.logIn}`),
  ];
  const message = [`${engine.title} failed: ${detail.slice(0, MAX_DETAIL)}`, cures.find(Boolean) || []]
    .flat()
    .join("\n");
  return { cause, message, ...(retryAfterMs !== undefined && { retryAfterMs }) };
}
