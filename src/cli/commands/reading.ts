import { EXIT, type ExitCode } from "../../base/pawl-error.ts";
import { oneLine } from "../../base/text.ts";
import { evolve, initialState } from "../../flow/evolve.ts";
import { narrate } from "../../flow/narrate.ts";
import { allRuns, runsAt } from "../../runs/find.ts";
import { reportOn, usageByJob } from "../../runs/status.ts";
import { type CommonOptions, placeOf, runNamed, spellerFor } from "../context.ts";
import { paint, show } from "../output.ts";
import { renderStatus, renderUsage } from "../render/status.ts";

export function status(name: string | undefined, options: CommonOptions & { usage?: boolean }): ExitCode {
  const journal = runNamed(options, name);
  const report = reportOn(journal);
  // A long run has thousands of documents, which only the JSON lists.
  const shown = {
    ...report,
    documents: options.json ? report.documents : [],
    byJob: options.usage ? usageByJob(journal) : undefined,
  };
  show(options, shown, ({ byJob, ...rest }) => [
    renderStatus(rest, spellerFor(options, journal)),
    byJob && renderUsage({ ...rest, byJob }),
  ]);
  return EXIT.done;
}

export function list(options: CommonOptions & { all?: boolean }): ExitCode {
  const place = placeOf(options);
  const listed = (options.all ? allRuns(place.home) : runsAt(place)).map(
    ({ knowledge: _, lessons: __, ...run }) => run,
  );
  show(options, listed, (runs) => {
    const width = runs.reduce((most, { run }) => Math.max(most, run.length), 0);
    const rows = runs.map(({ run, status, task, workspace }) => {
      const where = options.all ? paint("dim", `  ${oneLine(workspace)}`) : "";
      return `${run.padEnd(width)}  ${status.replace("_", " ").padEnd(16)}  ${oneLine(task, 60)}${where}`;
    });
    return rows.length > 0
      ? rows
      : [`No runs ${options.all ? "yet" : "in this folder"}. Start one with \`pawl run "<task>"\`.`];
  });
  return EXIT.done;
}

export function log(name: string | undefined, options: CommonOptions): ExitCode {
  const journal = runNamed(options, name);
  let before = initialState(journal.state.started);
  const events = journal.events().map((event, index) => {
    const { text } = narrate(before, event);
    before = evolve(before, event);
    return { seq: index + 1, ...event, text };
  });
  show(options, { run: journal.id, events }, (shown) =>
    shown.events.map(
      ({ seq, at, text }) => `${paint("dim", `${String(seq).padStart(3)}  ${at.replace(/\.\d+/, "")}`)}  ${text}`,
    ),
  );
  return EXIT.done;
}
