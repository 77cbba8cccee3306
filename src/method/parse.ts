import { parse as parseYaml } from "yaml";
import * as z from "zod/mini";
import { badInput, messageOf } from "../base/pawl-error.ts";
import { outlineOf } from "../checks/markdown.ts";
import {
  DEPTHS,
  type Method,
  type PartDefinition,
  type Profile,
  REVIEW_CLASSES,
  type StageDefinition,
} from "./method.ts";

const names = z._default(z.array(z.string()), []);
const flag = z._default(z.boolean(), false);
const budget = z.int().check(z.nonnegative());

const artifactSchema = z.strictObject({
  id: z.string(),
  lines: z.tuple([budget, budget, budget]),
  ids: z.optional(z.enum(["defines", "covers"])),
  commands: z.optional(z.boolean()),
});

const partSchema = z.strictObject({
  name: z.optional(z.string()),
  title: z.optional(z.string()),
  role: z.optional(z.string()),
  review: z.optional(z.strictObject({ role: z.string(), class: z.enum(REVIEW_CLASSES) })),
  writes_source: flag,
  shared: flag,
  conditional: flag,
  consumes: names,
  produces: z._default(z.array(artifactSchema), []),
  checks: names,
});

const stageSchema = z.strictObject({
  number: z.string(),
  name: z.string(),
  phase: z.string(),
  needs: z.optional(z.enum(["existing-code", "deployment"])),
  parts: z._default(z.array(partSchema), []),
});

const profileSchema = z.strictObject({
  purpose: z.string(),
  keywords: names,
  existing_code: flag,
  depth: z.enum(DEPTHS),
  review_cap: z.enum(REVIEW_CLASSES),
  guidance: z.string(),
  stages: z.array(z.string()),
});

/** Takes the text of each file by its path below `method/`. */
export function parseMethod(files: Map<string, string>): Method {
  const each = <Value>(folder: string, read: (name: string, text: string) => Value): Record<string, Value> => {
    const values: Record<string, Value> = {};
    for (const [path, text] of files) {
      const [, name] = new RegExp(`^${folder}/([^/]+)\\.(?:md|yaml)$`).exec(path) ?? [];
      try {
        if (name) values[name] = read(name, text.replaceAll("\r\n", "\n"));
      } catch (error) {
        const cause = error instanceof z.core.$ZodError ? z.prettifyError(error) : messageOf(error);
        throw badInput("bad-method", `method/${path}: ${cause}`, "Mend the file; docs/method.md gives its format.");
      }
    }
    return values;
  };
  const jobs = each("jobs", (_, text) => text.trim());
  const roles = each("roles", (_, text) => text.trim());
  const stages = each("stages", (slug, text) => parseStage(slug, text, roles));
  return { jobs, roles, stages, profiles: each("profiles", (name, text) => parseProfile(name, text, stages)) };
}

function parseProfile(name: string, text: string, stages: Method["stages"]): Profile {
  const { existing_code: existingCode, review_cap: reviewCap, ...rest } = profileSchema.parse(parseYaml(text));
  for (const slug of rest.stages) required(stages[slug], `There is no stage "${slug}".`);
  return { name, existingCode, reviewCap, ...rest };
}

function parseStage(slug: string, text: string, roles: Method["roles"]): StageDefinition {
  const [, front, body = ""] = /^---\n([\s\S]*?)\n---\n([\s\S]*)$/.exec(text) ?? [];
  const stage = stageSchema.parse(parseYaml(required(front, "It must open with YAML between --- lines.")));
  const sections = sectionsOf(body);
  const section = (title: string): string => required(sections.get(title), `It has no "# ${title}" section.`);
  const parts = stage.parts.map((part): PartDefinition => {
    const briefing = (role: string, title: string): { role: string; procedure: string } => {
      required(roles[role], `There is no role "${role}".`);
      return { role, procedure: section(part.name ? `${title}: ${part.name}` : title) };
    };
    const template = (id: string): string =>
      required(outlineOf(section(`Template: ${id}`)).fences[0], `The template of ${id} needs a code block.`).content;
    return {
      id: part.name ? `${slug}/${part.name}` : slug,
      title: part.title ?? stage.name,
      author: part.role ? briefing(part.role, "Procedure") : undefined,
      review: part.review && { ...briefing(part.review.role, "Review"), class: part.review.class },
      writesSource: part.writes_source,
      shared: part.shared,
      conditional: part.conditional,
      consumes: part.consumes,
      produces: part.produces.map((artifact) => ({ ...artifact, template: template(artifact.id) })),
      checks: part.checks,
    };
  });
  return { ...stage, slug, parts };
}

/** The text under each first-level heading. */
function sectionsOf(body: string): Map<string, string> {
  const lines = body.split("\n");
  const titles = outlineOf(body).headings.filter(({ level }) => level === 1);
  return new Map(
    titles.map(({ text, line }, index) => {
      const end = titles[index + 1]?.line ?? lines.length + 1;
      const content = lines.slice(line, end - 1).join("\n");
      return [text, content.trim()];
    }),
  );
}

function required<Value>(value: Value | undefined, complaint: string): Value {
  if (value === undefined) throw new Error(complaint);
  return value;
}
