import { oneLine } from "../base/text.ts";
import type { Stamped } from "../flow/events.ts";
import { evolve, initialState } from "../flow/evolve.ts";
import { narrate } from "../flow/narrate.ts";
import { progressOf } from "../flow/progress.ts";
import type { RunState } from "../flow/state.ts";
import { contributionFiles, questionsFile, receiptFile, resultsFile, reviewFile } from "./record-stage.ts";
import { document, literal } from "./record-text.ts";

/** The files of a run's folder that say who approved what. An agent that writes one is forging. */
export const APPROVAL_RECORD = /(?:^|\/)(?:aidlc-state\.md$|audit\/|audit\.md$)|approv/i;

/** Pure. The mechanical documents of a finished run, by path. They are views of the ledger: nothing rests on them. */
export function recordViews(
  state: RunState,
  events: Stamped[],
  textOf: (digest: string) => string,
): Map<string, string> {
  const { record, stages } = state.plan;
  const views = new Map([
    [`${record}/aidlc-state.md`, stateFile(state)],
    [`${record}/project-description.json`, `${JSON.stringify(state.started.task)}\n`],
    [`${record}/audit/pawl.md`, auditFile(state, events)],
  ]);
  for (const { slug, phase } of stages) {
    const ofStage = state.route.parts.filter((part) => part.stage === slug);
    for (const unit of new Set(ofStage.map((part) => part.unit))) {
      const parts = ofStage.filter((part) => part.unit === unit);
      const files = {
        [`${slug}-questions.md`]: questionsFile(state, parts),
        "reviews/review-01.md": reviewFile(state, parts),
        "test-results.md": resultsFile(state, parts),
        "receipt.md": receiptFile(state, parts, textOf),
        ...contributionFiles(state, parts),
      };
      const folder = [record, phase, ...(unit ? [unit.name] : []), slug].join("/");
      for (const [name, text] of Object.entries(files)) if (text) views.set(`${folder}/${name}`, text);
    }
  }
  return views;
}

function fields(values: Record<string, string>): string {
  return Object.entries(values)
    .map(([name, value]) => `- **${name}**: ${value}`)
    .join("\n");
}

function stateFile(state: RunState): string {
  const {
    plan,
    started: { task, at, worker },
  } = state;
  const stages = progressOf(state).stages;
  const row = ({ slug, reason }: (typeof stages)[number]): string =>
    reason ? `- [ ] ${slug} — SKIP (${literal(reason)})` : `- [x] ${slug} — EXECUTE`;
  const waived = [...new Set(plan.parts.flatMap((part) => part.waived))];
  return document([
    "# AI-DLC State Tracking",
    "## Project Information",
    fields({ Project: literal(oneLine(task, 200)), Scope: plan.profile, "Start Date": at, "State Version": "8" }),
    "## Scope Configuration",
    fields({
      Depth: plan.depth,
      "Test Strategy": plan.testStrategy,
      Sensors: plan.disabled.length > 0 ? "off" : "on",
      "Guard Policy": `${plan.given.switches.guardPolicy ?? "the profile's"} (recorded only: stale work never passes)`,
      Worker: literal(worker.title),
      "Skipped Units": state.skippedUnits.join(", ") || "none",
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
