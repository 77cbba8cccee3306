import { oneLine } from "../base/text.ts";
import { DOING, narrate } from "../flow/narrate.ts";
import { next } from "../flow/next.ts";
import { usageIn } from "../flow/tally.ts";
import type { Journal } from "../runs/journal.ts";
import { paint, plain } from "./output.ts";
import { duration, usageText } from "./render/figures.ts";

const FRAMES = [..."⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"];
const FRAME_MS = 100;
const CLEAR_LINE = "\r\x1b[2K";
/** A line that wrapped could not be cleared, and the terminal knows better than we do how wide its text is. */
const unwrapped = (text: string): string => `\x1b[?7l${text}\x1b[?7h`;

const MARKS = { step: paint("cyan", "▸"), good: paint("green", "✓"), bad: paint("red", "✗") };

/** Tells each event in a line. At a terminal it also keeps one moving line on what is under way. */
export class Live {
  readonly #journal: Journal;
  readonly #stream: NodeJS.WriteStream;
  readonly #unlisten: () => void;
  #timer?: NodeJS.Timeout;
  #activity = "";
  #since = Date.now();

  constructor(journal: Journal, stream: NodeJS.WriteStream) {
    this.#journal = journal;
    this.#stream = stream;
    this.#unlisten = journal.listen((event, before) => {
      const { text, tone } = narrate(before, event);
      if (!event.type.startsWith("request.")) [this.#activity, this.#since] = ["", Date.now()];
      if (tone === "step" && event.type === "job.started" && this.#timer) return;
      if (tone !== "detail") stream.write(`${this.#timer ? CLEAR_LINE : ""}${MARKS[tone]} ${plain(text)}\n`);
    });
  }

  readonly onActivity = (text: string): void => {
    this.#activity = text;
  };

  async during<Result>(work: () => Promise<Result>): Promise<Result> {
    if (!this.#stream.isTTY || process.env.TERM === "dumb") return work();
    this.#timer = setInterval(() => this.#draw(), FRAME_MS);
    try {
      return await work();
    } finally {
      clearInterval(this.#timer);
      this.#timer = undefined;
      this.#stream.write(CLEAR_LINE);
    }
  }

  close(): void {
    this.#unlisten();
  }

  #draw(): void {
    const { state } = this.#journal;
    const steps = next(state).flatMap((step) => ("part" in step ? [step] : []));
    const [step] = steps;
    const kind = step && ("job" in step ? step.job.kind : "kind" in step && step.kind);
    const verb = kind ? DOING[kind] : step?.do === "check" ? "checking" : "running";
    const doing = step
      ? `${step.part.title}: ${verb}${steps.length > 1 ? `, and ${steps.length - 1} more` : ""}`
      : "Finishing";
    const seconds = Math.floor((Date.now() - this.#since) / 1000);
    const facts = [
      `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`,
      `job ${state.counts.jobs}`,
      state.started.worker.kind === "acp" && `${duration(state.tally.ms / 1000 + seconds)} in all`,
      state.started.worker.kind === "acp" && usageText(usageIn(state.tally, state.started.worker.brokered)),
      plain(oneLine(this.#activity.slice(0, 400), 100)),
    ];
    const frame = FRAMES[Math.floor(Date.now() / FRAME_MS) % FRAMES.length] ?? "";
    this.#stream.write(
      CLEAR_LINE + unwrapped(`${paint("cyan", frame)} ${doing} ${paint("dim", facts.filter(Boolean).join(" · "))}`),
    );
  }
}
