import { UNKNOWN_USAGE, type Usage } from "../../base/usage.ts";
import { spentLimits } from "../../flow/limits.ts";
import { jobNamed } from "../../flow/state.ts";
import type { Meter } from "../../workers/worker.ts";
import type { Journal } from "../journal.ts";

/** Counts one turn's use of the model into the ledger, where parallel jobs and a later driver see it too. */
export class TurnMeter implements Meter {
  /** What the engine last said that the turn has used. */
  stated: Usage = UNKNOWN_USAGE;
  readonly #journal: Journal;
  readonly #job: string;
  readonly #onSpent: () => void;

  constructor(journal: Journal, job: string, onSpent: () => void) {
    this.#journal = journal;
    this.#job = job;
    this.#onSpent = onSpent;
  }

  admit(): boolean {
    return this.#journal.recordIf((state) => {
      const spent = spentLimits(state).some((limit) => limit !== "jobs");
      const working = !state.ending && jobNamed(state, this.#job)?.phase === "working";
      return working && !spent ? { type: "request.admitted", job: this.#job } : undefined;
    });
  }

  count(tokens: number | null): void {
    if (tokens) this.#journal.record({ type: "request.counted", job: this.#job, tokens });
  }

  observe(soFar: Usage): void {
    this.stated = soFar;
    const { state } = this.#journal;
    const { tokens = Number.POSITIVE_INFINITY, costUsd = Number.POSITIVE_INFINITY } = state.limits;
    const uncounted = Math.max(0, (soFar.tokens ?? 0) - (jobNamed(state, this.#job)?.counted ?? 0));
    if (state.tally.tokens + uncounted >= tokens || state.tally.costUsd + (soFar.costUsd ?? 0) >= costUsd)
      this.#onSpent();
  }
}
