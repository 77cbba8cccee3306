import { RECORDS_DIR } from "../base/layout.ts";
import { badInput } from "../base/pawl-error.ts";
import { DOCUMENT_CHECKS } from "../checks/documents.ts";
import {
  type Artifact,
  type Composition,
  EACH_UNIT,
  type Plan,
  type PlannedPart,
  type PlannedStage,
} from "../flow/plan.ts";
import {
  DEPTHS,
  type Method,
  type PartDefinition,
  type Profile,
  REVIEW_CLASSES,
  type StageDefinition,
  type Switches,
} from "./method.ts";
import { profileNamed } from "./suggest.ts";

export const SPACE_DIR = `${RECORDS_DIR}/default`;

/** Without these there would be no units to build and no proof, so no switch turns them off. */
const ALWAYS_CHECKED = ["units", "tests", "regression", "new-tests", "standards", "coverage"];

interface Context {
  given: Composition;
  profile: Profile;
  switches: Switches;
  depth: number;
  record: string;
  hasUnits: boolean;
}

/** Pure. The stages that a run will take here, and their parts. */
export function composePlan(method: Method, given: Composition): Plan {
  const profile = profileNamed(method, given.profile);
  const switches = { ...profile.switches, ...given.switches };
  const depth = given.depth ?? profile.depth;
  const listed = stagesOf(method, profile, given);
  const deploys = listed.some(
    ({ deploys, slug }) =>
      deploys && !given.skip.includes(slug) && (given.operations[slug] || given.add.includes(slug)),
  );
  const stages = listed.map((stage): PlannedStage => {
    const { slug, number, name, phase } = stage;
    return {
      slug,
      number,
      name,
      phase,
      deploys: stage.deploys || undefined,
      leftOut: reasonToLeaveOut(stage, profile, given, deploys),
    };
  });
  const taken = listed.filter((_, index) => !stages[index]?.leftOut);
  const definitions = taken.flatMap(({ parts }) => parts);
  requireInputs(listed, definitions, given);
  const hasUnits = definitions.some(({ produces }) => produces.some(({ lists }) => lists === "units"));
  const applies = {
    sizing: given.sizing,
    "no-code-stage": !definitions.some(({ writesSource, writes, merges }) => writesSource && !writes && !merges),
  };
  const record = `${SPACE_DIR}/intents/${given.run}`;
  const context = { given, profile, switches, depth: DEPTHS.indexOf(depth), record, hasUnits };
  const parts: PlannedPart[] = [];
  for (const stage of taken) {
    for (const part of stage.parts)
      if (!part.when || applies[part.when]) parts.push(planPart(stage, part, parts, context));
  }
  return {
    given,
    profile: profile.name,
    depth,
    testStrategy: given.testStrategy ?? given.depth ?? profile.testStrategy,
    pace: given.pace ?? profile.pace,
    skeleton: switches.skeleton,
    planApproval: switches.planApproval,
    learnings: switches.learnings,
    playback: switches.summaryConfirmation,
    disabled: switches.sensors
      ? []
      : [...new Set(definitions.flatMap(({ checks }) => checks))].filter((name) => !ALWAYS_CHECKED.includes(name)),
    record,
    stages,
    parts,
    inherits: [],
  };
}

function stagesOf(method: Method, profile: Profile, { add, skip }: Composition): StageDefinition[] {
  const all = Object.values(method.stages);
  for (const slug of [...add, ...skip]) {
    const stage = all.find((one) => one.slug === slug);
    const refuse = (why: string, fix: string): Error => badInput("bad-composition", `The stage "${slug}" ${why}.`, fix);
    if (!stage) throw refuse("does not exist", "`pawl plan --profile enterprise --json` lists them all.");
    if (add.includes(slug) && skip.includes(slug)) throw refuse("is both added and skipped", "Choose one.");
    if (skip.includes(slug) && stage.essential) throw refuse("cannot be skipped", "Leave it out of --skip.");
  }
  const stages = profile.stages.flatMap((slug) => method.stages[slug] ?? []);
  for (const stage of all.filter(({ slug }) => add.includes(slug) && !profile.stages.includes(slug))) {
    const place = stages.findIndex(({ number }) => number.localeCompare(stage.number, "en", { numeric: true }) > 0);
    stages.splice(place < 0 ? stages.length : place, 0, stage);
  }
  return stages;
}

