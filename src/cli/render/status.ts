import { counted, oneLine, someOf } from "../../base/text.ts";
import type { StageStatus } from "../../flow/progress.ts";
import type { UsageReport } from "../../flow/tally.ts";
import type { DecisionSummary } from "../../runs/decision-summary.ts";
import type { RunReport } from "../../runs/status.ts";
import { fromHere, type Speller } from "../context.ts";
import { type Lines, paint } from "../output.ts";
import { renderItems, section } from "./decision.ts";
import { duration, usageText } from "./figures.ts";
import { renderWaysOut } from "./ways-out.ts";

const MARKS: Record<StageStatus, [Parameters<typeof paint>[0], string, string]> = {
  completed: ["green", "✓", ""],
  waiting: ["yellow", "◆", "checked, not yet approved"],
  running: ["cyan", "▸", "under way"],
  failed: ["red", "✗", "failed"],
  pending: ["dim", "·", ""],
  skipped: ["dim", "-", "left out"],
};

export function renderStatus(report: RunReport, spell: Speller): Lines {
  const stages = report.stages.filter(({ phase }) => phase !== "initialization");
  return [
    paint("bold", oneLine(report.task, 200)),
    `${report.run}  ${report.profile}  ${report.status.replace("_", " ")}  ${paint("dim", report.worker.title)}`,
    "",
    stages.map(({ name, status, reason }) => {
      const [colour, mark, words] = MARKS[status];
      return `  ${paint(colour, mark)} ${name.padEnd(28)}${paint("dim", reason ? `${words}: ${oneLine(reason)}` : words)}`.trimEnd();
    }),
    report.units.length > 0 && [
      "",
      `  Units: ${report.units.map(({ name, status }) => `${paint(MARKS[status][0], MARKS[status][1])} ${name}`).join("  ")}`,
    ],
    "",
    spent(report),
    report.folder && `Documents, to read or edit: ${fromHere(report.folder)}`,
    report.decisions.map((decision) => renderDecision(decision, spell)),
    report.decisions.length === 0 && renderOutlook(report, spell),
  ];
}

export function renderDecision(decision: DecisionSummary, spell: Speller): Lines {
  return [
    "",
    `${paint("bold", decision.title)} ${paint("dim", decision.id)}`,
    renderItems(decision),
    renderWaysOut(decision, spell),
  ];
}

export function renderUsage({
  stages,
  byJob,
}: RunReport & { byJob: (UsageReport & { job: string; title: string; kind: string })[] }): Lines {
  const row = (name: string, usage: UsageReport): string =>
    `  ${name.padEnd(52)}${duration(usage.seconds).padStart(7)}  ${usageText(usage)}`;
  const worked = stages.filter(
    ({ usage }) => usage.seconds > 0 || usage.tokens !== null || usage.atLeast.tokens > 0 || usage.requests,
  );
  return [
    section(
      "By stage",
      worked.map(({ name, usage }) => row(name, usage)),
    ),
    section(
      "By job",
      byJob.map((usage) => row(`${usage.job} ${usage.title}, ${usage.kind}`, usage)),
    ),
  ];
}

export function spent({ jobs, stops, limits, usage }: RunReport): string {
  const time = `${duration(usage.seconds)} of ${duration(limits.seconds)} worked`;
  return paint(
    "dim",
    `${jobs} of ${counted(limits.jobs, "job")}, ${counted(stops, "stop")}, ${time}, ${usageText(usage)}`,
  );
}

/** What happens next, and the command for it. */
export function renderOutlook(report: RunReport, spell: Speller): Lines {
  const strayed = report.strayed.length > 0 && [
    "",
    paint(
      "yellow",
      `These files of yours changed while the agent had a job, and are no part of the run: ${oneLine(someOf(report.strayed))}`,
    ),
  ];
  const [first, ...others] = report.waitingFor === "person" ? report.decisions : [];
  if (first) return [strayed, renderWaysOut(first, spell), others.map((decision) => renderDecision(decision, spell))];
  if (report.status === "completed") return [strayed, renderResult(report, spell)];
  if (report.status === "cancelled") {
    return [
      "",
      `Cancelled. Your files are as they were, and \`${spell.about("diff")}\` still shows the run's changes.`,
    ];
  }
  if (report.waitingFor === "agent") {
    const ask = `Tell your agent: Run \`${spell.about("next --wait")}\` and do as it says until the run is completed.`;
    return [strayed, "", `Waiting for an agent to do the job "${report.job?.title}".`, ask];
  }
  if (report.waitingFor === "resume")
    return ["", `Nothing is driving this run. Go on with \`${spell.about("resume")}\`.`];
  return ["", report.job ? `Working on ${someOf(report.working.map(({ title }) => title))}.` : "Working."];
}

function renderResult({ branch, applied, deployed, units, workspace }: RunReport, spell: Speller): Lines {
  const skipped = units.filter(({ status }) => status === "skipped").map(({ name }) => name);
  return [
    "",
    `${paint(["bold", "green"], "Completed")}${deployed === undefined ? "" : deployed ? " and deployed" : ", not deployed"}${skipped.length > 0 ? `, without ${someOf(skipped)}` : ""}.`,
    branch?.made
      ? `  The result is on the branch ${paint("cyan", branch.name)}.`
      : !applied && `  No branch was made. ${branch?.reason}`,
    applied
      ? `  It is applied to the files in ${workspace}.`
      : `  Your files are as they were: \`${spell.about("diff")}\` shows the change, and \`${spell.about("apply")}\` merges it in.`,
  ];
}
