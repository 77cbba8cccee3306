import type { ToolCallUpdate } from "@agentclientprotocol/sdk";
import { z } from "zod";
import type { Redactor } from "../../base/redact.ts";
import { oneLine } from "../../base/text.ts";
import { RedactedTail, showable } from "./agent-text.ts";
import type { Transcript } from "./transcript.ts";

const LINE = 120;
const INPUT_LOGGED = 500;
const TOOLS_REMEMBERED = 32;

const updateSchema = z.object({
  sessionId: z.string(),
  update: z.discriminatedUnion("sessionUpdate", [
    z.object({ sessionUpdate: z.literal("agent_message_chunk"), content: z.object({ text: z.string() }) }),
    z.object({ sessionUpdate: z.literal("agent_thought_chunk") }),
    z.looseObject({
      sessionUpdate: z.literal(["tool_call", "tool_call_update"]),
      toolCallId: z.string().max(4 * LINE),
      title: z.string().nullish(),
      status: z.enum(["completed", "failed"]).nullish().catch(null),
      locations: z.array(z.object({ path: z.string() })).nullish(),
    }),
    z.object({
      sessionUpdate: z.literal("usage_update"),
      cost: z.object({ amount: z.number(), currency: z.literal("USD") }),
    }),
  ]),
});

type ToolUpdate = Extract<z.infer<typeof updateSchema>["update"], { toolCallId: string }>;

export interface Audience {
  checkout: string;
  redactor: Redactor;
  transcript: Transcript;
  onActivity(text: string): void;
  onCost(): void;
}

/** Keeps the little that Pawl wants from a turn's updates, however many there are. */
export class TurnObserver {
  /** What the agent said since it last used a tool. */
  readonly words: RedactedTail;
  /** The conversation's cost so far, if the agent stated it during this turn. */
  costUsd: number | null = null;
  readonly #sessionId: string;
  readonly #audience: Audience;
  /** The calls under way. An update holds only the fields that changed. */
  readonly #calls = new Map<string, ToolCallUpdate>();
  #shown = "";

  constructor(sessionId: string, audience: Audience) {
    this.#sessionId = sessionId;
    this.#audience = audience;
    this.words = new RedactedTail(audience.redactor, (text) => audience.transcript.say(text));
  }

  see(notification: unknown): void {
    const { data } = updateSchema.safeParse(notification);
    if (data?.sessionId !== this.#sessionId) return;
    const { update } = data;
    switch (update.sessionUpdate) {
      case "agent_message_chunk":
        this.words.add(update.content.text);
        break;
      case "agent_thought_chunk":
        this.#show("thinking");
        break;
      case "usage_update":
        // Engines state zero for a model whose price they do not know.
        this.costUsd = update.cost.amount > 0 ? update.cost.amount : null;
        this.#audience.onCost();
        break;
      default:
        this.#seeTool(update);
    }
  }

  /** The call with all that the agent has said about it before. */
  whole(call: ToolCallUpdate): ToolCallUpdate {
    const given = Object.entries(call).filter(([, value]) => value !== null && value !== undefined);
    return { ...this.#calls.get(call.toolCallId), ...Object.fromEntries(given), toolCallId: call.toolCallId };
  }

  /** The agent's text, fit for one line of output. */
  brief(text: string, most = LINE): string {
    const { checkout, redactor } = this.#audience;
    const relative = showable(text, redactor).replaceAll(`${checkout}/`, "").replaceAll(checkout, ".");
    return oneLine(relative.slice(0, 4 * most)).slice(0, most);
  }

  #seeTool(update: ToolUpdate): void {
    const { sessionUpdate, toolCallId, title, status, locations, rawInput } = update;
    const { transcript } = this.#audience;
    const isNew = sessionUpdate === "tool_call";
    const before = this.#calls.get(toolCallId);
    const call = this.whole(update);
    this.#calls.delete(toolCallId);
    if (!status) this.#calls.set(toolCallId, call);
    if (this.#calls.size > TOOLS_REMEMBERED) this.#calls.delete([...this.#calls.keys()][0] ?? "");

    if (isNew) this.words.take();
    const name = this.brief(call.title ?? "");
    const input = JSON.stringify(rawInput ?? {});
    if (isNew || (input !== "{}" && input !== JSON.stringify(before?.rawInput))) {
      transcript.note("tool", input === "{}" ? name : `${name} ${this.brief(input, INPUT_LOGGED)}`);
    }
    if (status === "failed") transcript.note("tool failed", name);
    if ((status && !isNew) || !(title || locations?.length)) return;
    const path = this.brief(locations?.[0]?.path ?? "");
    this.#show(path === "." || name.includes(path) ? name : `${name} ${path}`.trim().slice(0, LINE));
  }

  #show(line: string): void {
    if (!line || line === this.#shown) return;
    this.#shown = line;
    this.#audience.onActivity(line);
  }
}
