import { checkDocuments } from "../checks/documents.ts";
import type { CheckResult } from "../checks/result.ts";
import { SOURCE_CHECKS } from "../checks/source-checks.ts";
import { checkSubject, ownsId } from "../flow/digests.ts";
import type { Part, PlannedCheck } from "../flow/plan.ts";
import { stateOf } from "../flow/state.ts";
import { definitionOf } from "../method/method.ts";
import { withoutContract } from "../method/posture.ts";
import { backgroundOf } from "./background.ts";
import { withText } from "./documents.ts";
import { SourceJudge, type Verdict } from "./judging/source-judge.ts";
import { unlessStopped } from "./judging/trial.ts";
import type { Rig } from "./rig.ts";

export async function runChecks(rig: Rig, part: Part, checks: PlannedCheck[]): Promise<void> {
  const { journal } = rig;
  const subjects = checks.map((check) => ({ name: check.name, subject: checkSubject(journal.state, part, check) }));
  const began = performance.now();
  const judge = checks[0]?.reads === "source" ? new SourceJudge(rig, part) : undefined;
  const outcomes = judge ? await unlessStopped(rig, judgeSource(judge, checks)) : readDocuments(rig, part, checks);
  if (!outcomes) return;
  const results = subjects.flatMap((named, index) => (outcomes[index] ? [{ ...named, ...outcomes[index] }] : []));
  const ms = Math.round(performance.now() - began);
  journal.record({ type: "checks.finished", part: part.id, results, ms }, judge?.trials.blobs);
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

/** Lists of tests can be long, so they stay in the blobs. */
async function judgeSource(judge: SourceJudge, checks: PlannedCheck[]): Promise<(Verdict | undefined)[]> {
  const verdicts = new Map<string, Verdict | undefined>();
  for (const name of SOURCE_CHECKS.filter((one) => checks.some((check) => check.name === one))) {
    const verdict = await judge[name]();
    verdicts.set(name, verdict && { ...verdict, commands: verdict.commands?.map(({ tests: _, ...rest }) => rest) });
  }
  return checks.map(({ name }) => verdicts.get(name));
}
