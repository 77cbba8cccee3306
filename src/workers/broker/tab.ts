import { setTimeout as delay } from "node:timers/promises";
import type { Failure, Meter } from "../worker.ts";
import { type ProviderRequest, Refusal } from "./request.ts";

/** Some engines would try a failing provider for minutes. */
const FAILURES_IN_A_ROW = 5;
/** A side call, such as one for a title, may end a little after the turn. */
const LINGER_MS = 2000;

const OVER_BUDGET: Failure = { cause: "budget", message: "The run has reached a limit on its use of the model." };

/** What the broker needs of the turn that it serves. */
export interface TabOwner {
  meter: Meter | undefined;
  onActivity(text: string): void;
  onSign(): void;
  /** Waits without that counting as idleness. */
  excuse<Result>(waiting: Promise<Result>): Promise<Result>;
  /** Ends the turn at once. */
  interrupt(failure: Failure): void;
}

/** One request of the engine's, however often it was forwarded. */
export interface Entry {
  size: number;
  hasTools: boolean;
  failure?: Failure;
}

/** The broker's account of one turn. */
export class Tab {
  readonly owner: TabOwner;
  /** When the provider began to limit requests, if it has answered none since. */
  limitedSince: number | undefined;
  readonly #entries: Entry[] = [];
  readonly #underWay = new Map<AbortController, Promise<void>>();
  #open = true;
  #halted: Failure | undefined;
  #tokens: number | null | undefined;

  constructor(owner: TabOwner) {
    this.owner = owner;
  }

  /** Null if any answer stated no usage, or there was none. */
  get tokens(): number | null {
    return this.#tokens ?? null;
  }

  /** Why the turn cannot count as finished, whatever the engine says. */
  get failure(): Failure | undefined {
    return this.#halted ?? this.#mainEntries().at(-1)?.failure;
  }

  /** `cutOff` is aborted if the work outlasts the turn. */
  async serve(request: ProviderRequest, cutOff: AbortController, work: (entry: Entry) => Promise<void>): Promise<void> {
    const entry = { size: request.body?.length ?? 0, hasTools: request.hasTools };
    this.#refuseIfOver();
    if (request.infers) this.#entries.push(entry);
    const working = work(entry);
    this.#underWay.set(cutOff, working);
    await working.finally(() => this.#underWay.delete(cutOff));
  }

  /** Throws a `Refusal` unless one more request may go to the provider. */
  admit(): void {
    this.#refuseIfOver();
    if (this.owner.meter?.admit() === false) this.halt(OVER_BUDGET);
    this.#refuseIfOver();
  }

  /** A request that the provider turned away used nothing, and leaves the total known. */
  count(tokens: number | null, answered: boolean): void {
    if (answered) this.#tokens = tokens === null || this.#tokens === null ? null : (this.#tokens ?? 0) + tokens;
    this.owner.meter?.count(tokens);
  }

  /** Other failures are left to the engine, which may get past them: it shortens a conversation that grew too long. */
  fail(entry: Entry, failure: Failure): void {
    entry.failure = failure;
    const latest = this.#mainEntries().slice(-FAILURES_IN_A_ROW);
    const hopeless = latest.filter((each) => each.failure).length === FAILURES_IN_A_ROW;
    if (failure.cause === "login" || failure.cause === "quota" || hopeless) this.halt(failure);
  }

  isMain(entry: Entry): boolean {
    return this.#mainEntries().includes(entry);
  }

  halt(failure: Failure): void {
    if (!this.#open || this.#halted) return;
    this.#halted = failure;
    this.owner.interrupt(failure);
  }

  /** Once this resolves, every request that was admitted has been counted. */
  async close({ linger }: { linger: boolean }): Promise<void> {
    this.#open = false;
    const settled = Promise.allSettled(this.#underWay.values());
    if (linger) await Promise.race([settled, delay(LINGER_MS, undefined, { ref: false })]);
    for (const cutOff of this.#underWay.keys()) cutOff.abort();
    await settled;
  }

  #refuseIfOver(): void {
    // Of all statuses, this one stops engines soonest.
    if (this.#halted) throw new Refusal(402, `Pawl has ended this turn (${this.#halted.cause}).`);
    if (!this.#open) throw NO_TURN;
  }

  /** Side calls carry no tools. Where an engine lists its tools in the prompt instead, they are the small ones. */
  #mainEntries(): Entry[] {
    const withTools = this.#entries.filter(({ hasTools }) => hasTools);
    if (withTools.length > 0) return withTools;
    const largest = this.#entries.reduce((most, { size }) => Math.max(most, size), 0);
    return this.#entries.filter(({ size }) => size >= largest / 2);
  }
}

export const NO_TURN = new Refusal(403, "Pawl's broker forwards requests only during a turn.");
