import type { Decision } from "../flow/decision.ts";
import { finalSource } from "../flow/digests.ts";
import type { Problem } from "../flow/events.ts";
import { type Impact, impactOf } from "../flow/impact.ts";
import type { OperationCommand } from "../flow/plan.ts";
import { findingsAt, lessonsAt, type OfferedLesson } from "../flow/rule.ts";
import { type Finding, type Question, stateOf } from "../flow/state.ts";
import type { Journal } from "./journal.ts";

export interface DecisionSummary {
  id: string;
  run: string;
  kind: Decision["kind"];
  title: string;
  choices: string[];
  /** Where it can be settled. */
  terminalOnly: boolean;
  /** Blocking questions, or at a checkpoint the assumptions, each with the default that was taken. */
  questions: Question[];
  /** Open findings and dissent. */
  findings: Finding[];
  lessons: OfferedLesson[];
  /** The person's own answers, played back. */
  answers: { id: string; question: string; answer: string }[];
  problem?: Problem;
  /** What policy asks about, what the tests lack, or what a project's method does without. */
  items: string[];
  amendment?: { origin: string; summary: string; impact: Impact };
  operation?: { stage: string; command: OperationCommand | null; source: string; attempt: number };
}

export function summarize({ state, id: run }: Journal, decision: Decision): DecisionSummary {
  const { id, kind, title } = decision;
  const choices = decision.choices.map(({ name }) => name);
  const terminalOnly = state.started.worker.kind === "attached";
  const summary = {
    id,
    run,
    kind,
    title,
    choices,
    terminalOnly,
    questions: [],
    findings: [],
    lessons: [],
    answers: [],
    items: [],
  };
  switch (decision.kind) {
    case "budget":
      return summary;
    case "method":
      return { ...summary, items: decision.weakens };
    case "baseline":
      return { ...summary, items: decision.lacks };
    case "questions":
      return { ...summary, questions: decision.questions };
    case "failure":
    case "parked":
      return { ...summary, problem: decision.problem };
    case "permission":
      return { ...summary, problem: decision.problem, items: decision.actions };
    case "amendment": {
      const { origin, summary: what } = decision.amendment;
      return { ...summary, amendment: { origin, summary: what, impact: impactOf(state, decision.amendment) } };
    }
    case "operation": {
      const { part, attempt } = decision;
      const operation = { stage: part.stage, command: part.operation ?? null, source: finalSource(state), attempt };
      return { ...summary, operation, problem: stateOf(state, part.id).operation.problem };
    }
    default: {
      const parts = decision.checkpoint.parts.map((part) => stateOf(state, part.id));
      const answers = (state.plan.playback ? parts : [])
        .flatMap(({ notes }) => notes)
        .flatMap(({ answers, text }) => (answers ? [{ ...answers, answer: text }] : []));
      const questions = parts.flatMap(({ draft }) => draft?.assumptions ?? []);
      return {
        ...summary,
        questions,
        answers,
        findings: findingsAt(state, decision),
        lessons: lessonsAt(state, decision),
      };
    }
  }
}
