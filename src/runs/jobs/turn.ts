import type { Pause, RunEvent, Spent } from "../../flow/events.ts";
import type { Part } from "../../flow/plan.ts";
import { type Job, type RunState, seatOf, stateOf } from "../../flow/state.ts";
import type { TurnOutcome } from "../../workers/worker.ts";
import type { Rig } from "../rig.ts";
import type { StorageGauge } from "../storage.ts";
import { furnish } from "./furnish.ts";
import { gateFor } from "./gate.ts";
import { TurnMeter } from "./meter.ts";
import { modelFor, prepareAhead } from "./start.ts";

const LONGEST_TIMER_MS = 2 ** 31 - 1;
const WATCH_MS = 250;
/** Past these, what was called a rate limit is in effect a spent subscription. */
const MOST_SLOWDOWNS = 8;
const LONGEST_WAIT_MS = 15 * 60_000;

/** Gives the part's job, which is on record as working, one turn. */
export async function takeTurn(rig: Rig, part: Part, gauge: StorageGauge): Promise<void> {
  const { journal } = rig;
  const { job } = stateOf(journal.state, part.id);
  if (job?.phase !== "working") return;
  try {
    const [told] = await Promise.all([
      rig.inTurn(seatOf(job), () => furnish(rig, part, job)),
      prepareAhead(rig, part, job),
    ]);
    const event = await converse(rig, part, job, told, gauge);
    if (event) journal.record(event);
  } catch (error) {
    journal.record({ type: "job.paused", job: job.id, pause: { why: "stopped" } });
    throw error;
  }
}

async function converse(
  rig: Rig,
  part: Part,
  job: Job,
  told: { brief: string; repair?: string },
  gauge: StorageGauge,
): Promise<RunEvent | undefined> {
  const { journal, setup, onActivity } = rig;
  const [worker, seat] = await Promise.all([rig.worker(job.kind), rig.seat(job)]);
  const stop = new AbortController();
  const setAside = (pause: Pause): void => stop.abort(pause);
  const meter = new TurnMeter(journal, job.id, () => setAside({ why: "limit" }));
  const allowedMs = timeLeft(journal.state);
  let leastMs = 0;
  const clock = setTimeout(() => {
    leastMs = allowedMs;
    setAside({ why: "limit" });
  }, allowedMs);
  const watch = setInterval(async () => {
    if (!journal.state.route.byId.has(part.id)) setAside({ why: "stopped" });
    else if (await gauge.isOver().catch(() => false)) setAside({ why: "limit" });
  }, WATCH_MS);
  const began = performance.now();
  const outcome = await worker.work({
    ...told,
    job: job.id,
    seat,
    model: modelFor(rig, part, job),
    idleMs: setup.idleSeconds * 1000,
    signal: AbortSignal.any([rig.signal, stop.signal]),
    onActivity,
    gate: gateFor(rig, part, job.id, seat.directory, setAside),
    meter,
  });
  clearTimeout(clock);
  clearInterval(watch);
  if (outcome.ended === "handed-over") return undefined;
  const usage = {
    tokens: outcome.usage.tokens ?? meter.stated.tokens,
    costUsd: outcome.usage.costUsd ?? meter.stated.costUsd,
  };
  const spent = { ms: Math.max(leastMs, Math.round(performance.now() - began)), usage };
  if (await gauge.isOver()) return { type: "job.paused", job: job.id, pause: { why: "limit" }, spent };
  const cut: Pause | undefined = stop.signal.reason ?? (rig.signal.aborted ? { why: "stopped" } : undefined);
  if (cut && (outcome.ended === "failed" || cut.why === "permission"))
    return { type: "job.paused", job: job.id, pause: cut, spent };
  return eventFor(job, outcome, spent);
}

function eventFor(
  { id: job, slowed }: Job,
  outcome: Exclude<TurnOutcome, { ended: "handed-over" }>,
  spent: Spent,
): RunEvent {
  if (outcome.ended === "finished")
    return { type: "job.submitted", job, ...spent, lastWords: outcome.lastWords.slice(-500) };
  const { cause, message, retryAfterMs = 2000 * 2 ** slowed } = outcome;
  // Being turned away by the provider is not work, and costs the run no time.
  const paused = (pause: Pause, ms = 0): RunEvent => ({ type: "job.paused", job, pause, spent: { ...spent, ms } });
  if (cause === "budget") return paused({ why: "limit" }, spent.ms);
  if (cause === "login") return paused({ why: cause, message });
  if (cause === "rate-limit" && slowed < MOST_SLOWDOWNS && retryAfterMs <= LONGEST_WAIT_MS) {
    return paused({ why: cause, until: new Date(Date.now() + retryAfterMs).toISOString() });
  }
  if (cause === "rate-limit" || cause === "quota") return paused({ why: "quota", message });
  return { type: "job.failed", job, problem: { code: `agent-${cause}`, message }, spent };
}

function timeLeft({ limits, tally }: RunState): number {
  const untilDeadline = limits.deadline ? Date.parse(limits.deadline) - Date.now() : LONGEST_TIMER_MS;
  return Math.max(1, Math.min(limits.seconds * 1000 - tally.ms, untilDeadline, LONGEST_TIMER_MS));
}
