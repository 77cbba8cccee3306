import { isDeepStrictEqual } from "node:util";
import { outlineOf } from "../checks/markdown.ts";
import { UNIT_KINDS } from "../flow/unit.ts";
import {
  type ArtifactDefinition,
  artifactsOf,
  DEPTHS,
  GUARD_POLICIES,
  type Method,
  type PartDefinition,
  type Profile,
  REVIEW_CLASSES,
  type StageDefinition,
  type Switches,
} from "./method.ts";

type Said = string | false | undefined;

/** What is lost when a switch goes off. */
const SAFEGUARDS = {
  sensors: "documents, lint and types are not checked",
  summaryConfirmation: "answers are not played back for confirmation",
  planApproval: "code plans need no approval",
  collaborators: "supporting roles give no opinion",
  skeleton: "there is no stop at the walking skeleton",
} satisfies Partial<Record<keyof Switches, string>>;

/** A profile that is new, or that claims more tasks, has no earlier self to be held to. */
const FLOOR: Partial<Switches> = { sensors: true, planApproval: true, reviewCap: "advisory" };

/** Pure. Everything that `method` asks less of than `stock` does, in words for the person who must allow it. */
export function weakenings(stock: Method, method: Method): string[] {
  const stockParts = Object.values(stock.stages).flatMap(({ parts }) => parts);
  const replaced = (before: Record<string, string>, after: Record<string, string>): string[] =>
    Object.keys(before).filter((name) => before[name] !== after[name]);
  const about = (subject: string, said: Said[]): string[] =>
    said.flatMap((text) => (text ? `${subject}: ${text}.` : []));
  return [
    ...replaced(stock.jobs, method.jobs).map((job) => `What every ${job} job is told first is replaced.`),
    ...replaced(stock.strategies, method.strategies).map((name) => `The ${name} test strategy is replaced.`),
    ...replaced(stock.roles, method.roles)
      .filter((role) => stockParts.some(({ review }) => review?.role === role))
      .map((role) => `The text of the reviewer ${role} is replaced.`),
    ...Object.values(method.stages).flatMap((stage) => {
      const before = stock.stages[stage.slug];
      const parts = stage.parts.flatMap((part) => {
        const old = before?.parts.find(({ id }) => id === part.id);
        return about(part.id, [...freedoms(old, part), ...(old ? partLosses(old, part, stock) : [])]);
      });
      return [...about(stage.slug, before ? stageLosses(before, stage) : []), ...parts];
    }),
    ...Object.values(method.profiles).flatMap((profile) =>
      about(`Profile ${profile.name}`, [...new Set(profileLosses(stock.profiles[profile.name], profile, method))]),
    ),
  ];
}

function stageLosses(old: StageDefinition, stage: StageDefinition): Said[] {
  const gone = old.parts.filter(({ id }) => !stage.parts.some((part) => part.id === id));
  return [
    ...gone.map(({ id }) => `the part ${id} is gone, with its checks and any review`),
    old.essential && !stage.essential && "it can be skipped",
    old.number !== stage.number && `it moves from ${old.number} to ${stage.number}, past whatever stops lie between`,
    old.phase !== stage.phase && `it moves to the ${stage.phase} phase`,
    old.checkpoint && old.checkpoint !== stage.checkpoint && `it is no longer settled at the stop "${old.checkpoint}"`,
    stage.needs && old.needs !== stage.needs && `it is left out unless there is ${stage.needs.replace("-", " ")}`,
    old.deploys && !stage.deploys && "its command no longer counts as a deployment",
    old.perUnit && !stage.perUnit && "it runs once, not for each unit",
  ];
}

function freedoms(old: PartDefinition | undefined, part: PartDefinition): Said[] {
  const wasFree = old?.writesSource && !old.writes;
  const added = part.writes?.filter((glob) => !old?.writes?.includes(glob)).join(", ");
  return [
    part.writesSource && !wasFree && !part.writes && "it may write any source file",
    !wasFree && added && `it may write ${added}`,
    part.operation && !old?.operation && "it runs a configured command",
  ];
}

