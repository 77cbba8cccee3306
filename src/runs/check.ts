import { declaredCommands } from "../checks/declared-commands.ts";
import { checkDocuments } from "../checks/documents.ts";
import type { CheckResult } from "../checks/result.ts";
import { checkSubject, documentsOf, sourceAt } from "../flow/digests.ts";
import type { Artifact, Part, PlannedCheck } from "../flow/plan.ts";
import { stateOf } from "../flow/state.ts";
import { definitionOf } from "../method/method.ts";
import type { Journal } from "./journal.ts";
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

/** The commands that these documents, as they now stand, say will prove the code. */
export function commandsIn(journal: Journal, artifacts: Artifact[]): string[] {
  return withText(
    journal,
    artifacts.filter(({ commands }) => commands),
  ).flatMap(({ text }) => declaredCommands(text));
}

function readDocuments({ journal, setup }: Rig, part: Part, checks: PlannedCheck[]): CheckResult[] {
  const { produces } = definitionOf(setup.method, part);
  const byHand = stateOf(journal.state, part.id).draft?.editedByHand ?? [];
  const outputs = withText(journal, part.outputs).map((output) => ({
    ...output,
    template: produces.find(({ id }) => id === output.id)?.template ?? "",
    lines: byHand.includes(output.path) ? null : output.lines,
  }));
  return checkDocuments(
    checks.map(({ name }) => name),
    outputs,
    withText(journal, part.inputs),
  );
}

/** Tests that were cut short say nothing about the code, and give no result. */
async function runTests(rig: Rig, part: Part): Promise<CheckResult[]> {
  const source = sourceAt(rig.journal.state, part);
  const [checkout, prover] = await Promise.all([rig.checkout("check"), rig.prover()]);
  const [project] = await Promise.all([rig.project(checkout, source), checkout.reset(source)]);
  const proof = prover.prove(project, commandsIn(rig.journal, part.inputs), rig.signal, rig.onActivity);
  const results = await Promise.all([proof]).catch((error) => (rig.signal.aborted ? [] : Promise.reject(error)));
  return rig.signal.aborted ? [] : results;
}

function withText(journal: Journal, artifacts: Artifact[]): (Artifact & { text: string })[] {
  const documents = documentsOf(journal.state);
  return artifacts.flatMap((artifact) => {
    const digest = documents[artifact.path];
    return digest ? [{ ...artifact, text: journal.text(digest) }] : [];
  });
}
