import { EXIT, type ExitCode } from "../../base/pawl-error.ts";
import { counted, oneLine, someOf } from "../../base/text.ts";
import { applyRun, diffRun } from "../../runs/apply.ts";
import { cancelRun, cleanRuns } from "../../runs/clean.ts";
import { decider } from "../../runs/decide.ts";
import { allRuns, runIdOf, runsAt } from "../../runs/find.ts";
import { reportOn } from "../../runs/status.ts";
import { type CommonOptions, placeOf, runNamed, spellerFor } from "../context.ts";
import { show } from "../output.ts";
import { renderChanges, renderPatch } from "../render/review.ts";
import { renderOutlook } from "../render/status.ts";

export async function diff(name: string | undefined, options: CommonOptions & { stat?: boolean }): Promise<ExitCode> {
  const result = await diffRun(runNamed(options, name));
  // A pipe gets the patch exactly, so that other programs can apply it.
  if (!options.json && !options.stat && !process.stdout.isTTY) process.stdout.write(result.patch);
  else {
    show(options, result, ({ changes, patch }) => {
      if (changes.length === 0) return ["The run has not changed the source."];
      return options.stat ? renderChanges(changes, changes.length) : renderPatch(patch);
    });
  }
  return EXIT.done;
}

export async function apply(
  name: string | undefined,
  options: CommonOptions & { dryRun?: boolean },
): Promise<ExitCode> {
  const journal = runNamed(options, name, "completed");
  show(options, await applyRun(journal, options.dryRun), ({ run, changed, kept }) => {
    const source = changed.filter((path) => !path.startsWith("aidlc/"));
    const verb = options.dryRun ? "Applying would change" : "Applied, changing";
    return [
      changed.length === 0 ? `Your files already hold ${run}.` : `${verb} ${counted(changed.length, "file")}:`,
      source.map((path) => `  ${oneLine(path)}`),
      source.length < changed.length && `  aidlc/ (${counted(changed.length - source.length, "document")})`,
      kept.length > 0 && `Left as you wrote them: ${someOf(kept)}`,
    ];
  });
  return EXIT.done;
}

export async function cancel(name: string | undefined, options: CommonOptions): Promise<ExitCode> {
  const journal = runNamed(options, name);
  await cancelRun(journal, decider("command"));
  show(options, reportOn(journal), (report) => renderOutlook(report, spellerFor(options, journal)).slice(1));
  return EXIT.done;
}

export async function clean(name: string | undefined, options: CommonOptions & { all?: boolean }): Promise<ExitCode> {
  const place = placeOf(options);
  const only = name && runIdOf(place, name);
  const runs = options.all || only ? allRuns(place.home) : runsAt(place);
  show(
    options,
    await cleanRuns(
      place.home,
      runs.filter(({ run }) => !only || run === only),
    ),
    ({ cleaned, open }) => [
      `Cleaned up after ${counted(cleaned.length, "ended run")}. Records, results and branches are kept.`,
      open.length > 0 && `Still open, and left alone: ${someOf(open)}. \`pawl cancel\` ends a run.`,
    ],
  );
  return EXIT.done;
}
