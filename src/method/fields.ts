import * as z from "zod/mini";
import { GUARD_POLICIES, REVIEW_CLASSES, type Switches } from "./method.ts";

/** Names become files and folders, on systems that ignore case and reserve some words. */
export const SAFE_NAME = /^(?!(?:con|prn|aux|nul|com\d|lpt\d|constructor)$)[a-z][a-z0-9-]{0,63}$/;
export const NAMING_RULE =
  "Use at most 64 lower-case letters, digits and hyphens, starting with a letter, and no reserved word such as con.";

export const safeName = z.string().check(z.regex(SAFE_NAME, NAMING_RULE));
export const names = listOf(z.string());

/** A field with nothing after its colon is an empty list. */
export function listOf<Item extends z.ZodMiniType>(item: Item): z.ZodMiniType<z.output<Item>[]> {
  return z.pipe(
    z.nullish(z.array(item)),
    z.transform((items) => items ?? []),
  );
}

/** One of these words, in any letter case. */
export function oneOf<const Word extends string>(words: readonly Word[]): z.ZodMiniType<Word> {
  const tidy = (value: unknown): unknown => (typeof value === "string" ? value.trim().toLowerCase() : value);
  return z.pipe(z.transform(tidy), z.enum(words));
}

const onOrOff = z.pipe(
  z.pipe(
    z.transform((value): unknown => String(value)),
    oneOf(["on", "off", "true", "false"]),
  ),
  z.transform((word) => word === "on" || word === "true"),
);

/** The switches as profiles, `--set` and parameters.json all spell them. */
export const switchFields = {
  sensors: z.optional(onOrOff),
  learnings: z.optional(onOrOff),
  summary_confirmation: z.optional(onOrOff),
  plan_approval: z.optional(onOrOff),
  collaborators: z.optional(onOrOff),
  skeleton: z.optional(onOrOff),
  review_cap: z.optional(oneOf(REVIEW_CLASSES)),
  guard_policy: z.optional(oneOf(GUARD_POLICIES)),
};

/** Only those that were given. */
export function switchesIn(fields: z.output<z.ZodMiniObject<typeof switchFields>>): Partial<Switches> {
  const switches: Partial<Switches> = {
    sensors: fields.sensors,
    learnings: fields.learnings,
    summaryConfirmation: fields.summary_confirmation,
    planApproval: fields.plan_approval,
    collaborators: fields.collaborators,
    skeleton: fields.skeleton,
    reviewCap: fields.review_cap,
    guardPolicy: fields.guard_policy,
  };
  return Object.fromEntries(Object.entries(switches).filter(([, value]) => value !== undefined));
}
