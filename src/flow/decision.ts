import { type Digest, digestOfValue } from "../base/digest.ts";
import type { Amendment, Problem } from "./events.ts";
import { LIMIT_NAMES, type Limits } from "./limits.ts";
import type { CheckpointKind, Part } from "./plan.ts";
import type { Checkpoint } from "./route.ts";
import { type Question, type RunState, stateOf } from "./state.ts";

export type Matter =
  | { kind: CheckpointKind; checkpoint: Checkpoint; subjects: Record<string, Digest> }
  | { kind: "questions"; part: Part; questions: Question[] }
  | { kind: "failure" | "parked"; part: Part; problem: Problem }
  | { kind: "permission"; part: Part; actions: string[]; problem: Problem }
  | { kind: "operation"; part: Part; subject: Digest; attempt: number }
  | { kind: "amendment"; amendment: Amendment }
  | { kind: "method"; weakens: string[] }
  | { kind: "baseline"; lacks: string[] }
  | { kind: "budget"; spent: keyof Limits };

export interface Choice {
  name:
    | "approve"
    | "changes"
    | "decline"
    | "answer"
    | "retry"
    | "proceed"
    | "extend"
    | "allow"
    | "refuse"
    | "skip"
    | "apply"
    | "discard";
  label: string;
  aliases: string[];
}

/** Something that only a person may settle. */
export type Decision = Matter & { id: string; title: string; choices: Choice[] };

export type CheckpointDecision = Extract<Decision, { checkpoint: Checkpoint }>;

const APPROVE: Choice = { name: "approve", label: "Approve", aliases: [] };
const CHANGES: Choice = { name: "changes", label: "Request changes", aliases: ["request-changes", "revise"] };
const SKIP: Choice = { name: "skip", label: "Skip it", aliases: [] };
const DECLINE: Choice = { name: "decline", label: "Decline and end the run", aliases: ["deny", "abort"] };
const AT_CHECKPOINT = [APPROVE, CHANGES, DECLINE];

/** "Deny" ends the run only where it could mean nothing smaller. */
export const CHOICES: Record<Decision["kind"], Choice[]> = {
  plan: AT_CHECKPOINT,
  stage: AT_CHECKPOINT,
  result: AT_CHECKPOINT,
  questions: [{ name: "answer", label: "Answer", aliases: [] }, DECLINE],
  failure: [{ name: "retry", label: "Try again", aliases: [] }, CHANGES, SKIP, DECLINE],
  parked: [{ name: "retry", label: "Go on", aliases: [] }, DECLINE],
  permission: [
    { name: "allow", label: "Allow it for this run", aliases: ["approve"] },
    { name: "refuse", label: "Refuse", aliases: ["deny"] },
  ],
  operation: [
    { ...APPROVE, label: "Approve and run it" },
    CHANGES,
    { ...SKIP, aliases: ["deny"] },
    { ...DECLINE, aliases: ["abort"] },
  ],
  amendment: [
    { name: "apply", label: "Apply", aliases: ["approve"] },
    { name: "discard", label: "Discard", aliases: ["deny"] },
  ],
  method: [APPROVE, DECLINE],
  baseline: [
    { name: "retry", label: "Try again", aliases: [] },
    { name: "proceed", label: "Go on", aliases: ["continue"] },
    DECLINE,
  ],
  budget: [{ name: "extend", label: "Extend the limit", aliases: [] }, DECLINE],
};

const ABOUT_A_PART = {
  questions: "needs an answer",
  failure: "failed",
  parked: "is parked until the provider takes work again",
  permission: "needs permission",
};

function titleOf(matter: Matter): string {
  if ("checkpoint" in matter) return matter.checkpoint.title;
  if (matter.kind === "amendment") return "A change of course";
  if (matter.kind === "method") return "This project loosens the method";
  if (matter.kind === "baseline") return "The project's tests do not run as it stands";
  if (matter.kind === "operation")
    return `${matter.part.title} ${matter.part.operation ? "is ready to run" : "has no command"}`;
  if (matter.kind !== "budget") return `${matter.part.title} ${ABOUT_A_PART[matter.kind]}`;
  return matter.spent === "deadline" ? "The deadline has passed" : `The limit on ${LIMIT_NAMES[matter.spent]} is spent`;
}

/** A unit with all that depend on it, or nothing where that would leave no unit to build. */
export function unitsLostWith(state: RunState, { unit }: Part): string[] {
  const left = state.units?.filter(({ name }) => !state.skippedUnits.includes(name)) ?? [];
  const lost = unit ? [unit.name] : [];
  for (const { name, dependsOn } of left) if (dependsOn.some((other) => lost.includes(other))) lost.push(name);
  return lost.length < left.length ? lost : [];
}

function choicesOn(state: RunState, matter: Matter): Choice[] {
  return CHOICES[matter.kind].filter(({ name }) => {
    if (matter.kind === "failure" && name === "skip") return unitsLostWith(state, matter.part).length > 0;
    return matter.kind !== "operation" || name !== "approve" || matter.part.operation;
  });
}

/**
 * The id covers the run, the matter and the decisions before it, so it cannot be used twice or elsewhere. One about a
 * part counts only that part's, and so stays good while its neighbours go on.
 */
export function decisionOn(state: RunState, matter: Matter): Decision {
  const own = "part" in matter ? stateOf(state, matter.part.id) : undefined;
  const essence = { ...matter, part: "part" in matter ? matter.part.id : null, checkpoint: null };
  const digest = digestOfValue([state.started.run, own ? [own.rulings, own.job?.id] : state.counts.decisions, essence]);
  return { ...matter, id: `d-${digest.slice(0, 10)}`, title: titleOf(matter), choices: choicesOn(state, matter) };
}
