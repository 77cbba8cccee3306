import { EXIT, type ExitCode } from "../../base/pawl-error.ts";
import { oneLine, someOf, textOf } from "../../base/text.ts";
import { REPAIR_HEADING } from "../../method/brief.ts";
import { drive } from "../../runs/driver.ts";
import type { Journal } from "../../runs/journal.ts";
import { readDocument } from "../../runs/plain-files.ts";
import { BRIEF_FILE, type JobSummary, type RunReport, reportOn } from "../../runs/status.ts";
import { requireAttached, submitJob } from "../../runs/submit.ts";
import { type CommonOptions, runNamed, type Speller, spellerFor } from "../context.ts";
import { awhile, EXIT_FOR, interruptible } from "../follow.ts";
import { Live } from "../live.ts";
import { type Lines, show } from "../output.ts";
import { renderItems } from "../render/decision.ts";
import { renderOutlook } from "../render/status.ts";

type AttachedOptions = CommonOptions & { wait?: true | number };

export function next(name: string | undefined, options: AttachedOptions): Promise<ExitCode> {
  const journal = runNamed(options, name);
  requireAttached(journal);
  return handOut(journal, options, false);
}

export function submit(name: string | undefined, options: AttachedOptions): Promise<ExitCode> {
  const journal = runNamed(options, name);
  submitJob(journal);
  return handOut(journal, options, true);
}

async function handOut(journal: Journal, options: AttachedOptions, justSubmitted: boolean): Promise<ExitCode> {
  const live = new Live(journal, options.json ? process.stderr : process.stdout);
  const giveUpAt = options.wait === true ? Number.POSITIVE_INFINITY : Date.now() + (options.wait ?? 0) * 1000;
  await interruptible(async (signal) => {
    // The person's terminal may be driving at this moment, and whoever does, the outcome is the same.
    while (!signal.aborted) {
      const drove = await drive(journal, { signal });
      if (drove && (reportOn(journal).waitingFor !== "person" || Date.now() >= giveUpAt)) return;
      do await awhile(journal, signal);
      while (!signal.aborted && Date.now() < giveUpAt && reportOn(journal).waitingFor === "person");
    }
  }).finally(() => live.close());

  const report = reportOn(journal);
  const { job } = report;
  const brief = job?.directory && textOf(readDocument(job.directory, BRIEF_FILE) ?? Buffer.alloc(0));
  const spell = spellerFor(options, journal);
  show(options, { ...report, job: job && { ...job, brief } }, (shown) =>
    shown.job ? renderJob(shown, shown.job, spell, justSubmitted) : renderWait(shown, spell),
  );
  return job ? EXIT.done : EXIT_FOR[report.status];
}

function renderJob(report: RunReport, job: JobSummary & { brief?: string }, spell: Speller, briefed: boolean): Lines {
  const { brief = "" } = job;
  const repair = job.round > 0 ? brief.lastIndexOf(`\n${REPAIR_HEADING}\n`) : -1;
  const handOn = [
    `This job is ${job.kind === "review" ? "a review" : "a colleague's comment"}.`,
    "Start a fresh subagent, which has not seen this work, and tell it only:",
    `  Read ${job.briefFile} and do as it says.`,
    "If you cannot start one, do that yourself, and judge the work as if it were a stranger's.",
  ];
  return [
    report.strayed.length > 0 &&
      `\nThese files of the person's own changed during a job, and are no part of the run: ${oneLine(someOf(report.strayed))}`,
    "",
    job.kind !== "author" && job.round === 0 ? handOn : (briefed && repair >= 0 ? brief.slice(repair) : brief).trim(),
    "",
    `Then run \`${spell.about("submit --wait")}\`.`,
  ];
}

function renderWait(report: RunReport, spell: Speller): Lines {
  const { decision, folder } = report;
  return [
    decision && ["", `Stopped: ${decision.title}.`, folder && `The documents are in ${folder}`, renderItems(decision)],
    renderOutlook(report, spell),
  ];
}
