export type Depth = "minimal" | "standard" | "comprehensive";
export type Pace = "checkpoint" | "stage";
export type CheckpointKind = "plan" | "stage" | "result";

export interface Artifact {
  id: string;
  /** Relative to the project root. */
  path: string;
  /** The length budget at this run's depth. */
  lines: number;
  /** Whether it introduces requirement ids, or must account for all those of its inputs. */
  ids?: "defines" | "covers";
  /** Its shell blocks hold the commands that prove the code. */
  commands?: boolean;
}

export interface PlannedCheck {
  name: string;
  /** What its result rests on. */
  reads: "documents" | "source";
}

/** What goes through the lifecycle of author, check and review. Most stages have one part. */
export interface Part {
  id: string;
  stage: string;
  title: string;
  /** False where Pawl does the work itself. */
  authored: boolean;
  writesSource: boolean;
  /** Its documents describe the project, not this run. */
  shared: boolean;
  /** Its author may find that it does not apply. */
  conditional: boolean;
  outputs: Artifact[];
  /** Documents that the method lists and this depth does without. */
  waived: string[];
  inputs: Artifact[];
  checks: PlannedCheck[];
  /** How many reviews it may have before a person sees it. Serious findings are repaired between them. */
  reviews: number;
}

export interface PlannedStage {
  slug: string;
  number: string;
  name: string;
  phase: string;
  /** Why this run does not take the stage. */
  leftOut?: string;
}

export interface Checkpoint {
  kind: CheckpointKind;
  title: string;
  /** In the order in which they are done. */
  parts: Part[];
}

export interface Plan {
  profile: string;
  depth: Depth;
  pace: Pace;
  /** The run's own folder of documents. */
  record: string;
  stages: PlannedStage[];
  checkpoints: Checkpoint[];
}

export function partsOf(plan: Plan): Part[] {
  return plan.checkpoints.flatMap((checkpoint) => checkpoint.parts);
}

export function partById(plan: Plan, id: string): Part {
  const part = partsOf(plan).find((candidate) => candidate.id === id);
  if (!part) throw new Error(`The plan has no part "${id}".`);
  return part;
}

/** The jobs that the plan takes when nothing has to be redone. */
export function leastJobs(plan: Plan): number {
  return partsOf(plan).reduce((jobs, part) => jobs + Number(part.authored) + Math.min(part.reviews, 1), 0);
}
