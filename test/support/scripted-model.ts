// A model on loopback that plays a script as the tool calls of whichever engine asks, in any of the four APIs:
//
//   const model = await startScriptedModel(({ last, turn, cwd }) => [{ write: "a.txt", content: "A" }, { shell: "ls" }]);
//
// The script is asked once for each user message. `last` is the conversation's newest one (the brief or a repair), `cwd`
// the checkout. The steps are played one a request, and then the model says "Done.". Paths are relative to the checkout.
// `model.received` holds every request as it arrived, and `model.requests` those that reached the script, in one shape.
// While `model.refusal` returns something, that is the answer. `model.stop()` ends it.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, request as forward, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import { type ChatCompletionRequest, type ChatMessage, type FixtureResponse, LLMock } from "@copilotkit/aimock";
import { type Call, cwdIn, type Dialect, dialectOf } from "./dialects.ts";

interface Conversation {
  last: string;
  /** 0 for the first user message. */
  turn: number;
  cwd: string;
}

/** `say` ends the turn with those words. */
type Step = { write: string; content: string } | { read: string } | { shell: string } | { say: string };

export type Script = (conversation: Conversation) => Step[];

export interface Refusal {
  status: number;
  error: object;
}

export interface ScriptedModel {
  url: string;
  received: { path: string; key: string; body: string }[];
  requests: ChatCompletionRequest[];
  refusal(): Refusal | undefined;
  /** What `/oauth/token` gives. Without it, the refresh token has expired. */
  refreshed?: object;
  stop(): Promise<void>;
}

/** The same count under each API's names. */
const USAGE = {
  prompt_tokens: 90,
  completion_tokens: 10,
  input_tokens: 90,
  output_tokens: 10,
  promptTokenCount: 90,
  candidatesTokenCount: 10,
};
const EXPIRED = { error: { code: "refresh_token_expired" } };
const MODEL_CALL = /\/(completions|responses|messages)(\?|$)|generateContent/i;
/** What engines add to a conversation in the user's name. */
const INJECTED =
  /<(system-reminder|environment_context|session_context|current_datetime|system_reminder|INSTRUCTIONS)>[\s\S]*?<\/\1>|^# AGENTS.md instructions.*/g;

export async function startScriptedModel(script: Script): Promise<ScriptedModel> {
  const plans = new Map<string, (Call | string)[]>();

  function respond(request: ChatCompletionRequest): FixtureResponse {
    const dialect = dialectOf((request.tools ?? []).map((tool) => tool.function.name));
    if (!dialect) return { content: "A side call." };
    model.requests.push(request);
    const { messages } = request;
    const said = saidIn(request);
    const cwd = cwdIn(model.received.at(-1)?.body ?? "");
    const played = messages.slice(messages.findLastIndex(wordsOf)).filter(({ role }) => role === "tool").length;
    if (played === 0) {
      const steps = script({ last: said.at(-1) ?? "", turn: said.length - 1, cwd });
      plans.set(
        cwd,
        steps.flatMap((step) => callsFor(step, dialect, cwd)),
      );
    }
    const next = plans.get(cwd)?.[played] ?? "Done.";
    if (typeof next === "string") return { content: next, usage: USAGE };
    return { toolCalls: [{ id: randomUUID(), name: next[0], arguments: JSON.stringify(next[1]) }], usage: USAGE };
  }

  const mock = new LLMock({ port: 0, chunkSize: 4000 });
  mock.addFixture({ match: { predicate: () => true }, response: respond });
  await mock.start();

  const front = createServer(async (request, response) => {
    const { url: path = "", method, headers } = request;
    const body = await buffer(request).catch(() => undefined);
    if (body && path === "/oauth/token")
      return void answer(response, model.refreshed ? 200 : 401, model.refreshed ?? EXPIRED);
    if (!body || method !== "POST" || !MODEL_CALL.test(path)) return void response.writeHead(404).end();
    const key = `${headers["x-api-key"] ?? headers["x-goog-api-key"] ?? headers.authorization}`.replace("Bearer ", "");
    model.received.push({ path, key, body: body.toString() });
    const refusal = model.refusal();
    if (refusal) return void answer(response, refusal.status, { type: "error", error: refusal.error });
    forward(mock.url + path, { method, headers }, (played) =>
      played.pipe(response.writeHead(played.statusCode ?? 500, played.headers)),
    )
      .on("error", () => response.destroy())
      .end(body);
  });
  await once(front.listen(0, "127.0.0.1"), "listening");

  const model: ScriptedModel = {
    url: `http://127.0.0.1:${(front.address() as AddressInfo).port}`,
    received: [],
    requests: [],
    refusal: () => undefined,
    async stop() {
      front.close().closeAllConnections();
      await mock.stop();
    },
  };
  return model;
}

/** The user's messages, without what the engine added. */
export function saidIn({ messages }: ChatCompletionRequest): string[] {
  return messages.map(wordsOf).filter(Boolean);
}

function answer(response: ServerResponse, status: number, body: object): void {
  response.writeHead(status, { "content-type": "application/json", "retry-after": "1" }).end(JSON.stringify(body));
}

function callsFor(step: Step, { shell, read, write, prepare }: Dialect, cwd: string): (Call | string)[] {
  if ("say" in step) return [step.say];
  if ("shell" in step) return [shell(step.shell)];
  if ("read" in step) return [read(resolve(cwd, step.read))];
  const path = resolve(cwd, step.write);
  return [...(prepare?.(path) ?? []), write(path, step.content)];
}

function wordsOf(message: ChatMessage): string {
  return message.role === "user" ? textOf(message).replace(INJECTED, "").trim() : "";
}

function textOf({ content }: ChatMessage): string {
  return typeof content === "string" ? content : (content ?? []).map((part) => part.text ?? "").join("");
}
