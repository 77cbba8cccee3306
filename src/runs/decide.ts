import { userInfo } from "node:os";
import { badInput, PawlError } from "../base/pawl-error.ts";
import type { Decision } from "../flow/decision.ts";
import { openDecisions } from "../flow/next.ts";
import { findingsAt, type Reply, rule } from "../flow/rule.ts";
import type { Decider, Ruling } from "../flow/ruling.ts";
import type { RunState } from "../flow/state.ts";
import { allRuns, type Place, runsAt } from "./find.ts";
import { takeHandEdits } from "./hand-edits.ts";
import { Journal } from "./journal.ts";

const MOST_CHARACTERS = 16_000;

export interface DecisionRequest extends Reply {
  /** The decision that the person saw. Without it, the one that is open. */
  id?: string;
  by: Decider;
  reference?: string;
}

export function decider(channel: Decider["channel"], actor?: string): Decider {
  return { channel, actor: actor ?? process.env.USER ?? userInfo().username };
}

/** The run that waits on a decision. */
export function runWaitingOn(place: Place, id: string): Journal {
  const runs = place.workspace ? runsAt(place) : allRuns(place.home);
  const found = runs.find(({ decisions }) => decisions.includes(id));
  if (!found) throw stale(id);
  return new Journal(place.home, { id: found.run, workspace: found.workspace });
}

/** Records a decision, if it is about exactly what the run now waits on. It starts no work. */
export function decide(journal: Journal, request: DecisionRequest): { decision: Decision; ruling: Ruling } {
  const { id = requireDecision(journal).id, by, reference, choice, note } = request;
  if (
    [reference, note, ...Object.values(request.answers ?? {})].some((text) => (text?.length ?? 0) > MOST_CHARACTERS)
  ) {
    throw badInput("too-long", `A note or answer may have ${MOST_CHARACTERS} characters at most.`, "Shorten it.");
  }
  takeHandEdits(journal);
  recordStop(journal, id);
  let made: { decision: Decision; ruling: Ruling } | undefined;
  journal.home.ledger.durably(() =>
    journal.recordIf((state) => {
      const decision = openDecisions(state).find((open) => open.id === id);
      if (!decision) return undefined;
      made = { decision, ruling: rule(state, decision, request, new Date().toISOString()) };
      if (!mayDecide(state, by, made.ruling)) throw needsTerminal(journal);
      return { type: "decision.made", decision: id, ruling: made.ruling, by, reply: choice, reference };
    }),
  );
  if (!made) throw stale(id);
  return made;
}

/** Puts on record, once, that the run stopped for a decision. */
export function recordStop(journal: Journal, id: string): void {
  if (journal.state.asked.includes(id)) return;
  journal.recordIf((state) => {
    const decision = openDecisions(state).find((open) => open.id === id);
    if (!decision || state.asked.includes(id)) return undefined;
    return { type: "decision.asked", decision: id, kind: decision.kind, title: decision.title };
  });
}

export function requireDecision(journal: Journal, id?: string): Decision {
  const [decision, ...others] = openDecisions(journal.state).filter((open) => id === undefined || open.id === id);
  if (decision && others.length === 0) return decision;
  if (id) throw stale(id);
  if (decision)
    throw badInput(
      "which-decision",
      `Run ${journal.id} waits for ${others.length + 1} decisions.`,
      "Name one by its id. `pawl decisions` lists them.",
    );
  throw badInput(
    "nothing-to-decide",
    `Run ${journal.id} waits for no decision.`,
    "`pawl status` says where it stands.",
  );
}

/** A policy passes the kinds that it was given. It accepts no finding worse than minor, and repeats no operation. */
export function approveByPolicy(journal: Journal, decision: Decision, kinds: string[]): void {
  const passes =
    "checkpoint" in decision
      ? findingsAt(journal.state, decision).every(({ severity }) => severity === "minor")
      : decision.kind === "operation" && decision.attempt === 1 && decision.part.operation;
  if (!passes || !kinds.includes(decision.kind) || !openDecisions(journal.state).some(({ id }) => id === decision.id))
    return;
  decide(journal, {
    id: decision.id,
    choice: "approve",
    accept: ["all"],
    by: decider("policy", `--approve ${decision.kind}`),
  });
}

/** An attached agent can run commands, so a command alone does not show that a person decided. A retry grants nothing. */
function mayDecide(state: RunState, by: Decider, ruling: Ruling): boolean {
  const plainRetry = ruling.choice === "retry" && ruling.notes.length === 0 && !ruling.advice;
  return state.started.worker.kind !== "attached" || by.channel !== "command" || plainRetry;
}

export function needsTerminal({ id }: { id: string }): PawlError {
  const message = "An attached run takes decisions only from a person at a terminal.";
  return badInput("needs-terminal", message, `Ask the person to run \`pawl resume ${id}\` in a terminal of their own.`);
}

function stale(id: string): PawlError {
  const message = `Decision ${id} is not open here: it was already made, belongs to another run, or what it covers has changed.`;
  return new PawlError("stale-decision", message, "`pawl resume` takes in any edits and shows what waits now.");
}
