import { RECORDS_DIR } from "../base/layout.ts";
import { DOCUMENT_CHECKS } from "../checks/documents.ts";
import type { Artifact, Checkpoint, Depth, Pace, Part, Plan, PlannedStage } from "../flow/plan.ts";
import { DEPTHS, type Method, type Profile, REVIEW_CLASSES, type ReviewClass, type StageDefinition } from "./method.ts";

export const SPACE_DIR = `${RECORDS_DIR}/default`;

export interface Circumstances {
  run: string;
  /** The name of the project's folder of shared code knowledge. */
  project: string;
  existingCode: boolean;
  pace: Pace;
  depth: Depth;
  reviewCap: ReviewClass;
}

/** Pure. The stages that a run of this profile will take here, cut into checkpoints. */
export function composePlan(method: Method, profile: Profile, given: Circumstances): Plan {
  const record = `${SPACE_DIR}/intents/${given.run}`;
  const stages: PlannedStage[] = [];
  const parts: Part[] = [];
  for (const stage of profile.stages.flatMap((slug) => method.stages[slug] ?? [])) {
    const { slug, number, name, phase } = stage;
    const leftOut = reasonToLeaveOut(stage, given);
    stages.push({ slug, number, name, phase, leftOut });
    if (!leftOut) addParts(parts, stage, record, given);
  }
  const { depth, pace } = given;
  return { profile: profile.name, depth, pace, record, stages, checkpoints: checkpointsOf(parts, pace) };
}

function reasonToLeaveOut({ needs }: StageDefinition, { existingCode }: Circumstances): string | undefined {
  if (needs === "existing-code" && !existingCode) return "there is no existing code";
  return needs === "deployment" ? "no deployment is configured" : undefined;
}

function addParts(parts: Part[], stage: StageDefinition, record: string, given: Circumstances): void {
  for (const part of stage.parts.filter(({ when }) => !when)) {
    const folder = part.shared ? `${SPACE_DIR}/codekb/${given.project}` : `${record}/${stage.phase}/${stage.slug}`;
    const listed = part.produces.map(
      ({ id, lines, ids, commands }): Artifact => ({
        id,
        path: `${folder}/${id}.md`,
        lines: lines[DEPTHS.indexOf(given.depth)] ?? 0,
        ids,
        commands,
      }),
    );
    const earlier = parts.flatMap(({ outputs }) => outputs);
    parts.push({
      id: part.id,
      stage: stage.slug,
      title: part.title,
      authored: part.author !== undefined,
      writesSource: part.writesSource,
      shared: part.shared,
      conditional: part.conditional,
      outputs: listed.filter(({ lines }) => lines > 0),
      waived: listed.filter(({ lines }) => lines === 0).map(({ id }) => id),
      // An input whose stage is off the plan is simply absent.
      inputs: part.consumes.flatMap((id) => earlier.find((artifact) => artifact.id === id) ?? []),
      checks: part.checks.map((name) => ({ name, reads: name in DOCUMENT_CHECKS ? "documents" : "source" })),
      // The classes are in the order of how many reviews they allow: none, one, two.
      reviews: Math.min(REVIEW_CLASSES.indexOf(part.review?.class ?? "none"), REVIEW_CLASSES.indexOf(given.reviewCap)),
    });
  }
}

/** Whatever the pace, a checkpoint stands before the first line of source and after the last. */
function checkpointsOf(parts: Part[], pace: Pace): Checkpoint[] {
  const checkpoints: Checkpoint[] = [];
  let gathered: Part[] = [];
  parts.forEach((part, index) => {
    gathered.push(part);
    const following = parts[index + 1];
    if (!following) checkpoints.push({ kind: "result", title: "The result", parts: gathered });
    else if (following.writesSource) checkpoints.push({ kind: "plan", title: "Before code", parts: gathered });
    else if (pace === "stage") checkpoints.push({ kind: "stage", title: part.title, parts: gathered });
    else return;
    gathered = [];
  });
  return checkpoints;
}
