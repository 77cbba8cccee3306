// A model on loopback that plays a script as OpenCode's tool calls:
//
//   const model = await startScriptedModel(({ first, last, turn, cwd }) => [{ write: "a.txt", content: "A" }, { shell: "ls" }]);
//
// The script is asked once for each user message. `first` is the conversation's first one (the brief), `last` its newest
// (the brief again, or a repair), `cwd` the checkout. The steps are played one a request, and then the model says "Done.".
// Paths are relative to the checkout. `model.requests` holds what it was sent; `model.stop()` ends it.
import { randomUUID } from "node:crypto";
import { resolve } from "node:path";
import { type ChatCompletionRequest, type ChatMessage, type FixtureResponse, LLMock } from "@copilotkit/aimock";

export interface Conversation {
  first: string;
  last: string;
  /** 0 for the first user message. */
  turn: number;
  cwd: string;
}

export type Step =
  | { write: string; content: string }
  | { shell: string }
  /** Ends the turn with these words. */
  | { say: string }
  /** Answers with an HTTP error. */
  | { status: number; message: string };

export type Script = (conversation: Conversation) => Step[] | Promise<Step[]>;

export interface ScriptedModel {
  url: string;
  requests: ChatCompletionRequest[];
  stop(): Promise<void>;
}

export async function startScriptedModel(script: Script): Promise<ScriptedModel> {
  const requests: ChatCompletionRequest[] = [];
  /** What is left to play after each tool call, by its id. */
  const remaining = new Map<string, Step[]>();

  async function respond(request: ChatCompletionRequest): Promise<FixtureResponse> {
    requests.push(request);
    const { messages } = request;
    const said = messages.filter(({ role }) => role === "user").map(textOf);
    const cwd = /Working directory: (.*)/.exec(messages.map(textOf).join("\n"))?.[1] ?? "";
    const [step = { say: "Done." }, ...rest] =
      remaining.get(messages.at(-1)?.tool_call_id ?? "") ??
      (await script({ first: said[0] ?? "", last: said.at(-1) ?? "", turn: said.length - 1, cwd }));
    if ("say" in step) return { content: step.say };
    if ("status" in step)
      return { status: step.status, error: { message: step.message, type: "invalid_request_error" } };
    const id = randomUUID();
    remaining.set(id, rest);
    const [name, input] =
      "shell" in step
        ? ["bash", { command: step.shell }]
        : ["write", { filePath: resolve(cwd, step.write), content: step.content }];
    return { toolCalls: [{ id, name, arguments: JSON.stringify(input) }] };
  }

  const mock = new LLMock({ port: 0, chunkSize: 4000 });
  mock.addFixture({ match: { predicate: () => true }, response: respond });
  await mock.start();
  return { url: mock.url, requests, stop: () => mock.stop() };
}

export function textOf({ content }: ChatMessage): string {
  return typeof content === "string" ? content : (content ?? []).map((part) => part.text ?? "").join("");
}
