import { fenced, oneLine } from "../base/text.ts";
import { describeCommand, describeOutcomes } from "../checks/describe.ts";
import { currentResult, sourceAt } from "../flow/digests.ts";
import type { Stamped } from "../flow/events.ts";
import { evolve } from "../flow/evolve.ts";
import { narrate } from "../flow/narrate.ts";
import { type Part, partsOf } from "../flow/plan.ts";
import { stagesOf } from "../flow/progress.ts";
import { lettered } from "../flow/reply.ts";
import { initialState, type RunState, stateOf } from "../flow/state.ts";

/** The files of a run's folder that say who approved what. An agent that writes one is forging. */
export const APPROVAL_RECORD = /(?:^|\/)(?:aidlc-state\.md$|audit\/|audit\.md$)|approv/i;

/** Pure. The mechanical documents of a finished run, by path. They are views of the ledger: nothing rests on them. */
export function recordViews(state: RunState, events: Stamped[]): Map<string, string> {
  const { plan, task } = state.started;
  const views = new Map([
    [`${plan.record}/aidlc-state.md`, stateFile(state)],
    [`${plan.record}/project-description.json`, `${JSON.stringify(task)}\n`],
    [`${plan.record}/audit/pawl.md`, auditFile(state, events)],
  ]);
  for (const { slug, phase } of plan.stages) {
    const parts = partsOf(plan).filter((part) => part.stage === slug);
    const files = {
      [`${slug}-questions.md`]: questionsFile(state, parts),
      "reviews/review-01.md": reviewFile(state, parts),
      "test-results.md": resultsFile(state, parts),
    };
    for (const [name, text] of Object.entries(files))
      if (text) views.set(`${plan.record}/${phase}/${slug}/${name}`, text);
  }
  return views;
}

/** Whatever a person or an agent wrote stays one line of plain text. */
function literal(text: string): string {
  return oneLine(text).replace(/[<[\]|]/g, "\\$&");
}

function fields(values: Record<string, string>): string {
  return Object.entries(values)
    .map(([name, value]) => `- **${name}**: ${value}`)
    .join("\n");
}

function document(blocks: string[]): string {
  return `${blocks.join("\n\n")}\n`;
}

function stateFile(state: RunState): string {
  const { plan, task, at, worker } = state.started;
  const stages = stagesOf(state);
  const row = ({ slug, reason }: (typeof stages)[number]): string =>
    reason ? `- [ ] ${slug} — SKIP (${literal(reason)})` : `- [x] ${slug} — EXECUTE`;
  const waived = partsOf(plan).flatMap((part) => part.waived);
  return document([
    "# AI-DLC State Tracking",
    "## Project Information",
    fields({ Project: literal(oneLine(task, 200)), Scope: plan.profile, "Start Date": at, "State Version": "8" }),
    "## Scope Configuration",
    fields({
      Depth: plan.depth,
      Worker: literal(worker.title),
      "Waived Documents": waived.length > 0 ? `${waived.join(", ")} (not needed at this depth)` : "none",
    }),
    "## Stage Progress",
    ...[...new Set(stages.map(({ phase }) => phase))].map((phase) =>
      [`### ${phase.toUpperCase()} PHASE`, ...stages.filter((stage) => stage.phase === phase).map(row)].join("\n"),
    ),
    "## Current Status",
    fields({ Status: "Completed", "Last Updated": state.updatedAt }),
  ]);
}

function auditFile(state: RunState, events: Stamped[]): string {
  let before = initialState(state.started);
  const entries = events.flatMap((event) => {
    const { text, tone } = narrate(before, event);
    before = evolve(before, event);
    if (tone === "step" && event.type.startsWith("job.")) return [];
    if (tone === "detail" && event.type !== "run.started") return [];
    const name = event.type.toUpperCase().replace(".", "_");
    return [`## ${literal(text)}\n**Timestamp**: ${event.at.replace(/\.\d+/, "")}\n**Event**: ${name}\n\n---`];
  });
  return document(["# AI-DLC Audit Log", ...entries]);
}

function questionsFile(state: RunState, parts: Part[]): string | undefined {
  const entries = parts.flatMap(({ id }) => {
    const { notes, draft } = stateOf(state, id);
    return [
      ...notes.flatMap(({ answers, text }) =>
        answers ? [`## ${answers.id}. ${literal(answers.question)}\n\n[Answer]: ${literal(text)}`] : [],
      ),
      ...(draft?.assumptions ?? []).map((one) => {
        const heading = [`## ${one.id}. ${literal(one.question)}`, ...one.options.map(literal).map(lettered)].join(
          "\n",
        );
        return `${heading}\n\n[Answer]: ${literal(one.default ?? "")} [assumption]`;
      }),
    ];
  });
  return entries.length > 0 ? document(["# Questions", ...entries]) : undefined;
}

function reviewFile(state: RunState, parts: Part[]): string | undefined {
  const { review, findings = [] } = parts.map(({ id }) => stateOf(state, id)).findLast((part) => part.review) ?? {};
  if (!review) return undefined;
  const ready = findings.every(({ status, severity }) => status === "fixed" || severity === "minor");
  const rows = findings.map(
    ({ id, status, severity, where, problem, fix }) =>
      `| ${[id, status, severity, where, problem, fix].map(literal).join(" | ")} |`,
  );
  const table = [
    "| ID | Now | Severity | Location | Finding | Required action |",
    "|---|---|---|---|---|---|",
    ...rows,
  ];
  return document([
    `**Verdict:** ${ready ? "READY" : "NOT-READY"}`,
    `**Reviewer:** ${literal(state.started.worker.title)}`,
    `**Iteration:** ${review.version}`,
    literal(review.summary),
    "### Findings",
    rows.length > 0 ? table.join("\n") : "None.",
  ]);
}

function resultsFile(state: RunState, parts: Part[]): string | undefined {
  const results = parts
    .filter(({ authored }) => !authored)
    .flatMap((part) => part.checks.flatMap((check) => currentResult(state, part, check) ?? []));
  if (results.length === 0) return undefined;
  return document([
    "# Test results",
    "## Commands",
    fenced(results.flatMap(({ commands = [] }) => commands.map(describeCommand)).join("\n"), "sh"),
    "## Results",
    `Pawl ran them on a clean copy of the source, tree \`${sourceAt(state)}\`.`,
    results.flatMap((result) => describeOutcomes(result).map((outcome) => `- ${literal(outcome)}`)).join("\n"),
  ]);
}
