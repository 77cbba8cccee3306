import type { Digest } from "../base/digest.ts";
import type { CheckpointKind } from "../flow/plan.ts";
import type { Method } from "../method/method.ts";
import type { ContainerChoice, Isolation } from "../sandbox/sandbox.ts";
import type { EngineChoice } from "../workers/engines/engines.ts";
import type { Snapshot } from "../workspace/store.ts";
import type { Journal } from "./journal.ts";

export type WorkerChoice = { kind: "acp"; engine: EngineChoice } | { kind: "attached" } | { kind: "replay" };

/** What a run keeps from its start, so that neither an upgrade nor a job changes its rules. */
export interface Setup {
  method: Method;
  snapshot: Snapshot;
  /** The team's standing rules, by path. */
  rules: Record<string, Digest>;
  worker: WorkerChoice;
  isolation: Isolation;
  container?: ContainerChoice;
  idleSeconds: number;
  /** The checkpoints that pass without a person. */
  approve: CheckpointKind[];
  /** Only the unattended demo does this, to a folder that it made itself. */
  applyWhenDone: boolean;
}

export function setupOf(journal: Journal): Setup {
  return JSON.parse(journal.text(journal.state.started.setup));
}
