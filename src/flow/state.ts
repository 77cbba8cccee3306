import type { Digest } from "../base/digest.ts";
import type {
  Amendment,
  AskedQuestion,
  Baseline,
  Branch,
  Code,
  Contribution,
  Facts,
  JobKind,
  JobStarted,
  Pause,
  Problem,
  Receipt,
  RecordedCheck,
  ReportedFinding,
  Stamped,
  Started,
} from "./events.ts";
import type { Limits } from "./limits.ts";
import type { Plan } from "./plan.ts";
import { type Route, routeOf } from "./route.ts";
import type { Lesson, Note } from "./ruling.ts";
import { NOTHING_USED, type Tally } from "./tally.ts";
import type { Unit } from "./unit.ts";

export interface Job extends Omit<JobStarted, "type" | "job"> {
  id: string;
  /** Repair rounds so far. */
  round: number;
  phase: "working" | "submitted" | "paused" | "refused" | "failed" | "delivered";
  /** `lifted` once a person has dealt with it. */
  pause?: Pause & { lifted?: boolean; from: "working" | "submitted" };
  /** Why it has another turn. Absent in its first. */
  again?: { after: "refusal" | "checks"; problem?: Problem } | { after: "pause"; actions?: string[] };
  /** Another job has had its checkout since, so it cannot go on. */
  evicted?: boolean;
  /** How often the provider has told it to slow down. */
  slowed: number;
  /** The tokens that the broker has counted in the present turn. */
  counted: number;
  /** When the present turn began. */
  since: string;
  problem?: Problem;
  lastWords?: string;
}

export interface Question extends AskedQuestion {
  id: string;
}

export interface Finding extends ReportedFinding {
  id: string;
  status: "open" | "fixed" | "accepted";
  /** The role whose objection it is. No reviewer can close dissent: only a person can. */
  dissenter?: string;
  /** Set where a check raised it. It closes when that check no longer does, and on nobody's word. */
  raised?: { check: string; cause: string };
}

/** The latest accepted work on a part. It counts only while its basis is the part's present one. */
export interface Draft {
  /** How many drafts the part has had, this one included. */
  version: number;
  basis: Digest;
  /** The input documents as they stood, to show a later author how they have changed. */
  inputs: Record<string, Digest>;
  documents: Record<string, Digest>;
  facts: Facts;
  /** With the tree that it was built on. */
  code?: Code & { base: string };
  /** For a part that merges: what went in, and what is still in conflict. */
  merged?: { heads: Digest; of: string[]; conflicts: string[] };
  skipped?: string;
  waivers: Record<string, string>;
  summary: string;
  assumptions: Question[];
  /** The paths whose present text a person wrote. */
  editedByHand: string[];
  /** It comes from an earlier run. */
  adopted?: boolean;
}

export interface Content {
  documents: Record<string, Digest>;
  source?: string;
}

export interface Review {
  version: number;
  subject: Digest;
  summary: string;
  saw: Content;
  /** An author has had its findings to repair. */
  answered: boolean;
}

export interface Operation {
  attempts: number;
  /** The command and source that the last attempt had, or that the next may have. */
  subject?: Digest;
  phase: "due" | "granted" | "started" | "succeeded" | "skipped";
  receipt?: Receipt;
  problem?: Problem;
}

export interface PartState {
  job?: Job;
  draft?: Draft;
  /** Blocking questions that wait for a person. */
  questions: Question[];
  notes: Note[];
  checks: Record<string, RecordedCheck>;
  contributions: (Contribution & { role: string; round: number })[];
  /** How many of them the lead has worked in. */
  heard: number;
  /** The supporting roles that have had their turn at the draft. */
  relayed: string[];
  review?: Review;
  /** Reviews since the part's basis last changed. */
  reviews: number;
  findings: Finding[];
  operation: Operation;
  /** The subject that was last approved, and how many notes the part had then. */
  approved?: { subject: Digest; notes: number };
  /** What stood when a person last ruled on the part. */
  seen?: Content & { notes: number };
  /** How many decisions were about this part alone. */
  rulings: number;
  /** Why the last attempt was given up, for the next author to know. */
  setback?: Problem;
  /** What a person said on retrying a reviewer or a contributor, for that job alone. */
  advice?: string;
  tally: Tally;
}

