import { lacksOf } from "../../checks/against-baseline.ts";
import type { ShownCommand } from "../../checks/concerns.ts";
import { describeOutcomes } from "../../checks/describe.ts";
import { mayHoldTests } from "../../checks/test-lists.ts";
import type { Baseline } from "../../flow/events.ts";
import { prepareAhead } from "../jobs/start.ts";
import type { Project, Prover } from "../proof/prover.ts";
import type { Rig } from "../rig.ts";
import { Trials, unlessStopped } from "./trial.ts";

/** Puts on record how the project stands before any job. */
export async function takeBaseline(rig: Rig): Promise<void> {
  const began = performance.now();
  const trials = new Trials(rig, 0);
  const take = async (prover: Prover, project: Project): Promise<Baseline> => {
    const commands = await provingCommands(prover, project);
    if (!project.files.some(mayHoldTests)) return { commands, outcomes: [], lacks: [] };
    const result = await prover.prove(project, [], rig.signal, rig.onActivity);
    return { commands, trial: trials.keep(result), outcomes: describeOutcomes(result), lacks: lacksOf(result) };
  };
  const { started, route } = rig.journal.state;
  const first = route.parts.find(({ authored }) => authored);
  const [baseline] = await Promise.all([
    unlessStopped(rig, trials.on(started.source, take)),
    // The first job meets any fault again, and reports it.
    first && prepareAhead(rig, first, { kind: "author", slot: 0, source: started.source }).catch(() => undefined),
  ]);
  if (baseline)
    rig.journal.record({ type: "baseline.taken", baseline, ms: Math.round(performance.now() - began) }, trials.blobs);
}

/** Installs are left out: their commands follow the lockfile, and prove nothing. */
export async function provingCommands(prover: Prover, project: Project): Promise<ShownCommand[]> {
  return (await prover.commandsFor(project)).filter(({ kind }) => kind !== "setup");
}
