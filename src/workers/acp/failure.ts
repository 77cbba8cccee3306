import { RequestError } from "@agentclientprotocol/sdk";
import { messageOf, PawlError } from "../../base/pawl-error.ts";
import type { Engine } from "../engines/engine.ts";
import type { TurnFailure } from "../worker.ts";
import { AgentDied } from "./agent-process.ts";
import { printable } from "./turn-observer.ts";

const AUTH_REQUIRED = -32000;
const MAX_DETAIL = 600;

export interface Failure {
  cause: TurnFailure;
  message: string;
}

const STOP_REASONS = new Map([
  ["refusal", "the model refused the work. Reword the task, or choose another model with --model."],
  ["max_tokens", "the model reached its output limit. Choose another model with --model."],
  ["max_turn_requests", "it reached its own limit on model requests in one turn."],
  ["cancelled", "it cancelled the turn itself."],
]);

/** Engines pass on a provider's words and little else, so those are all there is to go by. The first match counts. */
const CURES: [RegExp, (engine: Engine, match: RegExpExecArray) => string][] = [
  [/sandbox does not let this process reach (\S+)/, (_, match) => `To allow it, add --allow-host ${match[1]}`],
  [
    /\bproxy\b|ENOTFOUND|EAI_AGAIN|ENETUNREACH|ECONNREFUSED|(cannot|unable to) connect|^forbidden\b/i,
    () => "If the sandbox refused a host that it needs, allow it with --allow-host HOST.",
  ],
  [/\b401\b|unauthori[sz]ed|authenticat|api.?key|not logged in|token (refresh|expired)/i, loginCure],
  [/\b402\b|quota|credit|billing/i, () => "Check the balance of your account with the provider."],
  [/\b429\b|rate.?limit|overloaded/i, () => "The provider is limiting requests. Wait a little before you go on."],
];

export function stopFailure(engine: Engine, stopReason: unknown): Failure {
  const reason = String(stopReason).slice(0, MAX_DETAIL);
  const explanation = STOP_REASONS.get(reason) ?? "Pawl does not know this reason.";
  return { cause: "engine-error", message: printable(`${engine.title} stopped with "${reason}": ${explanation}`) };
}

export function errorFailure(engine: Engine, error: unknown): Failure {
  if (error instanceof AgentDied) return { cause: "died", message: printable(`${engine.title} ${error.message}`) };
  if (error instanceof PawlError) return { cause: "engine-error", message: printable(`${error.message} ${error.fix}`) };
  const detail = detailOf(error);
  const needsLogin = error instanceof RequestError && error.code === AUTH_REQUIRED;
  const cure = needsLogin ? loginCure(engine) : cureFor(engine, detail);
  return { cause: "engine-error", message: printable(`${engine.title} failed: ${detail}${cure ? `\n${cure}` : ""}`) };
}

function cureFor(engine: Engine, detail: string): string | undefined {
  for (const [pattern, cure] of CURES) {
    const match = pattern.exec(detail);
    if (match) return cure(engine, match);
  }
  return undefined;
}

function loginCure(engine: Engine): string {
  return `Its login is missing or no longer valid. ${engine.logIn}`;
}

function detailOf(error: unknown): string {
  const message = messageOf(error).replace(/^Internal error: /, "");
  // With the bare JSON-RPC wording, what happened is in the data.
  const data = error instanceof RequestError && error.data && message === "Internal error" ? error.data : undefined;
  return (data ? JSON.stringify(data) : message).slice(0, MAX_DETAIL);
}
