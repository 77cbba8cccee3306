import { badInput, EXIT, type ExitCode } from "../../base/pawl-error.ts";
import { CHOICES } from "../../flow/decision.ts";
import { openDecision } from "../../flow/next.ts";
import { decider, needsTerminal, decide as record, requireDecision, runWaitingOn } from "../../runs/decide.ts";
import { allRuns, runsAt } from "../../runs/find.ts";
import { Journal } from "../../runs/journal.ts";
import { reportOn, summarize } from "../../runs/status.ts";
import { type CommonOptions, placeOf, runNamed, spellerFor } from "../context.ts";
import { atTerminal, paint, plain, safe, show } from "../output.ts";
import { renderItems, renderWaysOut } from "../render/decision.ts";
import type { LimitOptions } from "../run-options.ts";

interface DecideOptions extends CommonOptions, LimitOptions {
  decision?: string;
  note?: string;
  on?: string[];
  answer?: Record<string, string>;
  accept?: string[];
  reference?: string;
  actor?: string;
  resume?: boolean;
}

const DECISION_ID = /^d-[0-9a-z]+$/i;
const RUN_ID = /^(?:pawl\/)?\d{6}-|^(?=.*\d)[0-9a-f]{5}$/i;

export function decisions(name: string | undefined, options: CommonOptions & { all?: boolean }): ExitCode {
  const place = placeOf(options);
  const listed = (options.all ? allRuns(place.home) : runsAt(place)).filter(({ decision }) => decision);
  const journals = name
    ? [runNamed(options, name)]
    : listed.map(({ run: id, workspace }) => new Journal(place.home, { id, workspace }));
  const open = journals.flatMap((journal) => {
    const decision = openDecision(journal.state);
    return decision ? [{ summary: summarize(journal, decision), spell: spellerFor(options, journal) }] : [];
  });
  const rows = open.map(({ summary, spell }, index) => {
    const shown = safe(summary);
    const heading = `${paint("bold", shown.title)}  ${shown.run}  ${paint("dim", shown.id)}`;
    return [index > 0 && "", heading, renderItems(shown), renderWaysOut(shown, spell)];
  });
  show(
    options,
    open.map(({ summary }) => summary),
    () => (rows.length > 0 ? rows : ["Nothing waits for a decision."]),
  );
  return EXIT.done;
}

export async function inspectReview(name: string | undefined, options: CommonOptions): Promise<ExitCode> {
  const [{ reviewOf }, { diffRun }, { renderPatch, renderReview }] = await Promise.all([
    import("../../runs/review.ts"),
    import("../../runs/apply.ts"),
    import("../render/review.ts"),
  ]);
  const journal =
    name && DECISION_ID.test(name) ? runWaitingOn(placeOf(options), name.toLowerCase()) : runNamed(options, name);
  const review = await reviewOf(journal, requireDecision(journal));
  const patch = review.changes.length > 0 ? (await diffRun(journal)).patch : "";
  show(options, { ...review, patch }, (shown) => [
    renderReview(shown, "whole"),
    patch !== "" && ["", renderPatch(plain(patch))],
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
  const { note, on, answer: answers, accept, reference, maxTurns: jobs, timeoutS: seconds, deadline } = options;
  const { kind } = id ? (openDecision(journal.state) ?? { kind: undefined }) : requireDecision(journal);
  const choice = options.decision ?? (said || (answers && (kind === "questions" ? "answer" : "changes")));
  if (choice === undefined) {
    if (atTerminal(options)) return follow();
    const fix = `Add one of: ${CHOICES[kind ?? "plan"].map((one) => one.name).join(", ")}.`;
    throw badInput("no-choice", "No choice was given, and there is no default.", fix);
  }
  const reply = { choice, note, on, answers, accept, limits: { jobs, seconds, deadline } };
  const { decision, ruling } = record(journal, {
    ...reply,
    id: id?.toLowerCase(),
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
