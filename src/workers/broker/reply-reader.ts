import { createParser } from "eventsource-parser";
import { z } from "zod";

const MAX_HELD = 32 << 20;

const figures = z.record(z.string(), z.unknown()).nullish().catch(null);
const text = z.string().nullish().catch(null);
const nested = z.object({ usage: figures, error: z.unknown().optional() }).nullish().catch(null);

/** The fields that matter in an event or a whole body, of any of the four formats. No two give a name two meanings. */
const pieceSchema = z.object({
  type: text,
  error: z.unknown().optional(),
  usage: figures,
  usageMetadata: figures,
  message: nested,
  response: nested,
  choices: z.array(z.object({ finish_reason: text })).catch([]),
  candidates: z.array(z.object({ finishReason: text })).catch([]),
});

const LAST_EVENTS = ["message_stop", "response.completed", "response.incomplete"];
/** Most events are a few words of text, and are passed by unparsed. */
const TELLING =
  /"(usage|usageMetadata|error|finish_?[rR]eason|message_stop|response\.(completed|incomplete|failed))"(?!: ?null)/;

/** The first of these that is stated counts. A total includes cached input and thinking; Anthropic states none. */
const SUMS = [
  ["total_tokens"],
  ["totalTokenCount"],
  ["input_tokens", "output_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"],
  ["prompt_tokens", "completion_tokens"],
  ["promptTokenCount", "candidatesTokenCount", "thoughtsTokenCount", "toolUsePromptTokenCount"],
];

/** Follows a successful answer as it passes, for its usage and for an error inside it. */
export class ReplyReader {
  /** An error that came after the status had said that all was well. */
  error: string | undefined;
  readonly #figures = new Map<string, number>();
  readonly #events = createParser({ onEvent: ({ data }) => this.#read(data), maxBufferSize: MAX_HELD });
  /** Known from the first character, since some servers misname their content. */
  #form: "events" | "json" | undefined;
  #body = "";
  #whole = false;

  feed(chunk: string): void {
    if (chunk.trim()) this.#form ??= /^\s*[[{]/.test(chunk) ? "json" : "events";
    if (this.#form !== "json") this.#events.feed(chunk);
    else if (this.#body.length < MAX_HELD) this.#body += chunk;
  }

  /** The provider has sent all that it will. */
  end(): void {
    if (this.#form === "json") this.#read(this.#body);
    else this.#events.feed("\n\n");
    if (this.#form !== "json" && !this.#whole) this.error ??= "its answer ended early";
  }

  get tokens(): number | null {
    const stated = (names: string[]): number => names.reduce((sum, name) => sum + (this.#figures.get(name) ?? 0), 0);
    // Servers that do not count say zero.
    return SUMS.map(stated).find((sum) => sum > 0) ?? null;
  }

  #read(data: string): void {
    if (data === "[DONE]") this.#whole = true;
    if (!TELLING.test(data)) return;
    // Without `alt=sse`, Gemini streams one array.
    for (const value of [jsonIn(data)].flat()) {
      const piece = pieceSchema.safeParse(value).data;
      if (!piece) continue;
      const usage = piece.usage ?? piece.usageMetadata ?? piece.message?.usage ?? piece.response?.usage;
      // Each figure is a running total.
      for (const [name, figure] of Object.entries(usage ?? {})) {
        if (typeof figure === "number" && figure > 0) this.#figures.set(name, figure);
      }
      const failed = piece.type === "error" || piece.type === "response.failed";
      const error = piece.error ?? piece.response?.error ?? (failed ? value : undefined);
      if (error) this.error = JSON.stringify(error);
      this.#whole ||=
        LAST_EVENTS.includes(piece.type ?? "") ||
        piece.choices.some((choice) => choice.finish_reason) ||
        piece.candidates.some((candidate) => candidate.finishReason);
    }
  }
}

export function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
