import * as z from "zod/mini";
import { UNIT_KINDS } from "../flow/unit.ts";
import { listOf, names, oneOf, safeName } from "./fields.ts";
import { type PartDefinition, REVIEW_CLASSES, type StageDefinition } from "./method.ts";
import { codeBlockIn, frontMatter, methodFault, sectionsOf } from "./method-file.ts";
import type { Source } from "./read-yaml.ts";

const flag = z._default(z.boolean(), false);
const budget = z.int().check(z.nonnegative());

const artifactSchema = z.strictObject({
  id: safeName,
  lines: z.tuple([budget, budget, budget], "Give three budgets, one for each depth, such as [0, 20, 40]."),
  ids: z.optional(oneOf(["defines", "covers"])),
  commands: z.optional(z.boolean()),
  optional: z.optional(z.boolean()),
  unit_kinds: z.optional(z.array(oneOf(UNIT_KINDS))),
  lists: z.optional(oneOf(["units", "map"])),
  stamped: z.optional(z.boolean()),
});

const partSchema = z.strictObject({
  name: z.optional(safeName),
  title: z.optional(z.string()),
  role: z.optional(z.string()),
  review: z.optional(z.strictObject({ role: z.string(), class: oneOf(REVIEW_CLASSES) })),
  support: names,
  mode: z._default(oneOf(["inline", "pipeline", "blind", "mob"]), "inline"),
  writes_source: flag,
  writes: z.optional(z.array(z.string()).check(z.minLength(1, "List at least one glob, or remove the field."))),
  merges: flag,
  operation: flag,
  when: z.optional(oneOf(["no-code-stage", "sizing"])),
  shared: flag,
  conditional: flag,
  requires: names,
  consumes: names,
  produces: listOf(artifactSchema),
  checks: z.optional(z.array(z.string())),
});

const NUMBERING = 'Give a number in quotes, such as "2.3", or "2.3.1" for a stage between 2.3 and 2.4.';

const stageSchema = z.strictObject({
  number: z.string(NUMBERING).check(z.regex(/^(?:0|[1-9]\d*)(?:\.(?:0|[1-9]\d*))+$/, NUMBERING)),
  name: z.string(),
  phase: oneOf(["initialization", "ideation", "inception", "construction", "operation"]),
  needs: z.optional(oneOf(["existing-code", "deployment", "command"])),
  deploys: flag,
  essential: flag,
  per_unit: flag,
  checkpoint: z.optional(z.string()),
  parts: listOf(partSchema),
});

export function parseStage(slug: string, source: Source): StageDefinition {
  const { fields, body } = frontMatter(stageSchema, source);
  const { per_unit: perUnit, ...stage } = fields;
  const sections = sectionsOf(body);
  const unread = new Set(sections.keys());
  const section = (title: string): string => {
    const text = sections.get(title.toLowerCase());
    unread.delete(title.toLowerCase());
    if (text) return text;
    throw methodFault(source, `It has no "# ${title}" section.`, "Add that heading, with its text below it.");
  };
  const template = (id: string): string => {
    const text = codeBlockIn(section(`Template: ${id}`));
    if (text) return text;
    const fix = "Put the whole template in one fenced block, and nothing else in that section.";
    throw methodFault(source, `The template of ${id} is not a code block.`, fix, `Template: ${id}`);
  };
  const parts = stage.parts.map((part): PartDefinition => {
    const briefing = (role: string, title: string): { role: string; procedure: string } => ({
      role,
      procedure: section(part.name ? `${title}: ${part.name}` : title),
    });
    const { writes, merges, operation, when, shared, conditional, requires } = part;
    return {
      id: part.name ? `${slug}/${part.name}` : slug,
      title: part.title ?? stage.name,
      author: part.role ? briefing(part.role, "Procedure") : undefined,
      review: part.review && { ...briefing(part.review.role, "Review"), class: part.review.class },
      team: part.support.length > 0 ? { mode: part.mode, roles: part.support } : undefined,
      writesSource: part.writes_source || merges || writes !== undefined,
      ...{ writes, merges, operation, when, shared, conditional, requires },
      consumes: [...new Set([...requires, ...part.consumes])],
      produces: part.produces.map(({ unit_kinds: unitKinds, ...rest }) => ({
        ...rest,
        unitKinds,
        template: template(rest.id),
      })),
      checks: part.checks ?? fittingChecks(part),
    };
  });
  for (const title of unread) {
    const fix = 'Remove it, declare its part or document, or make it a "##" heading.';
    throw methodFault(source, `Nothing uses the section "# ${title}".`, fix, title);
  }
  return { ...stage, slug, perUnit, parts };
}

function fittingChecks({ produces, writes_source, writes, merges }: z.output<typeof partSchema>): string[] {
  const isCode = merges || (writes_source && !writes);
  const fits = {
    "required-sections": produces.length > 0,
    length: produces.length > 0,
    traceability: produces.length > 0,
    "upstream-coverage": produces.some(({ ids }) => ids === "covers"),
    "claim-sources": produces.length > 0,
    units: produces.some(({ lists }) => lists),
    tests: isCode,
    regression: isCode && !merges,
    "new-tests": isCode && !merges,
    lint: isCode,
    types: isCode,
    standards: isCode,
    coverage: merges,
  };
  return Object.entries(fits).flatMap(([name, applies]) => (applies ? [name] : []));
}
