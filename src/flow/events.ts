import type { Digest } from "../base/digest.ts";
import type { Usage } from "../base/usage.ts";
import type { CheckResult } from "../checks/result.ts";
import type { Plan } from "./plan.ts";

export type JobKind = "author" | "review";
export type Severity = "critical" | "major" | "minor";

export interface Limits {
  jobs: number;
  /** Working time: waiting for a person is free. */
  seconds: number;
  /** The wall-clock instant after which no job starts, as ISO text. */
  deadline?: string;
}

/** Why a job's work was not accepted. */
export interface Problem {
  code: string;
  message: string;
}

export interface AskedQuestion {
  question: string;
  options: string[];
  /** What the author went on with. A question without one stops the run. */
  default?: string;
}

export interface ReportedFinding {
  severity: Severity;
  where: string;
  problem: string;
  fix: string;
}

export interface RecordedCheck extends CheckResult {
  name: string;
  /** The digest of exactly what the check saw. */
  subject: Digest;
}

/** What a person told the author of one part: an answer, or a change to make. */
export interface Note {
  part: string;
  text: string;
  answers?: { id: string; question: string };
}

/** Neither is verified: the record says how a decision arrived, not who made it. */
export interface Decider {
  channel: "terminal" | "command" | "policy";
  actor: string;
}

/** What a decision does. It is spelled out in the event so that a ledger folds the same in every later release. */
export type Ruling =
  | { choice: "approve"; subjects: Record<string, Digest>; documents: Record<string, Digest>; accepted: string[] }
  | { choice: "answer"; notes: Note[] }
  /** `shown` names the parts that the person had before them. */
  | { choice: "changes"; notes: Note[]; shown: string[] }
  | { choice: "retry"; part: string; notes: Note[] }
  | { choice: "extend"; limits: Limits }
  | { choice: "decline" };

export type Branch = { made: true; name: string; commit: string } | { made: false; reason: string };

/** Who does the jobs, as shown to people. */
export interface WorkerLabel {
  kind: "acp" | "attached" | "replay";
  title: string;
  /** Whether what Pawl runs for the run, tests included, is in the sandbox. */
  confined: boolean;
}

export interface Started {
  type: "run.started";
  run: string;
  task: string;
  plan: Plan;
  limits: Limits;
  /** The tree of the starting snapshot. */
  source: string;
  /** The blob with all that the driver needs and the flow does not: the method, the engine, the snapshot. */
  setup: Digest;
  worker: WorkerLabel;
}

export type RunEvent =
  | Started
  | { type: "run.reconfigured"; setup: Digest; worker: WorkerLabel }
  | { type: "job.started"; job: string; part: string; kind: JobKind; basis: Digest; workspace?: string }
  | { type: "job.returned"; job: string }
  | { type: "job.submitted"; job: string; ms: number; usage: Usage; lastWords: string }
  | { type: "job.interrupted"; job: string; ms: number; why: "crash" | "stopped" | "time" | "checkout-gone" }
  | { type: "job.failed"; job: string; problem: Problem; spent?: { ms: number; usage: Usage } }
  | { type: "job.refused"; job: string; problem: Problem }
  | { type: "job.asked"; job: string; questions: AskedQuestion[] }
  | {
      type: "draft.delivered";
      job: string;
      documents: Record<string, Digest>;
      source?: string;
      summary: string;
      /** Why the part does not apply. It then has no documents. */
      skipped?: string;
      assumptions: AskedQuestion[];
    }
  | { type: "review.delivered"; job: string; summary: string; findings: ReportedFinding[]; fixed: string[] }
  | { type: "checks.finished"; part: string; results: RecordedCheck[]; ms: number }
  | { type: "document.edited"; part: string; path: string; digest: Digest }
  | { type: "workspace.strayed"; job: string; paths: string[] }
  | { type: "deadline.passed" }
  | { type: "decision.asked"; decision: string; kind: string; title: string }
  | { type: "decision.made"; decision: string; ruling: Ruling; by: Decider; reply: string; reference?: string }
  | { type: "run.completed"; result: string; branch: Branch }
  | { type: "run.cancelled"; by: Decider }
  | { type: "run.applied"; changed: number };

export type EventOf<Type extends RunEvent["type"]> = Extract<RunEvent, { type: Type }>;

/** An event with the time at which the ledger took it. */
export type Stamped<Event extends RunEvent = RunEvent> = Event & { at: string };
