import { setTimeout as sleep } from "node:timers/promises";
import type { Digest } from "../base/digest.ts";
import { textOf } from "../base/text.ts";
import type { RunEvent, Stamped, Started } from "../flow/events.ts";
import { evolve, fold, initialState } from "../flow/evolve.ts";
import type { RunState } from "../flow/state.ts";
import { BEGINNING, type EventRow, type Position } from "../ledger/chain.ts";
import type { Home } from "./home.ts";
import { keepState, keptState } from "./kept-state.ts";
import { summaryOf } from "./summary.ts";

const POLL_MS = 150;
const KEEP_AFTER_EVENTS = 150;

export type Listener = (event: Stamped, before: RunState) => void;

/** One run's events and the state that they add up to. Other processes may append too, so it reads before it writes. */
export class Journal {
  readonly home: Home;
  readonly id: string;
  readonly workspace: string;
  #state: RunState;
  #position: Position;
  /** How many events the kept state covers. */
  #kept: number;
  #listeners = new Set<Listener>();

  constructor(home: Home, run: { id: string; workspace: string }) {
    this.home = home;
    this.id = run.id;
    this.workspace = run.workspace;
    const kept = keptState(home, run.id);
    const { rows, position } = home.ledger.read(run.id, kept?.position);
    this.#kept = kept?.position.length ?? 0;
    this.#state = kept ? rows.map(eventIn).reduce(evolve, kept.state) : fold(rows.map(eventIn));
    this.#position = position;
  }

  static begin(home: Home, workspace: string, started: Started, blobs: Uint8Array[]): Journal {
    const run = { id: started.run, workspace };
    const at = new Date().toISOString();
    const summary = summaryOf(initialState({ ...started, at }));
    home.ledger.transaction(() => home.ledger.append(run, BEGINNING, { at, body: started, blobs, summary }));
    return new Journal(home, run);
  }

  get state(): RunState {
    return this.#state;
  }

  events(): Stamped[] {
    return this.home.ledger.read(this.id).rows.map(eventIn);
  }

  text(digest: Digest): string {
    return textOf(this.home.ledger.blob(digest));
  }

  /** Spares later commands from folding a long run from its start. */
  keepState(): void {
    if (this.#position.length - this.#kept < KEEP_AFTER_EVENTS) return;
    keepState(this.home, this.id, { position: this.#position, state: this.#state });
    this.#kept = this.#position.length;
  }

  /** Hears of every event from now on, whichever process recorded it. Returns how to stop. */
  listen(listener: Listener): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Takes in what other processes recorded, and says whether there was any. */
  refresh(): boolean {
    const { rows, position } = this.home.ledger.read(this.id, this.#position);
    this.#position = position;
    for (const row of rows) this.#take(eventIn(row));
    return rows.length > 0;
  }

  /** Resolves once the run has moved on from the present state, the signal fires, or the time is up. */
  async changed(signal: AbortSignal, mostMs = Number.POSITIVE_INFINITY): Promise<void> {
    const [{ head }, until] = [this.#position, performance.now() + mostMs];
    while (!signal.aborted && performance.now() < until && !this.refresh() && this.#position.head === head) {
      await sleep(POLL_MS, undefined, { signal }).catch(() => undefined);
    }
  }

  record(event: RunEvent, blobs: Uint8Array[] = []): void {
    this.recordIf((state) => (state.ending ? undefined : event), blobs);
  }

  /** Decides on an event and appends it under one lock, so that no other process gets in between. */
  recordIf(decide: (state: RunState) => RunEvent | undefined, blobs: Uint8Array[] = []): boolean {
    const { ledger } = this.home;
    const appended = ledger.transaction(() => {
      this.refresh();
      const body = decide(this.#state);
      if (!body) return undefined;
      const event = { ...body, at: new Date().toISOString() };
      const state = evolve(this.#state, event);
      const entry = { at: event.at, body, blobs, summary: summaryOf(state) };
      return {
        event,
        state,
        position: ledger.append({ id: this.id, workspace: this.workspace }, this.#position, entry),
      };
    });
    if (!appended) return false;
    this.#position = appended.position;
    this.#take(appended.event, appended.state);
    return true;
  }

  #take(event: Stamped, after = evolve(this.#state, event)): void {
    const before = this.#state;
    this.#state = after;
    for (const listener of this.#listeners) listener(event, before);
  }
}

function eventIn({ body, at }: EventRow): Stamped {
  return { ...JSON.parse(body), at };
}
