import * as z from "zod/mini";
import { messageOf } from "../../base/pawl-error.ts";
import { oneOf } from "../../method/fields.ts";
import { lineOf, readYaml, type Source } from "../../method/read-yaml.ts";
import type { CheckFinding } from "../result.ts";
import { textPattern } from "./patterns.ts";

const LEVELS = ["observe", "warn", "require"] as const;
const KINDS = ["files", "contain", "forbid", "when_changed", "command"] as const;
const MOST_RULES = 200;

export type Level = (typeof LEVELS)[number];

const text = z.string().check(z.minLength(1, "Give some text."), z.maxLength(1000, "Use at most 1,000 characters."));
const globs = z.pipe(
  z.transform((value): unknown => (typeof value === "string" ? [value] : value)),
  z
    .array(text.check(z.regex(/^(?!!|\.\.)/, 'Give a path from the project\'s root, without "!" or "..".')))
    .check(z.minLength(1, "List at least one path."), z.maxLength(100, "List at most 100 paths.")),
);

const ruleSchema = z.strictObject({
  name: text,
  level: z.optional(oneOf(LEVELS)),
  fix: z.optional(text),
  files: z.optional(globs),
  contain: z.optional(text),
  forbid: z.optional(text),
  in: z.optional(globs),
  except: z.optional(globs),
  when_changed: z.optional(globs),
  also_change: z.optional(globs),
  command: z.optional(z.array(z.string()).check(z.minLength(1, "Give the program and its arguments."))),
});

const schema = z.strictObject({
  rules: z.nullish(z.array(ruleSchema).check(z.maxLength(MOST_RULES, `List at most ${MOST_RULES} rules.`))),
});

type Fields = z.output<typeof ruleSchema>;

/** With the place where it is written. */
export type Rule = Fields & { level: Level; file: string; line: number };

/** The fields that a kind of rule needs beside its own, and those that it may have. */
const COMPANIONS: Record<(typeof KINDS)[number], { needs: (keyof Fields)[]; allows: (keyof Fields)[] }> = {
  files: { needs: [], allows: [] },
  contain: { needs: ["in"], allows: ["except"] },
  forbid: { needs: [], allows: ["in", "except"] },
  when_changed: { needs: ["also_change"], allows: ["except"] },
  command: { needs: [], allows: [] },
};

/** Pure. There are no rules unless all are sound. */
export function parseStandards(source: Source): { rules: Rule[]; faults: CheckFinding[] } {
  const read = readYaml(schema, source);
  if (read.findings) return { rules: [], faults: read.findings };
  const { file } = source;
  const listed = read.value.rules ?? [];
  const faults = listed.flatMap((rule, index) => {
    const [field, problem, fix] = faultIn(rule) ?? [];
    return field && problem && fix ? [{ file, line: lineOf(source, ["rules", index, field]), problem, fix }] : [];
  });
  const placed = (rule: Fields, index: number): Rule => ({
    ...rule,
    level: rule.level ?? "require",
    file,
    line: lineOf(source, ["rules", index]),
  });
  return { rules: faults.length > 0 ? [] : listed.map(placed), faults };
}

function faultIn(rule: Fields): [field: string, problem: string, fix: string] | undefined {
  const kind = KINDS.find((one) => rule[one]);
  if (!kind) return ["name", `The rule "${rule.name}" asks for nothing.`, `Give it one of: ${KINDS.join(", ")}.`];
  const { needs, allows } = COMPANIONS[kind];
  const stray = Object.keys(rule).find((field) => !["name", "level", "fix", kind, ...needs, ...allows].includes(field));
  if (stray) return [stray, `"${stray}" does not go with "${kind}".`, "Remove it, or give it a rule of its own."];
  const lacking = needs.find((field) => !rule[field]);
  if (lacking) return [kind, `"${kind}" needs "${lacking}".`, `Add ${lacking}, with a list of paths.`];
  try {
    textPattern(rule.contain ?? rule.forbid ?? "");
    return undefined;
  } catch (error) {
    const fix = "Use RE2's syntax, which has no look-around or back-reference, and put it in single quotes.";
    return [kind, `The pattern cannot be read: ${messageOf(error)}.`, fix];
  }
}
