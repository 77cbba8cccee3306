import { type Digest, digestOfValue } from "../base/digest.ts";
import type { Problem } from "./events.ts";
import type { Checkpoint, CheckpointKind, Part } from "./plan.ts";
import type { Question, RunState } from "./state.ts";

export type Matter =
  | { kind: CheckpointKind; checkpoint: Checkpoint; subjects: Record<string, Digest> }
  | { kind: "questions"; part: Part; questions: Question[] }
  | { kind: "failure"; part: Part; problem: Problem }
  | { kind: "budget"; spent: "jobs" | "seconds" | "deadline" };

/** Something that only a person may settle. */
export type Decision = Matter & { id: string; title: string };

export type CheckpointDecision = Extract<Decision, { checkpoint: Checkpoint }>;

export interface Choice {
  name: "approve" | "changes" | "decline" | "answer" | "retry" | "extend";
  label: string;
  aliases: string[];
}

const CHANGES: Choice = { name: "changes", label: "Request changes", aliases: ["request-changes", "revise"] };
const DECLINE: Choice = { name: "decline", label: "Decline and end the run", aliases: ["deny"] };
const AT_CHECKPOINT: Choice[] = [{ name: "approve", label: "Approve", aliases: [] }, CHANGES, DECLINE];

export const CHOICES: Record<Decision["kind"], Choice[]> = {
  plan: AT_CHECKPOINT,
  stage: AT_CHECKPOINT,
  result: AT_CHECKPOINT,
  questions: [{ name: "answer", label: "Answer", aliases: [] }, DECLINE],
  failure: [{ name: "retry", label: "Try again", aliases: [] }, CHANGES, DECLINE],
  budget: [{ name: "extend", label: "Extend the limit", aliases: [] }, DECLINE],
};

const SPENT = {
  jobs: "The limit on jobs is spent",
  seconds: "The limit on working time is spent",
  deadline: "The deadline has passed",
};

function titleOf(matter: Matter): string {
  if ("checkpoint" in matter) return matter.checkpoint.title;
  if (matter.kind === "budget") return SPENT[matter.spent];
  return matter.kind === "questions" ? `${matter.part.title} needs an answer` : `${matter.part.title} failed`;
}

/** The id covers the run, the matter and the decisions before it, so it cannot be used twice or elsewhere. */
export function decisionOn(state: RunState, matter: Matter): Decision {
  const digest = digestOfValue([state.started.run, state.counts.decisions, state.counts.jobs, matter]);
  return { ...matter, id: `d-${digest.slice(0, 10)}`, title: titleOf(matter) };
}
