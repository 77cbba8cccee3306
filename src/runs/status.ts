import { join } from "node:path";
import { JOB_DIR } from "../base/layout.ts";
import { UNKNOWN_USAGE, type Usage } from "../base/usage.ts";
import { CHOICES, type Decision } from "../flow/decision.ts";
import { documentsOf } from "../flow/digests.ts";
import type { Branch, JobKind, Limits, Problem, WorkerLabel } from "../flow/events.ts";
import { next } from "../flow/next.ts";
import { type RunStatus, type StageProgress, stagesOf, statusOf } from "../flow/progress.ts";
import { findingsAt } from "../flow/rule.ts";
import { type Finding, type Question, stateOf } from "../flow/state.ts";
import { holderOf } from "../ledger/lease.ts";
import type { Journal } from "./journal.ts";
import { openPath, shownAt } from "./open-folder.ts";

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
  findings: Finding[];
  problem?: Problem;
}

export interface JobSummary {
  id: string;
  kind: JobKind;
  stage: string;
  title: string;
  round: number;
  /** Only an attached agent is told where. */
  directory?: string;
  briefFile?: string;
}

export interface RunReport {
  run: string;
  task: string;
  workspace: string;
  profile: string;
  status: RunStatus;
  waitingFor?: "person" | "agent" | "resume";
  stages: StageProgress[];
  jobs: number;
  stops: number;
  limits: Limits;
  workedSeconds: number;
  usage: Usage;
  worker: WorkerLabel;
  documents: string[];
  job?: JobSummary;
  decision?: DecisionSummary;
  branch?: Branch;
  applied: boolean;
  /** The user's files that changed while an attached agent had a job. */
  strayed: string[];
}

export const BRIEF_FILE = `${JOB_DIR}/brief.md`;

export function reportOn(journal: Journal): RunReport {
  const { state, id, workspace } = journal;
  const { started, counts, ending } = state;
  const [step] = next(state);
  const idle = statusOf(state) === "running" && !holderOf(journal.home.ledger, id);
  const attached = started.worker.kind === "attached";
  const report: RunReport = {
    run: id,
    task: started.task,
    workspace,
    profile: started.plan.profile,
    status: idle ? "waiting" : statusOf(state),
    waitingFor: idle ? "resume" : undefined,
    stages: stagesOf(state),
    jobs: counts.jobs,
    stops: counts.stops,
    limits: state.limits,
    workedSeconds: Math.round(state.workedMs / 1000),
    usage: state.usage ?? UNKNOWN_USAGE,
    worker: started.worker,
    documents: ending ? [] : Object.keys(documentsOf(state)).map((path) => shownAt(journal, path)),
    branch: ending?.status === "completed" ? ending.branch : undefined,
    applied: state.applied,
    strayed: state.strayed,
  };
  if (step?.do === "ask") return { ...report, waitingFor: "person", decision: summarize(journal, step.decision) };
  if (step?.do !== "await") return report;
  const { job, part } = step;
  const summary = { id: job.id, kind: job.kind, stage: part.stage, title: part.title, round: job.round };
  if (!attached) return { ...report, job: summary };
  const directory = openPath(journal, job.kind);
  return { ...report, waitingFor: "agent", job: { ...summary, directory, briefFile: join(directory, BRIEF_FILE) } };
}

export function summarize({ state, id: run }: Journal, decision: Decision): DecisionSummary {
  const { id, kind, title } = decision;
  const choices = CHOICES[kind].map(({ name }) => name);
  const terminalOnly = state.started.worker.kind === "attached";
  const summary = { id, run, kind, title, choices, terminalOnly, questions: [], findings: [] };
  if (decision.kind === "questions") return { ...summary, questions: decision.questions };
  if (decision.kind === "failure") return { ...summary, problem: decision.problem };
  if (decision.kind === "budget") return summary;
  const questions = decision.checkpoint.parts.flatMap((part) => stateOf(state, part.id).draft?.assumptions ?? []);
  return { ...summary, questions, findings: findingsAt(state, decision) };
}
