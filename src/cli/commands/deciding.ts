import { badInput, EXIT, type ExitCode } from "../../base/pawl-error.ts";
import { openDecisions } from "../../flow/next.ts";
import { decider, needsTerminal, decide as record, requireDecision, runWaitingOn } from "../../runs/decide.ts";
import { summarize } from "../../runs/decision-summary.ts";
import { allRuns, runsAt } from "../../runs/find.ts";
import { Journal } from "../../runs/journal.ts";
import { reportOn } from "../../runs/status.ts";
import { type CommonOptions, placeOf, runNamed, spellerFor } from "../context.ts";
import { type LimitOptions, limitsIn } from "../limit-options.ts";
import { atTerminal, type Lines, paint, safe, show } from "../output.ts";
import { renderDecision } from "../render/status.ts";
import { renderWaysOut } from "../render/ways-out.ts";

interface DecideOptions extends CommonOptions, LimitOptions {
  decision?: string;
  note?: string;
  on?: string[];
  answer?: Record<string, string>;
  accept?: string[];
  keep?: string[];
  reference?: string;
  actor?: string;
  resume?: boolean;
}

const DECISION_ID = /^d-[0-9a-z]+$/i;
const RUN_ID = /^(?:pawl\/)?\d{6}-|^(?=.*\d)[0-9a-f]{5}$/i;

export function decisions(name: string | undefined, options: CommonOptions & { all?: boolean }): ExitCode {
  const place = placeOf(options);
  const listed = (options.all ? allRuns(place.home) : runsAt(place)).filter((run) => run.decisions.length > 0);
  const journals = name
    ? [runNamed(options, name)]
    : listed.map(({ run: id, workspace }) => new Journal(place.home, { id, workspace }));
  const open = journals.map((journal) => ({
    journal,
    summaries: openDecisions(journal.state).map((decision) => summarize(journal, decision)),
  }));
  const rows = (): Lines =>
    open.map(({ journal, summaries }, index) => {
      const spell = spellerFor(options, journal);
      return [
        index > 0 && "",
        paint("dim", journal.id),
        safe(summaries).map((summary) => renderDecision(summary, spell)),
      ];
    });
  const all = open.flatMap(({ summaries }) => summaries);
  show(options, all, () => (all.length > 0 ? rows() : ["Nothing waits for a decision."]));
  return EXIT.done;
}

export async function inspectReview(name: string | undefined, options: CommonOptions): Promise<ExitCode> {
  const [{ patchOf, reviewOf }, { renderPatch, renderReview }] = await Promise.all([
    import("../../runs/review.ts"),
    import("../render/review.ts"),
  ]);
  const id = name && DECISION_ID.test(name) ? name.toLowerCase() : undefined;
  const journal = id ? runWaitingOn(placeOf(options), id) : runNamed(options, name);
  const review = await reviewOf(journal, requireDecision(journal, id));
  show(options, { ...review, patch: await patchOf(journal, review) }, (shown) => [
    renderReview(shown, "whole"),
    shown.patch !== "" && ["", renderPatch(shown.patch)],
    renderWaysOut(shown, spellerFor(options, journal)),
  ]);
  return EXIT.done;
}

export async function decide(words: string[], options: DecideOptions): Promise<ExitCode> {
  const id = words.find((word) => DECISION_ID.test(word));
  const name = words.find((word) => RUN_ID.test(word));
  const said = words.filter((word) => word !== id && word !== name).join(" ");
  const journal = id && !name ? runWaitingOn(placeOf(options), id.toLowerCase()) : runNamed(options, name);
  const follow = async (): Promise<ExitCode> => (await import("../follow.ts")).follow(journal, options);
  if (journal.state.started.worker.kind === "attached") {
    if (!atTerminal(options)) throw needsTerminal(journal);
    return follow();
  }
  if (said && options.decision !== undefined) {
    throw badInput("bad-usage", `Both "${said}" and --decision were given.`, "Give the choice once.");
  }
  const { note, on, answer: answers, accept, keep, reference } = options;
  const { kind, choices, id: open } = requireDecision(journal, id?.toLowerCase());
  const choice = options.decision ?? (said || (answers && (kind === "questions" ? "answer" : "changes")));
  if (choice === undefined) {
    if (atTerminal(options)) return follow();
    const fix = `Add one of: ${choices.map((one) => one.name).join(", ")}.`;
    throw badInput("no-choice", "No choice was given, and there is no default.", fix);
  }
  const reply = { choice, note, on, answers, accept, keep, limits: limitsIn(options) };
  const { decision, ruling } = record(journal, {
    ...reply,
    id: open,
    reference,
    by: decider("command", options.actor),
  });
  if (options.resume || ruling.choice === "decline") {
    const code = await follow();
    return ruling.choice === "decline" ? EXIT.done : code;
  }
  show(options, { ...reportOn(journal), decided: { id: decision.id, choice: ruling.choice } }, () => [
    `Recorded "${ruling.choice}" on ${decision.id} (${decision.title}). Go on with \`${spellerFor(options, journal).about("resume")}\`.`,
  ]);
  return EXIT.done;
}
