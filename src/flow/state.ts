import type { Digest } from "../base/digest.ts";
import type { Usage } from "../base/usage.ts";
import type {
  AskedQuestion,
  Branch,
  JobKind,
  Limits,
  Note,
  Problem,
  RecordedCheck,
  ReportedFinding,
  Stamped,
  Started,
} from "./events.ts";

export interface Job {
  id: string;
  part: string;
  kind: JobKind;
  /** What the job was given, as of its start. */
  basis: Digest;
  /** Repair rounds so far. */
  round: number;
  phase: "working" | "submitted" | "refused" | "failed" | "delivered";
  /** When the present round began. */
  since: string;
  problem?: Problem;
  lastWords?: string;
  /** The user's own files when the job began, kept only where the agent is not confined. */
  workspace?: string;
}

export interface Question extends AskedQuestion {
  id: string;
}

export interface Finding extends ReportedFinding {
  id: string;
  status: "open" | "fixed" | "accepted";
}

/** The latest accepted work on a part. It counts only while its basis is the part's present one. */
export interface Draft {
  job: string;
  /** How many drafts the part has had, this one included. */
  version: number;
  basis: Digest;
  /** The input documents as they stood, to show a later author how they have changed. */
  inputs: Record<string, Digest>;
  skipped?: string;
  documents: Record<string, Digest>;
  source?: string;
  summary: string;
  assumptions: Question[];
  /** The paths whose present text a person wrote. */
  editedByHand: string[];
}

export type Content = Pick<Draft, "documents" | "source">;

export interface Review {
  job: string;
  version: number;
  subject: Digest;
  summary: string;
  saw: Content;
  /** An author has had its findings to repair. */
  answered: boolean;
}

export interface PartState {
  job?: Job;
  draft?: Draft;
  /** Blocking questions that wait for a person. */
  questions: Question[];
  notes: Note[];
  checks: Record<string, RecordedCheck>;
  review?: Review;
  /** Reviews since the part's basis last changed. */
  reviews: number;
  findings: Finding[];
  /** The subject that was last approved. */
  approved?: Digest;
  /** What stood when a person last ruled on the part, and how many notes it had then. */
  seen?: Content & { notes: number };
  /** Why the last attempt was given up, for the next author to know. */
  setback?: Problem;
}

export interface RunState {
  started: Stamped<Started>;
  parts: Record<string, PartState>;
  limits: Limits;
  counts: { jobs: number; stops: number; decisions: number; questions: number; findings: number };
  workedMs: number;
  /** Null until a turn has ended. */
  usage: Usage | null;
  /** The decision that the run last stopped for. */
  asked?: string;
  strayed: string[];
  ending?: { status: "completed"; result: string; branch: Branch } | { status: "cancelled" };
  applied: boolean;
  updatedAt: string;
}

const UNTOUCHED: PartState = { questions: [], notes: [], checks: {}, reviews: 0, findings: [] };

export function initialState(started: Stamped<Started>): RunState {
  return {
    started,
    parts: {},
    limits: started.limits,
    counts: { jobs: 0, stops: 0, decisions: 0, questions: 0, findings: 0 },
    workedMs: 0,
    usage: null,
    strayed: [],
    applied: false,
    updatedAt: started.at,
  };
}

export function stateOf(state: RunState, part: string): PartState {
  return state.parts[part] ?? UNTOUCHED;
}

export function withPart(state: RunState, part: string, change: Partial<PartState>): RunState {
  return { ...state, parts: { ...state.parts, [part]: { ...stateOf(state, part), ...change } } };
}

export function openFindings(part: PartState): Finding[] {
  return part.findings.filter((finding) => finding.status === "open");
}

export function nextJobId(state: RunState): string {
  return `j${state.counts.jobs + 1}`;
}
