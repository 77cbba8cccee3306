import type { Digest } from "../base/digest.ts";
import type { Usage } from "../base/usage.ts";
import type { ShownCommand } from "../checks/concerns.ts";
import type { Judged } from "../checks/result.ts";
import type { Limits } from "./limits.ts";
import type { Plan } from "./plan.ts";
import type { Decider, Note, Ruling } from "./ruling.ts";
import type { Unit } from "./unit.ts";

export type JobKind = "author" | "contribute" | "review";
export type Severity = "critical" | "major" | "minor";

/** Why a job's work was not accepted. */
export interface Problem {
  code: string;
  message: string;
}

/** Why a job was set aside with its work kept. Going on with it is no new job. */
export type Pause =
  /** It goes on as soon as the limits allow. */
  | { why: "stopped" | "limit" }
  | { why: "rate-limit"; until: string }
  /** It goes on when a person says so. */
  | { why: "quota" | "login"; message: string }
  | { why: "permission"; actions: string[]; reason: string };

export interface Spent {
  ms: number;
  usage: Usage;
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

export interface Contribution {
  points: string[];
  objections: { about: "fact" | "judgment"; problem: string }[];
}

export interface RecordedCheck extends Judged {
  name: string;
  /** The digest of exactly what the check saw. */
  subject: Digest;
  /** Stored results, test by test: its `own`, and those on earlier source under the digest of what was run. */
  trials?: Record<string, Digest>;
}

/** How the project stood before any job. */
export interface Baseline {
  /** What Pawl will run, as shown to the person. */
  commands: ShownCommand[];
  /** The stored results of its tests, where it has any. */
  trial?: Digest;
  outcomes: string[];
  /** Why they could not start, and what may cure that. */
  lacks: string[];
}

/** A tree, and the commit that gives it a history to merge by. */
export interface Code {
  source: string;
  commit: string;
}

/** What a source-writing job starts from. */
export interface Footing extends Code {
  /** The code that it is built on, without the part's own. */
  base: string;
  /** Paths in which the merge left a conflict. */
  conflicts: string[];
}

/** What Pawl read out of a part's documents, since the flow sees only their digests. */
export interface Facts {
  /** For each document that defines ids: the digest of each id's text, and under "" that of the rest. */
  entries: Record<string, Record<string, Digest>>;
  units?: Unit[];
}

/** A change of course. Its impact is shown, and a person applies or discards it. */
export interface Amendment {
  origin: "hand edit" | "person" | "agent";
  summary: string;
  edits: { part: string; documents: Record<string, Digest>; facts: Facts }[];
  notes: Note[];
  plan?: Plan;
}

export interface Receipt {
  exitCode: number | null;
  /** Stored files: what it printed, and each output that it had to write. */
  log: Digest;
  outputs: Record<string, Digest>;
}

export type Branch = { made: true; name: string; commit: string } | { made: false; reason: string };

/** Who does the jobs, as shown to people. */
export interface WorkerLabel {
  kind: "acp" | "attached" | "replay";
  title: string;
  /** Set where reviews are given to another engine. */
  reviewer?: string;
  /** Whether a broker counts every request to the provider. */
  brokered?: boolean;
  /** Whether what Pawl runs for the run, tests included, is in the sandbox. */
  confined: boolean;
  /** How many jobs may be out at once. */
  parallel: number;
}

/** Shared documents from an earlier run, and what has changed in the project since they were written. */
export interface Adopted {
  documents: Record<string, Digest>;
  describes: string;
  changed: string[];
  /** Whether they still serve as they are. */
  current: boolean;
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
  /** By part. */
  adopted: Record<string, Adopted>;
  /** What the project's own method does without. A person must accept it before any job. */
  weakens: string[];
}

export interface JobStarted {
  type: "job.started";
  job: string;
  part: string;
  kind: JobKind;
  /** Set where a supporting role has the job. */
  role?: string;
  /** Which of the run's reused checkouts it has. */
  slot: number;
  basis: Digest;
  /** The documents in its checkout. */
  given: Record<string, Digest>;
  /** The tree in its checkout. */
  source: string;
  footing?: Footing;
  /** The user's own files when the job began, kept only where the agent is not confined. */
  workspace?: string;
}

export type RunEvent =
  | Started
  | { type: "run.reconfigured"; setup: Digest; worker: WorkerLabel }
  | { type: "baseline.taken"; baseline: Baseline; ms: number }
  | JobStarted
  | { type: "job.returned"; job: string }
  | ({ type: "job.submitted"; job: string; lastWords: string } & Spent)
  | { type: "job.paused"; job: string; pause: Pause; spent?: Spent }
  | { type: "job.resumed"; job: string }
  | { type: "job.interrupted"; job: string; ms: number }
  | { type: "job.failed"; job: string; problem: Problem; spent?: Spent }
  | { type: "job.refused"; job: string; problem: Problem }
  | { type: "job.asked"; job: string; questions: AskedQuestion[] }
  | { type: "request.admitted"; job: string }
  | { type: "request.counted"; job: string; tokens: number }
  | { type: "action.denied"; job?: string; action: string; reason: string }
  | { type: "storage.measured"; megabytes: number }
  | {
      type: "draft.delivered";
      job: string;
      documents: Record<string, Digest>;
      facts: Facts;
      code?: Code;
      summary: string;
      /** Why the part does not apply. It then has no documents. */
      skipped?: string;
      /** Why an optional document was left out, by its id. */
      waivers: Record<string, string>;
      assumptions: AskedQuestion[];
      amendment?: Amendment;
    }
  | ({ type: "contribution.delivered"; job: string } & Contribution)
  | { type: "review.delivered"; job: string; summary: string; findings: ReportedFinding[]; fixed: string[] }
  | { type: "source.merged"; part: string; heads: Digest; of: string[]; code: Code; conflicts: string[] }
  | { type: "checks.finished"; part: string; results: RecordedCheck[]; ms: number }
  | { type: "operation.started"; part: string; attempt: number }
  | { type: "operation.finished"; part: string; attempt: number; receipt?: Receipt; problem?: Problem }
  | { type: "amendment.proposed"; amendment: Amendment }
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
