import { badInput, type ExitCode } from "../../base/pawl-error.ts";
import { openDecisions } from "../../flow/next.ts";
import { decide, decider } from "../../runs/decide.ts";
import { takeHandEdits } from "../../runs/hand-edits.ts";
import { workspaceAt } from "../../runs/home.ts";
import type { Journal } from "../../runs/journal.ts";
import { setupOf } from "../../runs/setup.ts";
import { runNamed } from "../context.ts";
import { working } from "../declared/options.ts";
import { follow } from "../follow.ts";
import { type LimitOptions, limitsIn } from "../limit-options.ts";
import { atTerminal } from "../output.ts";
import { arranged, requirePersonForPolicy, type WorkOptions } from "../work-options.ts";

export async function resume(name: string | undefined, options: WorkOptions & LimitOptions): Promise<ExitCode> {
  const journal = runNamed(options, name);
  if (journal.state.ending) return follow(journal, options);
  workspaceAt(journal.workspace);
  requirePersonForPolicy(options, journal.state.started.worker.kind === "attached");
  const rearranged = working().some((one) => one.name() !== "approve" && one.attributeName() in options);
  if (rearranged) {
    const [{ rearrange }, { offerAdapters }] = await Promise.all([
      import("../../runs/start.ts"),
      import("../engine-offer.ts"),
    ]);
    await offerAdapters(journal.home, arranged(setupOf(journal), options), options);
    await rearrange(journal, (old) => arranged(old, options));
  }
  settleImplied(journal, options, rearranged);
  return follow(journal, options);
}

/** Resuming a failed or parked job means trying again, and resuming with a higher limit means extending it. */
function settleImplied(journal: Journal, options: WorkOptions & LimitOptions, rearranged: boolean): void {
  takeHandEdits(journal);
  const by = decider(atTerminal(options) ? "terminal" : "command");
  const limits = limitsIn(options);
  if (Object.values(limits).some(Boolean)) {
    const spent = openDecisions(journal.state).find(({ kind }) => kind === "budget");
    if (!spent)
      throw badInput("limit-not-spent", "A limit is extended once it is spent, and none is.", "Resume without it.");
    decide(journal, { id: spent.id, choice: "extend", limits, by });
  }
  const asksInPlace = atTerminal(options) && !rearranged;
  for (const { id, kind } of openDecisions(journal.state)) {
    const retries = kind === "parked" || ((kind === "failure" || kind === "baseline") && !asksInPlace);
    if (retries && openDecisions(journal.state).some((open) => open.id === id))
      decide(journal, { id, choice: "retry", by });
  }
}