export interface RunState {
  started: Stamped<Started>;
  plan: Plan;
  /** As last validly listed, those that a person skipped included. */
  units?: Unit[];
  skippedUnits: string[];
  route: Route;
  parts: Record<string, PartState>;
  limits: Limits;
  counts: { jobs: number; stops: number; decisions: number; questions: number; findings: number };
  tally: Tally;
  storedMb: number;
  /** What a person said to each action that policy asks about. It holds for the rest of the run. */
  permits: Record<string, boolean>;
  amendment?: Amendment;
  /** An agent's proposal that came in while another was open. */
  deferred?: Amendment;
  /** Some job or check ran with no sandbox, whatever the run has now. */
  ranUnconfined?: boolean;
  methodAccepted: boolean;
  /** `waived` once a person has chosen to go on although the tests cannot start. */
  baseline?: Baseline & { waived?: boolean };
  lessons: Lesson[];
  /** The decisions that the run has stopped for. */
  asked: string[];
  strayed: string[];
  ending?: { status: "completed"; result: string; branch: Branch } | { status: "cancelled" };
  applied: boolean;
  updatedAt: string;
}

export const BLANK_DRAFT: Draft = {
  version: 0,
  basis: "",
  inputs: {},
  documents: {},
  facts: { entries: {} },
  waivers: {},
  summary: "",
  assumptions: [],
  editedByHand: [],
};

const UNTOUCHED: PartState = {
  questions: [],
  notes: [],
  checks: {},
  contributions: [],
  heard: 0,
  relayed: [],
  reviews: 0,
  findings: [],
  operation: { attempts: 0, phase: "due" },
  rulings: 0,
  tally: NOTHING_USED,
};

export function stateOf(state: RunState, part: string): PartState {
  return state.parts[part] ?? UNTOUCHED;
}

export function withPart(state: RunState, part: string, change: Partial<PartState>): RunState {
  return { ...state, parts: { ...state.parts, [part]: { ...stateOf(state, part), ...change } } };
}

/** Lays the route out again, after a change to the plan or its units. */
export function rerouted(state: Omit<RunState, "route">): RunState {
  const units = state.units?.filter(({ name }) => !state.skippedUnits.includes(name));
  return { ...state, route: routeOf(state.plan, units) };
}

/** Adds to the tallies of the run and of one part. */
export function charged(state: RunState, part: string, add: (tally: Tally) => Tally): RunState {
  return withPart({ ...state, tally: add(state.tally) }, part, { tally: add(stateOf(state, part).tally) });
}

export function jobNamed(state: RunState, id: string): Job | undefined {
  return Object.values(state.parts).find(({ job }) => job?.id === id)?.job;
}

export function openFindings(part: PartState): Finding[] {
  return part.findings.filter((finding) => finding.status === "open");
}

/** Whether an author and a reviewer can settle it between them. */
export function isReviewers({ dissenter, raised }: Finding): boolean {
  return !dissenter && !raised;
}

/** Whether jobs of this kind go to an agent that Pawl does not run. */
export function isAttached({ started: { worker } }: RunState, kind: JobKind): boolean {
  return worker.kind === "attached" && (kind !== "review" || worker.reviewer === undefined);
}

/** The name of a job's checkout. Only authors have one that can be written. */
export function seatOf({ kind, slot }: Pick<Job, "kind" | "slot">): string {
  return slot === 0 ? kind : `${kind}-${slot + 1}`;
}

export function nextJobId(state: RunState): string {
  return `j${state.counts.jobs + 1}`;
}
