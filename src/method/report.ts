import * as z from "zod/mini";
import english from "zod/v4/locales/en.js";
import { JOB_DIR } from "../base/layout.ts";
import { messageOf } from "../base/pawl-error.ts";
import type { AskedQuestion, Contribution, Problem, ReportedFinding, Severity } from "../flow/events.ts";

export const REPORT_FILE = `${JOB_DIR}/report.json`;

export interface Report extends Contribution {
  status: "done" | "questions" | "not_applicable" | "blocked";
  summary: string;
  reason: string;
  questions: AskedQuestion[];
  findings: ReportedFinding[];
  fixed: string[];
  waived: Record<string, string>;
  propose?: { profile: string; add: string[]; skip: string[]; reason: string } | null;
}

/** Words that only Pawl or a person may put on record. */
const FORGED = /^(?:approv|decision|decided|receipt|signature|gate|checkpoint)/i;

/** Other scales, rounded up where they fall between ours. */
const SEVERITIES: Record<string, Severity> = {
  critical: "critical",
  blocker: "critical",
  major: "major",
  high: "major",
  medium: "major",
  minor: "minor",
  low: "minor",
  info: "minor",
  nit: "minor",
};

const MOST_ITEMS = 256;
const bounded = z.string().check(z.trim(), z.maxLength(8000));
const scalar = z.pipe(z.union([bounded, z.number(), z.boolean()]), z.transform(String));
const text = z.pipe(
  z.nullish(scalar),
  z.transform((value) => value ?? ""),
);
const word = z.pipe(
  z.string(),
  z.transform((value) =>
    value
      .trim()
      .toLowerCase()
      .replace(/[\s-]+/g, "_"),
  ),
);

function listOf<Item extends z.ZodMiniType>(item: Item): z.ZodMiniType<z.output<Item>[]> {
  return z.pipe(
    z.nullish(z.array(item).check(z.maxLength(MOST_ITEMS))),
    z.transform((items) => items ?? []),
  );
}

const questionSchema = z.object({
  question: bounded.check(z.minLength(1)),
  options: listOf(scalar),
  default: text,
  blocking: z.optional(z.boolean()),
});

const findingSchema = z.object({
  severity: z.pipe(word, z.enum(Object.keys(SEVERITIES))),
  where: text,
  problem: bounded.check(z.minLength(1)),
  fix: text,
});

const reportSchema = z.object({
  status: z.pipe(word, z.enum(["done", "questions", "not_applicable", "blocked"])),
  summary: text,
  reason: text,
  questions: listOf(questionSchema),
  findings: listOf(findingSchema),
  fixed: listOf(scalar),
  points: listOf(scalar),
  objections: listOf(
    z.object({
      about: z.pipe(
        word,
        z.pipe(
          z.enum(["fact", "judgment", "judgement"]),
          z.transform((about) => (about === "fact" ? about : "judgment")),
        ),
      ),
      problem: bounded,
    }),
  ),
  waived: z._default(z.record(z.string(), bounded), {}),
  propose: z.nullish(z.object({ profile: text, add: listOf(scalar), skip: listOf(scalar), reason: text })),
});

/** Pure. The report, or what to tell its author. */
export function readReport(json: string): { report: Report } | { problem: Problem } {
  let value: unknown;
  try {
    value = JSON.parse(json);
  } catch (error) {
    return { problem: { code: "bad-report", message: `${REPORT_FILE} is not JSON: ${messageOf(error)}` } };
  }
  const claims = Object.entries(value ?? {}).map(([key, held]) => (key === "status" ? String(held) : key));
  const forged = claims.find((claim) => FORGED.test(claim));
  if (forged) {
    const message = `The report claims an approval ("${forged}"). Only a person can give one, so the job was refused.`;
    return { problem: { code: "forged-approval", message } };
  }
  const parsed = reportSchema.safeParse(value, { error: english().localeError });
  if (!parsed.success) {
    const message = `${REPORT_FILE} does not have the shape that the brief shows:\n${z.prettifyError(parsed.error)}`;
    return { problem: { code: "bad-report", message } };
  }
  const questions = parsed.data.questions.map(({ question, options, default: fallback, blocking }) =>
    fallback && !blocking ? { question, options, default: fallback } : { question, options },
  );
  const findings = parsed.data.findings.map((one) => ({ ...one, severity: SEVERITIES[one.severity] ?? "major" }));
  return { report: { ...parsed.data, questions, findings } };
}
