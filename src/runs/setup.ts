import type { Digest } from "../base/digest.ts";
import type { JobKind } from "../flow/events.ts";
import type { Lesson } from "../flow/ruling.ts";
import type { Method } from "../method/method.ts";
import type { Posture } from "../method/posture.ts";
import type { ContainerChoice, Isolation } from "../sandbox/sandbox.ts";
import type { EngineChoice } from "../workers/engines/engines.ts";
import type { Snapshot } from "../workspace/store.ts";
import type { Journal } from "./journal.ts";

export type WorkerChoice =
  { kind: "acp"; engine: EngineChoice } | { kind: "attached" } | { kind: "replay"; recording: string };

/** Who works, where, and how far without a person. */
export interface Arrangements {
  worker: WorkerChoice;
  reviewer?: EngineChoice;
  /** By role, or under "reviewer" for every review. */
  models: Record<string, string>;
  isolation: Isolation;
  container?: ContainerChoice;
  /** The user has agreed to let code run unconfined. */
  hostExecution: boolean;
  idleSeconds: number;
  parallel: number;
  /** The kinds of decision that pass without a person. */
  approve: string[];
  /** Only the unattended demo does this, to a folder that it made itself. */
  applyWhenDone: boolean;
}

/** What a run keeps from its start, so that neither an upgrade nor a job changes its rules. */
export interface Setup extends Arrangements {
  method: Method;
  snapshot: Snapshot;
  /** Which of the project's stores holds the snapshot. */
  shelf: string;
  /** The team's standing rules, by path. */
  rules: Record<string, Digest>;
  lessons: Lesson[];
  posture: Posture;
  roots: string[];
  /** The text of the project's policy. The user's own is read afresh, since it may have been tightened. */
  policy?: string;
}

export function setupOf(journal: Journal): Setup {
  return JSON.parse(journal.text(journal.state.started.setup));
}

export function workerFor({ worker, reviewer }: Arrangements, kind: JobKind): WorkerChoice {
  return kind === "review" && reviewer ? { kind: "acp", engine: reviewer } : worker;
}

export function enginesIn({ worker, reviewer }: Pick<Arrangements, "worker" | "reviewer">): EngineChoice[] {
  return [...(worker.kind === "acp" ? [worker.engine] : []), ...(reviewer ? [reviewer] : [])];
}
