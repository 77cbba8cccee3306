import picomatch from "picomatch";
import { DOCUMENT_CHECKS } from "../checks/documents.ts";
import { SOURCE_CHECKS } from "../checks/source-checks.ts";
import { artifactsOf, type Method, type PartDefinition, type Profile, type StageDefinition } from "./method.ts";

export interface MethodFault {
  /** The files that could be changed to mend it, as `stages/<slug>`, the likeliest first. */
  files: string[];
  problem: string;
  fix: string;
  /** A word on the line at fault. */
  near?: string;
}

const CHECKS = [...new Set([...Object.keys(DOCUMENT_CHECKS), ...SOURCE_CHECKS])];

/** Pure. What the schema of a single file cannot see. `base` is the method that this one overrides. */
export function firstFault(method: Method, base: Method): MethodFault | undefined {
  for (const fault of faultsOf(method, base)) return fault;
  return undefined;
}

function* faultsOf(method: Method, base: Method): Generator<MethodFault> {
  const stages = Object.values(method.stages);
  const owners = new Map<string, string>();
  const produced = new Set<string>();
  for (const stage of stages) {
    const file = `stages/${stage.slug}`;
    for (const [what, near] of claimsOf(stage)) {
      const owner = owners.get(what);
      const problem = `${what} belongs to both ${owner} and ${stage.slug}.`;
      if (owner) yield { files: [file, `stages/${owner}`], problem, fix: "Change or remove one of them.", near };
      owners.set(what, stage.slug);
    }
    for (const fault of stageFaults(stage, stages)) yield { ...fault, files: [file, ...(fault.files ?? [])] };
    for (const part of stage.parts) {
      for (const fault of partFaults(part, method)) yield { ...fault, files: [file] };
      for (const near of part.consumes.filter((id) => !produced.has(id))) {
        const later = producerOf(method, near);
        const cause = later ? `${later.slug} (${later.number}) has not written by then` : "no stage produces";
        const problem = `${stage.slug} reads "${near}", which ${cause}.`;
        const fix = later ? "Renumber one of the two, or drop that input." : "Produce it earlier, or drop that input.";
        yield { files: [file, `stages/${later?.slug}`, `stages/${producerOf(base, near)?.slug}`], problem, fix, near };
      }
      for (const { id } of part.produces) produced.add(id);
    }
  }
  for (const profile of Object.values(method.profiles)) {
    const files = [`profiles/${profile.name}`, ...profile.stages.toReversed().map((slug) => `stages/${slug}`)];
    for (const fault of profileFaults(profile, method)) yield { ...fault, files };
  }
}

function producerOf({ stages }: Method, id: string): StageDefinition | undefined {
  return Object.values(stages).find((stage) => artifactsOf(stage).some((artifact) => artifact.id === id));
}

type Fault = Omit<MethodFault, "files"> & { files?: string[] };

/** What only one stage may have, each with the word that marks its line. */
function claimsOf(stage: StageDefinition): [what: string, near: string][] {
  const claim = (what: string, near: string): [string, string] => [what, near];
  return [
    claim(`The number ${stage.number}`, stage.number),
    ...(stage.deploys ? [claim("The deployment", "deploys")] : []),
    ...stage.parts.map(({ id }) => claim(`The part name "${id}"`, "parts")),
    ...stage.parts.filter(({ merges }) => merges).map(() => claim("The merge", "merges")),
    ...artifactsOf(stage).map(({ id }) => claim(`The document "${id}"`, `id: ${id}`)),
    ...artifactsOf(stage).flatMap(({ lists }) => (lists ? [claim(`"lists: ${lists}"`, `lists: ${lists}`)] : [])),
  ];
}

