import type { Unit, UnitKind } from "./unit.ts";

export type Depth = "minimal" | "standard" | "comprehensive";
export type Pace = "checkpoint" | "stage";
export type CheckpointKind = "plan" | "stage" | "result";

/** Stands for a unit's name in the paths of a part that is done once for each. */
export const EACH_UNIT = "{unit}";

/** What the method says of a document, whatever the run. */
export interface ArtifactTraits {
  /** Whether it introduces requirement ids, or must account for those of its inputs. */
  ids?: "defines" | "covers";
  /** Its shell blocks hold the commands that prove the code. */
  commands?: boolean;
  /** Its author may leave it out, with a reason. */
  optional?: boolean;
  /** Only units of these kinds owe it. */
  unitKinds?: UnitKind[];
  /** `units`: it holds the YAML block of units. `map`: it assigns requirement ids to units. */
  lists?: "units" | "map";
  /** Pawl stamps the testing contract into it. */
  stamped?: boolean;
}

export interface Artifact extends ArtifactTraits {
  id: string;
  /** The part that writes it. */
  by: string;
  /** Relative to the project root. */
  path: string;
  /** The length budget at this run's depth. */
  lines: number;
}

export interface PlannedCheck {
  name: string;
  /** What its result rests on. */
  reads: "documents" | "source";
}

/** A command of the user's that acts outside the project, such as a deployment. No shell runs it. */
export interface OperationCommand {
  command: string[];
  /** Files that it must write, as its receipt. */
  outputs: string[];
  seconds: number;
  env: string[];
  hosts: string[];
  confined: boolean;
}

/** What goes through the lifecycle of author, check and review. Most stages have one part. */
export interface PlannedPart {
  id: string;
  stage: string;
  title: string;
  /** False where Pawl does the work itself. */
  authored: boolean;
  writesSource: boolean;
  /** Globs that limit the source that it may write. */
  writes?: string[];
  /** Pawl merges the run's source here, and calls an author only if that goes wrong. */
  merges: boolean;
  /** Null while the operation has no command. */
  operation?: OperationCommand | null;
  /** Its documents describe the project, not this run. */
  shared: boolean;
  /** Its author may find that it does not apply. */
  conditional: boolean;
  perUnit: boolean;
  /** The checkpoint that settles it, on a plan with units. */
  checkpoint?: string;
  outputs: Artifact[];
  /** Documents that the method lists and this depth does without. */
  waived: string[];
  inputs: Artifact[];
  checks: PlannedCheck[];
  /** How many reviews it may have before a person sees it. Serious findings are repaired between them. */
  reviews: number;
  /** Other roles that have jobs of their own in it. */
  team?: { mode: "pipeline" | "blind" | "mob"; roles: string[] };
}

/** A planned part in its place on the route, once for each unit where it is done for each. */
export interface Part extends PlannedPart {
  /** The id of the planned part. */
  definition: string;
  unit?: Unit;
  /** The parts that must be ready first, beside all those of earlier checkpoints. */
  after: string[];
  /** The parts whose code it starts from. */
  builtOn: string[];
  /** Nothing will merge later changes of that code into this part's, so it is redone for them. */
  restsOnSource: boolean;
}

export interface PlannedStage {
  slug: string;
  number: string;
  name: string;
  phase: string;
  deploys?: boolean;
  /** Why this run does not take the stage. */
  leftOut?: string;
}

/** What the user chose and what Pawl found. With the method, it gives the plan. */
export interface Composition {
  run: string;
  /** The name of the project's folder of shared code knowledge. */
  project: string;
  profile: string;
  existingCode: boolean;
  /** Whether an agent sizes the task up first. */
  sizing: boolean;
  add: string[];
  skip: string[];
  operations: Record<string, OperationCommand>;
  /** What is left out of these is the profile's. */
  switches: Record<string, boolean | string>;
  depth?: Depth;
  testStrategy?: Depth;
  pace?: Pace;
}

export interface Plan {
  given: Composition;
  profile: string;
  depth: Depth;
  testStrategy: Depth;
  pace: Pace;
  /** Whether the first unit is built and approved before any other. */
  skeleton: boolean;
  /** Whether a code plan has a stop to itself at the stage pace. */
  planApproval: boolean;
  learnings: boolean;
  /** Whether a checkpoint plays the person's answers back. */
  playback: boolean;
  /** Checks that the user switched off. They are shown as that, never as passed. */
  disabled: string[];
  /** The run's own folder of documents. */
  record: string;
  stages: PlannedStage[];
  parts: PlannedPart[];
  /** Parts of an earlier plan whose code the units of this one start from. */
  inherits: string[];
}
