import type { Depth } from "../flow/plan.ts";

export const DEPTHS = ["minimal", "standard", "comprehensive"] as const satisfies Depth[];
export const REVIEW_CLASSES = ["none", "advisory", "adversarial"] as const;

export type ReviewClass = (typeof REVIEW_CLASSES)[number];

export interface ArtifactDefinition {
  id: string;
  /** The length budget at each of the three depths. Zero waives the document there. */
  lines: [number, number, number];
  template: string;
  ids?: "defines" | "covers";
  commands?: boolean;
}

export interface PartDefinition {
  id: string;
  title: string;
  /** Absent where Pawl does the work itself. */
  author?: { role: string; procedure: string };
  review?: { role: string; procedure: string; class: ReviewClass };
  writesSource: boolean;
  shared: boolean;
  conditional: boolean;
  consumes: string[];
  produces: ArtifactDefinition[];
  checks: string[];
}

export interface StageDefinition {
  slug: string;
  number: string;
  name: string;
  phase: string;
  needs?: "existing-code" | "deployment";
  parts: PartDefinition[];
}

export interface Profile {
  name: string;
  purpose: string;
  keywords: string[];
  existingCode: boolean;
  depth: Depth;
  reviewCap: ReviewClass;
  guidance: string;
  stages: string[];
}

/** Plain data, so that a run can keep the method that it started with. */
export interface Method {
  /** What every job of a kind is told first. */
  jobs: Record<string, string>;
  roles: Record<string, string>;
  stages: Record<string, StageDefinition>;
  profiles: Record<string, Profile>;
}

export function definitionOf(method: Method, part: { id: string; stage: string }): PartDefinition {
  const definition = method.stages[part.stage]?.parts.find(({ id }) => id === part.id);
  if (!definition) throw new Error(`The method has no part "${part.id}".`);
  return definition;
}