function reasonToLeaveOut(
  { slug, needs }: StageDefinition,
  { keeps }: Profile,
  given: Composition,
  deploys: boolean,
): string | undefined {
  if (given.skip.includes(slug)) return "skipped on request";
  if (given.add.includes(slug) || keeps.includes(slug)) return undefined;
  if (needs === "existing-code" && !given.existingCode) return "there is no existing code";
  if (needs === "command" && !given.operations[slug])
    return deploys ? "no command is configured for it" : "no deployment is configured";
  return needs === "deployment" && !deploys ? "no deployment is configured" : undefined;
}

function requireInputs(listed: StageDefinition[], taken: PartDefinition[], { skip }: Composition): void {
  for (const { slug, parts } of listed.filter((stage) => skip.includes(stage.slug))) {
    const lost = parts.flatMap(({ produces }) => produces.map(({ id }) => id));
    const starved = taken.find(({ requires }) => requires.some((id) => lost.includes(id)));
    if (!starved) continue;
    throw badInput(
      "bad-composition",
      `${starved.title} cannot do without what "${slug}" writes.`,
      "Keep that stage, or skip both.",
    );
  }
}

function planPart(stage: StageDefinition, part: PartDefinition, earlier: PlannedPart[], context: Context): PlannedPart {
  const { given, profile, switches, depth, record } = context;
  const perUnit = stage.perUnit && context.hasUnits;
  const folder = part.shared
    ? `${SPACE_DIR}/codekb/${given.project}`
    : [record, stage.phase, ...(perUnit ? [EACH_UNIT] : []), stage.slug].join("/");
  const listed = part.produces.map(
    ({ template: _, lines, ...artifact }): Artifact => ({
      ...artifact,
      by: part.id,
      path: `${folder}/${artifact.id}.md`,
      lines: lines[depth] ?? 0,
    }),
  );
  const written = earlier.flatMap(({ outputs }) => outputs);
  const { id, title, writes, merges, shared, conditional, team } = part;
  // The classes are in the order of how many reviews they allow: none, one, two.
  const reviews = Math.min(
    REVIEW_CLASSES.indexOf(part.review?.class ?? "none"),
    REVIEW_CLASSES.indexOf(switches.reviewCap),
  );
  const wanted: Record<string, boolean> = {
    regression: profile.regressionTest,
    "new-tests": !profile.regressionTest && given.existingCode && reviews > 0,
    coverage: profile.testFloor !== undefined,
  };
  return {
    id,
    stage: stage.slug,
    title,
    authored: part.author !== undefined,
    writesSource: part.writesSource || merges,
    writes,
    merges,
    operation: part.operation ? (given.operations[stage.slug] ?? null) : undefined,
    shared,
    conditional: conditional && !given.add.includes(stage.slug),
    perUnit,
    checkpoint: stage.checkpoint,
    outputs: listed.filter(({ lines }) => lines > 0),
    waived: listed.filter(({ lines }) => lines === 0).map((artifact) => artifact.id),
    // An input whose stage is off the plan is simply absent.
    inputs: part.consumes.flatMap((input) => written.find((artifact) => artifact.id === input) ?? []),
    checks: part.checks
      .filter((name) => wanted[name] ?? (switches.sensors || ALWAYS_CHECKED.includes(name)))
      .map((name) => ({ name, reads: name in DOCUMENT_CHECKS ? "documents" : "source" })),
    reviews,
    team:
      switches.collaborators && team && team.mode !== "inline" && team.roles.length > 0
        ? { mode: team.mode, roles: team.roles }
        : undefined,
  };
}
