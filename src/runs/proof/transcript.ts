import { stripVTControlCharacters } from "node:util";

const KEPT_HEAD = 256 * 1024;
const KEPT_TAIL = 1024 * 1024;

/** Holds the beginning and the end of any amount of output. No cut leaves part of a secret behind. */
export class Transcript {
  readonly #redact: (text: string) => string;
  #text = "";

  constructor(redact: (text: string) => string) {
    this.#redact = redact;
  }

  add(text: string): void {
    this.#text += text;
    if (this.#text.length <= KEPT_HEAD + 2 * KEPT_TAIL) return;
    const clean = this.redacted();
    const isLong = clean.length > KEPT_HEAD + KEPT_TAIL;
    this.#text = isLong ? `${clean.slice(0, KEPT_HEAD)}\n…\n${clean.slice(-KEPT_TAIL)}` : clean;
  }

  /** For counting tests, which a secret that happens to be a common word must not upset. */
  text(): string {
    return this.#text;
  }

  redacted(): string {
    return this.#redact(stripVTControlCharacters(this.#text));
  }
}