function* stageFaults(stage: StageDefinition, stages: StageDefinition[]): Generator<Fault> {
  const operations = stage.parts.filter(({ operation }) => operation).length;
  if (operations !== Number(stage.needs === "command") || (stage.deploys && operations === 0)) {
    const problem = "A stage runs a command only with both `needs: command` and one part with `operation: true`.";
    yield { problem, fix: "Give it both, or neither.", near: operations > 0 ? "operation: true" : "needs" };
  }
  if (stage.perUnit && operations > 0) {
    yield { problem: "An operation cannot run for each unit.", fix: "Remove per_unit.", near: "per_unit" };
  }
  const repeated = stages.filter(({ perUnit }) => perUnit);
  const [first, last] = [repeated[0], repeated.at(-1)];
  if (!first || !last || stage.perUnit) return;
  const at = stages.indexOf(stage);
  const files = [`stages/${first.slug}`, `stages/${last.slug}`];
  if (at > stages.indexOf(first) && at < stages.indexOf(last)) {
    const problem = `${stage.slug} runs once, but lies among the per-unit stages (${first.number} to ${last.number}).`;
    yield { files, problem, fix: "Number the per-unit stages so that nothing else lies between them.", near: "number" };
  }
  if (at < stages.indexOf(first) && stage.phase !== "initialization" && !stage.checkpoint) {
    const titles = [...new Set(stages.flatMap(({ checkpoint }) => checkpoint ?? []))].join(", ");
    const problem = `${stage.slug} comes before the per-unit stages and names no checkpoint.`;
    yield { files, problem, fix: `Add \`checkpoint:\` with a title of your own or one of: ${titles}.` };
  }
}

function* partFaults(part: PartDefinition, { roles, stages }: Method): Generator<Fault> {
  for (const near of [part.author?.role ?? [], part.review?.role ?? [], part.team?.roles ?? []].flat()) {
    const fix = `Add roles/${near}.md, or use one of: ${Object.keys(roles).join(", ")}.`;
    if (!Object.hasOwn(roles, near)) yield { problem: `There is no role "${near}".`, fix, near };
  }
  for (const near of part.checks.filter((name) => !CHECKS.includes(name))) {
    yield { problem: `There is no check "${near}".`, fix: `Use one of: ${CHECKS.join(", ")}.`, near };
  }
  for (const near of part.writes?.filter((glob) => !isProjectGlob(glob)) ?? []) {
    const fix = 'Use a pattern from the project root, such as "infra/**": no "..", "!", "\\", or slash at either end.';
    yield { problem: `"${near}" is not a glob for files in the project.`, fix, near };
  }
  const needsAuthor = part.produces.length > 0 || part.writesSource || part.review || part.team || part.conditional;
  if (part.operation && (part.author || needsAuthor)) {
    const fix = "Move its role, documents and review to a part of their own.";
    yield { problem: "An operation only runs its command.", fix, near: "operation: true" };
  }
  if (!part.author && needsAuthor) yield { problem: `Nobody does ${part.id}.`, fix: "Give it a role.", near: "parts" };
  if (part.produces.some(({ ids, lists }) => ids === "covers" || lists)) {
    const defining = Object.values(stages).flatMap((stage) =>
      artifactsOf(stage).filter(({ ids }) => ids === "defines"),
    );
    const problem = `${part.id} must account for requirement ids, and reads no document that defines any.`;
    const fix = `Add to its \`requires\`: ${defining.map(({ id }) => id).join(" or ") || "a document with ids: defines"}.`;
    if (!defining.some(({ id }) => part.consumes.includes(id))) yield { problem, fix, near: "covers" };
  }
}

function* profileFaults({ name, stages, keeps, outranks }: Profile, method: Method): Generator<Fault> {
  for (const near of outranks.filter((other) => other === name || !Object.hasOwn(method.profiles, other))) {
    yield { problem: `There is no other profile "${near}".`, fix: "Remove it from `outranks`.", near };
  }
  for (const near of stages.filter((slug) => !Object.hasOwn(method.stages, slug))) {
    yield { problem: `There is no stage "${near}".`, fix: `Add stages/${near}.md, or see docs/method.md.`, near };
  }
  for (const near of keeps.filter((slug) => !stages.includes(slug) || method.stages[slug]?.needs !== "deployment")) {
    const fix = "List only those of its stages that have `needs: deployment`.";
    yield { problem: `${name} cannot keep "${near}".`, fix, near: "keeps" };
  }
  const parts = stages.flatMap((slug) => method.stages[slug]?.parts ?? []);
  const last = parts.findLast(({ writesSource, writes }) => writesSource && !writes);
  if (last && !last.merges) {
    const problem = `In ${name}, nothing merges and tests the source that ${last.id} writes.`;
    yield { problem, fix: "Put the stage that merges after it, or limit it with `writes`.", near: "stages" };
  }
}

function isProjectGlob(glob: string): boolean {
  if (/^$|^[!/~]|^[a-z]:|\\|\/$|(?:^|[/{,])\.\.(?:$|[/},])/i.test(glob)) return false;
  try {
    return picomatch.makeRe(glob, { strictBrackets: true, debug: true }) !== undefined;
  } catch {
    return false;
  }
}
