import { dirname } from "node:path";
import { counted, oneLine, someOf } from "../../base/text.ts";
import type { StageStatus } from "../../flow/progress.ts";
import type { RunReport } from "../../runs/status.ts";
import { fromHere, type Speller } from "../context.ts";
import { type Lines, paint } from "../output.ts";
import { renderItems, renderWaysOut, section } from "./decision.ts";
import { duration, usageText } from "./figures.ts";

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
  const [document] = report.documents;
  return [
    paint("bold", oneLine(report.task, 200)),
    `${report.run}  ${report.profile}  ${report.status.replace("_", " ")}  ${paint("dim", report.worker.title)}`,
    "",
    stages.map(({ name, status, reason }) => {
      const [colour, mark, words] = MARKS[status];
      return `  ${paint(colour, mark)} ${name.padEnd(22)}${paint("dim", reason ? `${words}: ${oneLine(reason)}` : words)}`.trimEnd();
    }),
    "",
    spent(report),
    document && `Documents, to read or edit: ${fromHere(dirname(document))}`,
    report.decision && [
      section(report.decision.title, [paint("dim", `  ${report.decision.id}`)]),
      renderItems(report.decision),
    ],
    renderOutlook(report, spell),
  ];
}

export function spent({ jobs, stops, limits, workedSeconds, usage }: RunReport): string {
  const time = `${duration(workedSeconds)} of ${duration(limits.seconds)} worked`;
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
  if (report.decision) return [strayed, renderWaysOut(report.decision, spell)];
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
  return ["", report.job ? `Working on job ${report.job.id}: ${report.job.title}.` : "Working."];
}

function renderResult({ branch, applied, stages, workspace }: RunReport, spell: Speller): Lines {
  const undeployed = stages.some(({ phase, status }) => phase === "operation" && status === "skipped");
  return [
    "",
    `${paint(["bold", "green"], "Completed")}${undeployed ? ", not deployed" : ""}.`,
    branch?.made
      ? `  The result is on the branch ${paint("cyan", branch.name)}.`
      : `  No branch was made. ${branch?.reason}`,
    applied
      ? `  It is applied to the files in ${workspace}.`
      : `  Your files are as they were: \`${spell.about("diff")}\` shows the change, and \`${spell.about("apply")}\` merges it in.`,
  ];
}
