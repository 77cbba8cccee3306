import { stripVTControlCharacters } from "node:util";
import { z } from "zod";

const LAST_WORDS = 2000;
const LINE = 120;
const TOOLS_REMEMBERED = 100;

const updateSchema = z.object({
  sessionId: z.string(),
  update: z.discriminatedUnion("sessionUpdate", [
    z.object({ sessionUpdate: z.literal("agent_message_chunk"), content: z.object({ text: z.string() }) }),
    z.object({ sessionUpdate: z.literal("agent_thought_chunk") }),
    z.object({
      sessionUpdate: z.literal(["tool_call", "tool_call_update"]),
      toolCallId: z.string().max(LINE),
      title: z.string().nullish(),
      status: z.string().nullish(),
      locations: z.array(z.object({ path: z.string() })).nullish(),
    }),
    z.object({
      sessionUpdate: z.literal("usage_update"),
      cost: z.object({ amount: z.number(), currency: z.literal("USD") }),
    }),
  ]),
});

type ToolUpdate = Extract<z.infer<typeof updateSchema>["update"], { toolCallId: string }>;

/** Keeps the little that Pawl wants from a turn's updates, however many there are. */
export class TurnObserver {
  /** The end of what the agent said since it last used a tool. */
  lastWords = "";
  /** The conversation's cost so far, if the agent stated it during this turn. */
  costUsd: number | null = null;
  readonly #sessionId: string;
  readonly #checkout: string;
  readonly #onActivity: (text: string) => void;
  /** An update holds only the fields that changed. */
  readonly #titles = new Map<string, string>();
  #shown = "";

  constructor(sessionId: string, checkout: string, onActivity: (text: string) => void) {
    this.#sessionId = sessionId;
    this.#checkout = checkout;
    this.#onActivity = onActivity;
  }

  see(notification: unknown): void {
    const { data } = updateSchema.safeParse(notification);
    if (data?.sessionId !== this.#sessionId) return;
    const { update } = data;
    switch (update.sessionUpdate) {
      case "agent_message_chunk":
        this.lastWords = (this.lastWords + update.content.text).slice(-LAST_WORDS);
        break;
      case "agent_thought_chunk":
        this.#show("thinking");
        break;
      case "usage_update":
        // Engines state zero for a model whose price they do not know.
        this.costUsd = update.cost.amount > 0 ? update.cost.amount : null;
        break;
      default:
        this.#seeTool(update);
    }
  }

  #seeTool({ sessionUpdate, toolCallId, title, status, locations }: ToolUpdate): void {
    if (sessionUpdate === "tool_call") this.lastWords = "";
    else if (status === "completed" || status === "failed") return;
    if (this.#titles.size > TOOLS_REMEMBERED) this.#titles.clear();
    if (title) this.#titles.set(toolCallId, this.#shorten(title));
    else if (!locations?.length) return;
    const name = this.#titles.get(toolCallId) ?? "";
    const path = this.#shorten(locations?.[0]?.path ?? "");
    this.#show(path === "." || name.includes(path) ? name : `${name} ${path}`.trim().slice(0, LINE));
  }

  #shorten(text: string): string {
    const relative = text.replaceAll(`${this.#checkout}/`, "").replaceAll(this.#checkout, ".");
    return printable(relative.slice(0, 4 * LINE))
      .replace(/\s+/g, " ")
      .trim()
      .slice(0, LINE);
  }

  #show(line: string): void {
    if (!line || line === this.#shown) return;
    this.#shown = line;
    this.#onActivity(line);
  }
}

/** An agent's text ends up on the user's terminal. */
export function printable(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]/gu, "");
}