function partLosses(old: PartDefinition, part: PartDefinition, stock: Method): Said[] {
  const checked = Object.values(stock.stages)
    .flatMap(artifactsOf)
    .filter(({ id, ids, commands }) => (ids || commands) && old.consumes.includes(id) && !part.consumes.includes(id));
  const [before, after] = [old.review?.class ?? "none", part.review?.class ?? "none"] as const;
  const reworded = old.review?.role !== part.review?.role || old.review?.procedure !== part.review?.procedure;
  const advised = old.team && old.team.mode !== "inline";
  const sameAdvice =
    old.team?.mode === part.team?.mode && old.team?.roles.every((one) => part.team?.roles.includes(one));
  return [
    ...old.checks.filter((name) => !part.checks.includes(name)).map((name) => `the ${name} check is removed`),
    lower(REVIEW_CLASSES, before, after) && `its review is ${after === "none" ? "removed" : `only ${after}`}`,
    before !== "none" && after !== "none" && reworded && "its reviewer, or what the reviewer is told, is replaced",
    advised && !sameAdvice && "its supporting roles have less say",
    part.conditional && !old.conditional && "its author may declare that it does not apply",
    part.when !== old.when && `it runs ${part.when ? `only on ${part.when} plans` : "on every plan"}`,
    part.shared && !old.shared && "its documents are reused by later runs",
    old.merges && !part.merges && "it no longer merges the source",
    ...checked.map(({ id }) => `it is no longer held to ${id}`),
    ...old.produces.flatMap((artifact) => {
      const kept = part.produces.find(({ id }) => id === artifact.id);
      return kept ? artifactLosses(artifact, kept) : `${artifact.id} is no longer written`;
    }),
  ];
}

function artifactLosses(old: ArtifactDefinition, artifact: ArtifactDefinition): Said[] {
  if (isDeepStrictEqual(old, artifact)) return [];
  const { id } = old;
  const depths = (changed: (before: number, after: number) => boolean): string =>
    DEPTHS.filter((_, at) => old.lines[at] && changed(old.lines[at] ?? 0, artifact.lines[at] ?? 0)).join(" and ");
  const sections = ({ template }: ArtifactDefinition): number =>
    outlineOf(template).headings.filter(({ level }) => level === 2).length;
  const [waived, longer] = [depths((_, after) => after === 0), depths((before, after) => after > before)];
  const { unitKinds: owing } = artifact;
  const spared = owing && (old.unitKinds ?? UNIT_KINDS).filter((kind) => !owing.includes(kind)).join(", ");
  return [
    waived && `${id} is waived at ${waived} depth`,
    longer && `${id} may be longer at ${longer} depth`,
    artifact.optional && !old.optional && `${id} may be left out`,
    spared && `${id} is not owed by units of kind ${spared}`,
    sections(artifact) < sections(old) && `${id} needs fewer sections`,
    old.ids && old.ids !== artifact.ids && `the requirement ids in ${id} are not traced as before`,
    old.commands && !artifact.commands && `the commands in ${id} are not run`,
    old.lists && old.lists !== artifact.lists && `the units in ${id} are not read`,
    old.stamped && !artifact.stamped && `${id} carries no testing contract`,
  ];
}

function profileLosses(old: Profile | undefined, profile: Profile, method: Method): Said[] {
  const claimsMore = !old || profile.keywords.some((word) => !old.keywords.includes(word));
  const floor = claimsMore ? switchLosses(FLOOR, profile.switches) : [];
  const owed = old?.stages ?? Object.keys(method.stages).filter((slug) => method.stages[slug]?.essential);
  const dropped = owed.filter((slug) => !profile.stages.includes(slug)).join(", ");
  if (!old) return [...floor, dropped && `it leaves out ${dropped}`];
  const writers = ({ stages }: Profile): PartDefinition[] =>
    stages.flatMap((slug) => method.stages[slug]?.parts ?? []).filter(({ writesSource }) => writesSource);
  const gained = writers(profile).filter((part) => !writers(old).includes(part));
  const wasFree = writers(old).some(({ writes }) => !writes);
  return [
    ...floor,
    ...switchLosses(old.switches, profile.switches),
    dropped && `it leaves out ${dropped}`,
    old.pace === "stage" && profile.pace !== "stage" && "it no longer stops at every stage",
    lower(DEPTHS, old.depth, profile.depth) && `its depth is only ${profile.depth}`,
    lower(DEPTHS, old.testStrategy, profile.testStrategy) && `its test strategy is only ${profile.testStrategy}`,
    (profile.testFloor ?? 0) < (old.testFloor ?? 0) && "its coverage floor is lower",
    old.regressionTest && !profile.regressionTest && "no test must fail without the change",
    old.guidance !== profile.guidance && "its guidance, which reviewers also read, is replaced",
    ...(wasFree ? [] : gained.map(({ id }) => `it lets ${id} write source`)),
  ];
}

function switchLosses(old: Partial<Switches>, now: Switches): Said[] {
  const names = Object.keys(SAFEGUARDS) as (keyof typeof SAFEGUARDS)[];
  const reviews = now.reviewCap === "none" ? "nothing is reviewed" : "reviews are only advisory";
  return [
    ...names.map((name) => old[name] && !now[name] && SAFEGUARDS[name]),
    lower(REVIEW_CLASSES, old.reviewCap, now.reviewCap) && reviews,
    lower(GUARD_POLICIES, old.guardPolicy, now.guardPolicy) && `its guard policy is ${now.guardPolicy}`,
  ];
}

function lower(scale: readonly string[], before: string | undefined, after: string): boolean {
  return scale.indexOf(after) < scale.indexOf(before ?? "");
}
