import { badInput, type ExitCode } from "../../base/pawl-error.ts";
import { openDecision } from "../../flow/next.ts";
import { decide, decider } from "../../runs/decide.ts";
import { workspaceAt } from "../../runs/home.ts";
import type { Journal } from "../../runs/journal.ts";
import { handEdits } from "../../runs/open-folder.ts";
import { runNamed } from "../context.ts";
import { follow } from "../follow.ts";
import { atTerminal } from "../output.ts";
import {
  containerIn,
  engineIn,
  isolationIn,
  type LimitOptions,
  limitsIn,
  requirePersonForPolicy,
  type WorkOptions,
} from "../run-options.ts";

export async function resume(name: string | undefined, options: WorkOptions & LimitOptions): Promise<ExitCode> {
  const journal = runNamed(options, name);
  if (journal.state.ending) return follow(journal, options);
  workspaceAt(journal.workspace);
  requirePersonForPolicy(options, journal.state.started.worker.kind === "attached");
  const adjustment = {
    engine: engineIn(options),
    isolation: isolationIn(options),
    container: containerIn(options),
    idleSeconds: options.idleTimeoutS,
  };
  const adjusted = [...Object.values(adjustment.engine), adjustment.isolation, adjustment.idleSeconds].some(Boolean);
  if (adjusted) await (await import("../../runs/start.ts")).adjustRun(journal, adjustment);
  settleImplied(journal, options, adjusted);
  return follow(journal, options);
}

/** Resuming a failed run means trying again, and resuming with a higher limit means extending it. */
function settleImplied(journal: Journal, options: WorkOptions & LimitOptions, adjusted: boolean): void {
  const decision = openDecision(journal.state);
  const by = decider(atTerminal(options) ? "terminal" : "command");
  const limits = limitsIn(options);
  if (Object.values(limits).some(Boolean)) {
    if (decision?.kind !== "budget") {
      throw badInput("limit-not-spent", "A limit is extended once it is spent, and none is.", "Resume without it.");
    }
    decide(journal, { id: decision.id, choice: "extend", limits, by });
  }
  const asksInPlace = atTerminal(options) && !adjusted;
  if (decision?.kind === "failure" && !asksInPlace && handEdits(journal).length === 0) {
    decide(journal, { id: decision.id, choice: "retry", by });
  }
}
