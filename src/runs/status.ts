import { join } from "node:path";
import { JOB_DIR } from "../base/layout.ts";
import type { Branch, JobKind, WorkerLabel } from "../flow/events.ts";
import { evolve, initialState } from "../flow/evolve.ts";
import type { Limits } from "../flow/limits.ts";
import { next, openDecisions } from "../flow/next.ts";
import { progressOf, type RunStatus, type StageProgress, statusOf, type UnitProgress } from "../flow/progress.ts";
import { isAttached, seatOf } from "../flow/state.ts";
import { NOTHING_USED, sum, type Tally, type UsageReport, usageIn } from "../flow/tally.ts";
import { holderOf } from "../ledger/lease.ts";
import { type DecisionSummary, summarize } from "./decision-summary.ts";
import type { Journal } from "./journal.ts";
import { openPath, shownDocuments } from "./open-folder.ts";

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
  units: UnitProgress[];
  jobs: number;
  stops: number;
  limits: Limits;
  usage: UsageReport;
  worker: WorkerLabel;
  /** The folder with the copies of the documents, and the copies. */
  folder?: string;
  documents: string[];
  /** The first of `working`, and the first of `decisions`. */
  job?: JobSummary;
  decision?: DecisionSummary;
  working: JobSummary[];
  decisions: DecisionSummary[];
  branch?: Branch;
  /** Absent where the plan has no deployment. */
  deployed?: boolean;
  applied: boolean;
  /** The user's files that changed while an attached agent had a job. */
  strayed: string[];
}

export const BRIEF_FILE = `${JOB_DIR}/brief.md`;

export function reportOn(journal: Journal): RunReport {
  const { state, id, workspace } = journal;
  const { started, counts, ending } = state;
  const status = statusOf(state);
  const idle = status === "running" && !holderOf(journal.home.ledger, id);
  const { stages, units } = progressOf(state);
  const decisions = openDecisions(state).map((decision) => summarize(journal, decision));
  const working = jobsOut(journal);
  const documents = ending ? [] : shownDocuments(journal).map(({ copy }) => `${workspace}/${copy}`);
  const waitsFor = working.some(({ directory }) => directory) ? "agent" : "person";
  const deployment = stages.find(({ deploys }) => deploys);
  return {
    run: id,
    task: started.task,
    workspace,
    profile: state.plan.profile,
    status: idle ? "waiting" : status,
    waitingFor: idle ? "resume" : ending || status === "running" ? undefined : waitsFor,
    stages,
    units,
    jobs: counts.jobs,
    stops: counts.stops,
    limits: state.limits,
    usage: usageIn(state.tally, started.worker.brokered),
    worker: started.worker,
    folder: documents.length > 0 ? openPath(journal) : undefined,
    documents,
    job: working[0],
    decision: decisions[0],
    working,
    decisions,
    branch: ending?.status === "completed" ? ending.branch : undefined,
    deployed: deployment && deployment.status === "completed",
    applied: state.applied,
    strayed: state.strayed,
  };
}

function jobsOut(journal: Journal): JobSummary[] {
  return next(journal.state).flatMap((step) => {
    if (step.do !== "await") return [];
    const { job, part } = step;
    const directory = isAttached(journal.state, job.kind) ? openPath(journal, seatOf(job)) : undefined;
    return {
      id: job.id,
      kind: job.kind,
      stage: part.stage,
      title: part.title,
      round: job.round,
      directory,
      briefFile: directory && join(directory, BRIEF_FILE),
    };
  });
}

export function usageByJob(journal: Journal): (UsageReport & { job: string; title: string; kind: JobKind })[] {
  const jobs = new Map<string, { title: string; kind: JobKind; tally: Tally }>();
  let state = initialState(journal.state.started);
  for (const event of journal.events()) {
    const before = state;
    state = evolve(before, event);
    if (event.type === "job.started")
      jobs.set(event.job, {
        title: state.route.byId.get(event.part)?.title ?? event.part,
        kind: event.kind,
        tally: NOTHING_USED,
      });
    const job = "job" in event && event.job ? jobs.get(event.job) : undefined;
    if (job) job.tally = sum(job.tally, sum(state.tally, before.tally, -1));
  }
  return [...jobs].map(([job, { tally, ...rest }]) => ({
    job,
    ...rest,
    ...usageIn(tally, state.started.worker.brokered),
  }));
}
