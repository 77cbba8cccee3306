import { appendFileSync, mkdirSync, statSync } from "node:fs";
import { join } from "node:path";

const MAX_BYTES = 1 << 20;
const FULL = "\n[The transcript is full. The rest of this job is left out.]\n";

/** What the agent said and did in one job, over all its turns. Its callers redact. */
export class Transcript {
  readonly #file: string = "";
  #room = 0;
  #inLine = false;

  /** With no folder, nothing is kept. */
  constructor(folder: string | undefined, job: string) {
    if (!folder) return;
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    this.#file = join(folder, `${encodeURIComponent(job)}.log`);
    this.#room = MAX_BYTES - (statSync(this.#file, { throwIfNoEntry: false })?.size ?? 0);
  }

  /** The agent's words are indented, so that they cannot pass for a note. */
  say(text: string): void {
    if (this.#room <= 0) return;
    this.#append(`${this.#inLine ? "" : "  "}${text.replace(/\n(?!$)/g, "\n  ")}`);
  }

  note(label: string, text: string): void {
    this.#append(`${this.#inLine ? "\n" : ""}[${label}] ${text.replaceAll("\n", "\n  ")}\n`);
  }

  #append(text: string): void {
    if (this.#room <= 0) return;
    const bytes = Buffer.from(text).subarray(0, this.#room);
    this.#room -= bytes.length;
    this.#inLine = !text.endsWith("\n");
    try {
      appendFileSync(this.#file, this.#room > 0 ? bytes : `${bytes}${FULL}`, { mode: 0o600 });
    } catch {
      // Nothing rests on a transcript, so a full disk does not end the turn from here.
      this.#room = 0;
    }
  }
}
