import { stripVTControlCharacters } from "node:util";
import type { RedactingStream, Redactor } from "../../base/redact.ts";

const TAIL = 2000;

/** An agent's text ends up on the user's terminal. Control characters go first, since they could split a secret. */
export function showable(text: string, redactor: Redactor): string {
  return redactor.redact(printable(text));
}

/** The end of an agent's output. It is redacted before it is cut, so that no half of a secret is left. */
export class RedactedTail {
  readonly #stream: RedactingStream;
  readonly #onText: (text: string) => void;
  #tail = "";

  constructor(redactor: Redactor, onText: (text: string) => void = () => {}) {
    this.#stream = redactor.stream();
    this.#onText = onText;
  }

  add(text: string): void {
    this.#keep(this.#stream.push(printable(text)));
  }

  /** Gives the tail, and starts afresh. */
  take(): string {
    this.#keep(this.#stream.end());
    const tail = this.#tail;
    this.#tail = "";
    return tail.trim();
  }

  #keep(text: string): void {
    if (!text) return;
    this.#onText(text);
    this.#tail = (this.#tail + text.slice(-TAIL)).slice(-TAIL);
  }
}

function printable(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]/gu, "");
}
