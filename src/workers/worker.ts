import type { Usage } from "../base/usage.ts";
import type { Action, Verdict } from "../policy/action.ts";

/** A checkout and what may be done in it. An engine process serves one seat only. */
export interface Seat {
  directory: string;
  /** A read-only seat can still write to its job folder. */
  readOnly: boolean;
  /** Places outside the checkout that its tools must read, such as git objects. */
  readable: string[];
}

/** One exchange with an agent. A job is one turn, and one more for each repair round. */
export interface Turn {
  job: string;
  seat: Seat;
  /** The whole of the work, for an agent that knows nothing yet. */
  brief: string;
  /** What to mend. A conversation that already holds the brief is sent this alone; a new one gets both. */
  repair?: string;
  /** A role's model, in place of the run's. */
  model?: string;
  /** How long the agent may stay silent before it counts as hung. */
  idleMs: number;
  signal: AbortSignal;
  /** A line on what the agent is doing. The text is the agent's and is not to be trusted. */
  onActivity(text: string): void;
  /** Judges one tool call, which may touch several things. It may wait for a person, and the agent is not idle then. */
  gate?(actions: Action[]): Promise<Verdict>;
  meter?: Meter;
}

/** Where a turn's use of the model is counted. */
export interface Meter {
  /** Asked before the broker forwards a request. It counts the request durably, or refuses it as over a limit. */
  admit(): boolean;
  /** The tokens of one admitted request once it has ended, or null where the provider stated none. */
  count(tokens: number | null): void;
  /** The turn's usage so far, each time that the engine itself states it. */
  observe(soFar: Usage): void;
}

export type TurnFailure =
  | "died"
  | "hung"
  | "engine-error"
  | "aborted"
  /** The provider refused the login or the key. The message holds the cure. */
  | "login"
  /** The subscription or the account is spent. */
  | "quota"
  /** The provider said to slow down, and the engine gave up. */
  | "rate-limit"
  /** The meter refused a request. */
  | "budget";

export interface Failure {
  cause: TurnFailure;
  message: string;
  /** How long the provider asked to be left alone. */
  retryAfterMs?: number;
}

export type TurnOutcome =
  /** The agent stopped talking. Whether it did the work is for the driver to find out. */
  | { ended: "finished"; usage: Usage; lastWords: string }
  | ({ ended: "failed"; usage: Usage } & Failure)
  /** The work now lies with an agent that Pawl does not run, until it submits. */
  | { ended: "handed-over" };

export interface Worker {
  /** Gets ready for a seat ahead of need. Never throws: a fault shows in the first turn there. */
  prepare(seat: Seat, model?: string): void;
  /** Never rejects. Once it resolves, nothing that the worker runs touches the seat until the next turn. */
  work(turn: Turn): Promise<TurnOutcome>;
  /** Tells the redactor what a turn would, for work that was done under an earlier driver. */
  learnSecrets?(seat: Seat, model?: string): Promise<void>;
  /** Leaves no process behind. */
  close(): Promise<void>;
}
