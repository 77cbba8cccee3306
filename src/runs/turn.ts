import { PawlError } from "../base/pawl-error.ts";
import { sourceAt } from "../flow/digests.ts";
import type { JobKind } from "../flow/events.ts";
import type { Step } from "../flow/next.ts";
import { type Part, partsOf } from "../flow/plan.ts";
import { type Job, nextJobId, type RunState } from "../flow/state.ts";
import { repairNote } from "../method/brief.ts";
import { type Furnishing, furnish } from "./furnish.ts";
import { readDocument } from "./plain-files.ts";
import type { Rig } from "./rig.ts";

const LONGEST_TIMER_MS = 2 ** 31 - 1;

export async function startJob(rig: Rig, { part, kind, basis }: Extract<Step, { do: "start" }>): Promise<void> {
  const { journal } = rig;
  const job = { id: nextJobId(journal.state), kind, round: 0 };
  const [brief] = await Promise.all([furnish(rig, { part, job }), warmEngines(rig, part)]);
  const workspace = rig.isAttached ? (await (await rig.store()).snapshot()).tree : undefined;
  if (rig.signal.aborted) return;
  journal.record({ type: "job.started", job: job.id, part: part.id, kind, basis, workspace });
  await takeTurn(rig, job, brief);
}

export async function repairJob(rig: Rig, part: Part, job: Job): Promise<void> {
  const repair = repairNote(rig.journal.state, part);
  const carried = job.phase === "refused" && job.kind === "author" ? await salvage(rig, part) : undefined;
  const brief = await furnish(rig, { part, job: { ...job, round: job.round + 1 }, repair, carried });
  if (rig.signal.aborted) return;
  rig.journal.record({ type: "job.returned", job: job.id });
  await takeTurn(rig, job, brief, repair);
}

/** What a refused job was allowed to write. Everything else is put back, since an agent has no sure way to undo. */
async function salvage(rig: Rig, part: Part): Promise<Furnishing["carried"]> {
  const checkout = await rig.checkout("author");
  const documents = new Map<string, Buffer>();
  for (const { path } of part.outputs) {
    const content = await unlessFaulty(async () => readDocument(checkout.directory, path));
    if (content) documents.set(path, content);
  }
  const base = sourceAt(rig.journal.state, part);
  const source = part.writesSource ? await unlessFaulty(() => checkout.capture()) : base;
  return { source: source ?? base, documents };
}

/** The fault was the reason for the refusal, and the agent has been told of it. */
function unlessFaulty<Value>(read: () => Promise<Value>): Promise<Value | undefined> {
  return read().catch((error) => (error instanceof PawlError ? undefined : Promise.reject(error)));
}

/** An engine takes a second or two to start, so the reviewer's starts while the author works. */
async function warmEngines(rig: Rig, part: Part): Promise<void> {
  if (rig.setup.worker.kind !== "acp") return;
  const { plan } = rig.journal.state.started;
  const stretch = plan.checkpoints.find(({ parts }) => parts.includes(part))?.parts ?? partsOf(plan);
  const kinds: JobKind[] = stretch.some(({ reviews }) => reviews > 0) ? ["author", "review"] : ["author"];
  const worker = await rig.worker();
  for (const kind of kinds) {
    await (await rig.checkout(kind)).ensure();
    worker.prepare(await rig.seat(kind));
  }
}

async function takeTurn(
  rig: Rig,
  { id: job, kind }: Pick<Job, "id" | "kind">,
  brief: string,
  repair?: string,
): Promise<void> {
  const { journal, setup, onActivity } = rig;
  const [worker, seat] = await Promise.all([rig.worker(), rig.seat(kind)]);
  const allowedMs = timeLeft(journal.state);
  const outOfTime = new AbortController();
  const timer = setTimeout(() => outOfTime.abort(), allowedMs);
  const signal = AbortSignal.any([rig.signal, outOfTime.signal]);
  const began = performance.now();
  const outcome = await worker.work({ job, seat, brief, repair, idleMs: setup.idleSeconds * 1000, signal, onActivity });
  clearTimeout(timer);
  const ms = Math.round(performance.now() - began);
  if (outcome.ended === "handed-over") return;
  const { usage } = outcome;
  if (outcome.ended === "finished") {
    journal.record({ type: "job.submitted", job, ms, usage, lastWords: outcome.lastWords.slice(-500) });
  } else if (outOfTime.signal.aborted) {
    journal.record({ type: "job.interrupted", job, ms: Math.max(ms, allowedMs), why: "time" });
  } else if (rig.signal.aborted) {
    journal.record({ type: "job.interrupted", job, ms, why: "stopped" });
  } else {
    const problem = { code: `agent-${outcome.cause}`, message: outcome.message };
    journal.record({ type: "job.failed", job, problem, spent: { ms, usage } });
  }
}

function timeLeft({ limits, workedMs }: RunState): number {
  const untilDeadline = limits.deadline ? Date.parse(limits.deadline) - Date.now() : LONGEST_TIMER_MS;
  return Math.max(1, Math.min(limits.seconds * 1000 - workedMs, untilDeadline, LONGEST_TIMER_MS));
}
