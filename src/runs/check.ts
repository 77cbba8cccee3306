import { checkDocuments } from "../checks/documents.ts";
import type { CheckResult } from "../checks/result.ts";
import { checkSubject, ownsId, sourceAt } from "../flow/digests.ts";
import type { Part, PlannedCheck } from "../flow/plan.ts";
import { stateOf } from "../flow/state.ts";
import { definitionOf } from "../method/method.ts";
import { withoutContract } from "../method/posture.ts";
import { backgroundOf } from "./background.ts";
import { commandsIn, withText } from "./documents.ts";
import { checkSeat } from "./jobs/start.ts";
import type { Rig } from "./rig.ts";

export async function runChecks(rig: Rig, part: Part, checks: PlannedCheck[]): Promise<void> {
  const { journal } = rig;
  const subjects = checks.map((check) => ({ name: check.name, subject: checkSubject(journal.state, part, check) }));
  const began = performance.now();
  const outcomes = checks[0]?.reads === "source" ? await runTests(rig, part) : readDocuments(rig, part, checks);
  if (outcomes.length === 0) return;
  const results = subjects.flatMap((named, index) => (outcomes[index] ? [{ ...named, ...outcomes[index] }] : []));
  journal.record({ type: "checks.finished", part: part.id, results, ms: Math.round(performance.now() - began) });
}

function readDocuments({ journal, setup }: Rig, part: Part, checks: PlannedCheck[]): CheckResult[] {
  const { produces } = definitionOf(setup.method, part);
  const { editedByHand = [], adopted } = stateOf(journal.state, part.id).draft ?? {};
  const outputs = withText(journal, part.outputs).map((output) => ({
    ...output,
    text: output.stamped ? withoutContract(output.text) : output.text,
    template: produces.find(({ id }) => id === output.id)?.template ?? "",
    lines: adopted || editedByHand.includes(output.path) ? null : output.lines,
  }));
  const owes = (id: string): boolean => !part.unit || ownsId(part.unit, id);
  return checkDocuments(
    checks.map(({ name }) => name),
    outputs,
    withText(journal, part.inputs),
    owes,
    backgroundOf(journal, setup, part),
  );
}

/** Tests that were cut short say nothing about the code, and give no result. */
function runTests(rig: Rig, part: Part): Promise<CheckResult[]> {
  const { state } = rig.journal;
  const [source, commands] = [sourceAt(state, part), commandsIn(rig.journal, part.inputs)];
  const seat = checkSeat(stateOf(state, part.id).job?.slot ?? 0);
  const prove = async (): Promise<CheckResult[]> => {
    const [checkout, prover] = await Promise.all([rig.checkout(seat), rig.prover()]);
    const [project] = await Promise.all([rig.project(checkout, source), checkout.reset(source)]);
    const result = await prover.prove(project, commands, rig.signal, rig.onActivity);
    return rig.signal.aborted ? [] : [result];
  };
  return rig.inTurn(seat, prove).catch((error) => (rig.signal.aborted ? [] : Promise.reject(error)));
}
