import type { ArtifactTraits, Depth, Pace } from "../flow/plan.ts";

export const DEPTHS = ["minimal", "standard", "comprehensive"] as const satisfies Depth[];
export const REVIEW_CLASSES = ["none", "advisory", "adversarial"] as const;
export const GUARD_POLICIES = ["off", "relaxed", "strict"] as const;

export type ReviewClass = (typeof REVIEW_CLASSES)[number];

export interface ArtifactDefinition extends ArtifactTraits {
  id: string;
  /** The length budget at each of the three depths. Zero waives the document there. */
  lines: [number, number, number];
  template: string;
}

export interface PartDefinition {
  id: string;
  title: string;
  /** Absent where Pawl does the work itself. */
  author?: { role: string; procedure: string };
  review?: { role: string; procedure: string; class: ReviewClass };
  /** With collaborators off, or `inline`, the lead is told to take these roles' viewpoints too. */
  team?: { mode: "inline" | "pipeline" | "blind" | "mob"; roles: string[] };
  writesSource: boolean;
  /** Globs. A source-writing part that has them may write nothing else. */
  writes?: string[];
  /** Pawl merges the run's source here. Its author is called only for a conflict, a failed test or a person's request. */
  merges: boolean;
  /** The user's configured command for this stage runs here. No author, no documents. */
  operation: boolean;
  /**
   * Only on a plan where this holds. `no-code-stage`: no other stage writes source freely.
   * `sizing`: the user asked for `--profile auto`.
   */
  when?: "no-code-stage" | "sizing";
  shared: boolean;
  conditional: boolean;
  consumes: string[];
  /** Those of `consumes` without which it cannot be done, where their producer is on the profile. */
  requires: string[];
  produces: ArtifactDefinition[];
  checks: string[];
}

export interface StageDefinition {
  slug: string;
  number: string;
  name: string;
  phase: string;
  /** `deployment`: a command is configured for the stage that deploys. `command`: one is configured for this stage. */
  needs?: "existing-code" | "deployment" | "command";
  /** This stage's operation is the deployment. */
  deploys: boolean;
  /** It cannot be skipped. */
  essential: boolean;
  perUnit: boolean;
  /** On a plan with units, the title of the checkpoint that settles it. Stages before the per-unit ones have one. */
  checkpoint?: string;
  parts: PartDefinition[];
}

export interface Switches {
  sensors: boolean;
  learnings: boolean;
  summaryConfirmation: boolean;
  planApproval: boolean;
  collaborators: boolean;
  skeleton: boolean;
  reviewCap: ReviewClass;
  guardPolicy: (typeof GUARD_POLICIES)[number];
}

export interface Profile {
  name: string;
  purpose: string;
  keywords: string[];
  /** Profiles that give way to this one when a task has keywords of both. */
  outranks: string[];
  existingCode: boolean;
  depth: Depth;
  testStrategy: Depth;
  pace: Pace;
  switches: Switches;
  guidance: string;
  /** The share of lines, in percent, that the tests should reach. */
  testFloor?: number;
  /** Whether a test must fail without the change. */
  regressionTest: boolean;
  /** In the method's order. */
  stages: string[];
  /** Stages that stay on the plan although no deployment is configured. */
  keeps: string[];
}

/** Plain data, so that a run can keep the method that it started with. */
export interface Method {
  /** What every job of a kind is told first. */
  jobs: Record<string, string>;
  roles: Record<string, string>;
  /** One short phrase per role, for "also look at it as …". */
  viewpoints: Record<string, string>;
  /** What each test strategy asks for. */
  strategies: Record<Depth, string>;
  /** In the order of their numbers. */
  stages: Record<string, StageDefinition>;
  profiles: Record<string, Profile>;
}

export function definitionOf(method: Method, part: { definition: string; stage: string }): PartDefinition {
  const definition = method.stages[part.stage]?.parts.find(({ id }) => id === part.definition);
  if (!definition) throw new Error(`The method has no part "${part.definition}".`);
  return definition;
}

export function artifactsOf({ parts }: StageDefinition): ArtifactDefinition[] {
  return parts.flatMap(({ produces }) => produces);
}
