import { setTimeout as sleep } from "node:timers/promises";
import { documentsOf, headsOf, sourceAt } from "../../flow/digests.ts";
import type { Code, Footing, JobKind } from "../../flow/events.ts";
import type { Step } from "../../flow/lifecycle.ts";
import { next } from "../../flow/next.ts";
import type { Part } from "../../flow/plan.ts";
import { isAttached, type Job, nextJobId, type RunState, seatOf, stateOf } from "../../flow/state.ts";
import { roleOf } from "../../method/brief.ts";
import { mergeHeads } from "../../workspace/history.ts";
import type { Rig } from "../rig.ts";
import { workerFor } from "../setup.ts";

/** The step of this kind that the part is due now. While one was being prepared, a neighbour may have changed that. */
export function stillDue<Kind extends Step["do"]>(
  state: RunState,
  kind: Kind,
  part: Part,
): (Step & { do: Kind }) | undefined {
  return next(state).find(
    (step): step is Step & { do: Kind } => step.do === kind && "part" in step && step.part.id === part.id,
  );
}

/** Puts a job on record. Its turn follows. */
export async function startJob(
  rig: Rig,
  { part, kind, role, basis }: Extract<Step, { do: "start" }>,
): Promise<boolean> {
  const { journal, setup } = rig;
  const footing = kind === "author" && part.writesSource ? await footingOf(rig, part) : undefined;
  const workspace = isAttached(journal.state, kind)
    ? (await (await rig.store()).snapshot(rig.confines.withhold)).tree
    : undefined;
  return journal.recordIf((state) => {
    const due = stillDue(state, "start", part);
    if (rig.signal.aborted || due?.basis !== basis || due.kind !== kind) return undefined;
    const given = { ...setup.rules, ...documentsOf(state, [...part.inputs, ...part.outputs]) };
    const source = footing?.source ?? sourceAt(state, part);
    return {
      type: "job.started",
      job: nextJobId(state),
      part: part.id,
      kind,
      role,
      slot: due.slot,
      basis,
      given,
      source,
      footing,
      workspace,
    };
  });
}

/** Puts on record that a job goes on: with a repair, or after a pause. */
export async function continueJob(
  rig: Rig,
  how: "repair" | "resume",
  part: Part,
  { id: job, pause }: Job,
): Promise<boolean> {
  if (pause?.why === "rate-limit") {
    rig.onActivity("waiting out the provider's rate limit");
    await sleep(Math.max(0, Date.parse(pause.until) - Date.now()), undefined, { signal: rig.signal }).catch(
      () => undefined,
    );
  }
  const event = { type: how === "repair" ? "job.returned" : "job.resumed", job } as const;
  return rig.journal.recordIf((state) => (!rig.signal.aborted && stillDue(state, how, part) ? event : undefined));
}

function codeOf(state: RunState, parts: string[]): Code[] {
  return parts.flatMap((id) => stateOf(state, id).draft?.code ?? []);
}

/** The code that the part is built on, as it now stands, with the part's own earlier work merged in. */
async function footingOf(rig: Rig, part: Part): Promise<Footing> {
  const { state } = rig.journal;
  const { code: own, merged } = stateOf(state, part.id).draft ?? {};
  if (own && merged) return { ...own, conflicts: merged.conflicts };
  const store = await rig.store();
  const base = await mergeHeads(store, state.started.source, codeOf(state, part.builtOn));
  if (own?.base === base.source) return { ...own, conflicts: [] };
  const both = own ? await mergeHeads(store, state.started.source, [base, own]) : base;
  return { ...both, base: base.source, conflicts: [...new Set([...base.conflicts, ...both.conflicts])] };
}

/** The last merge goes in too, with whatever was mended in it, unless it holds a unit that has since been dropped. */
export async function mergeParts(rig: Rig, part: Part): Promise<void> {
  const { state } = rig.journal;
  const { merged: last } = stateOf(state, part.id).draft ?? {};
  const reusable = last?.conflicts.length === 0 && last.of.every((id) => part.builtOn.includes(id));
  const heads = codeOf(state, [...(reusable ? [part.id] : []), ...part.builtOn]);
  const { conflicts, ...code } = await mergeHeads(await rig.store(), state.started.source, heads);
  const of = part.builtOn.filter((id) => stateOf(state, id).draft?.code);
  rig.journal.record({ type: "source.merged", part: part.id, heads: headsOf(state, part), of, code, conflicts });
}

/** An engine takes a second or two to start, so what the next jobs and checks will need gets ready during this one. */
export async function prepareAhead(
  rig: Rig,
  part: Part,
  job: Pick<Job, "kind" | "role" | "slot" | "source">,
): Promise<void> {
  const { state } = rig.journal;
  if (workerFor(rig.setup, job.kind).kind !== "acp") return;
  const stretch = state.route.checkpoints.find(({ parts }) => parts.includes(part))?.parts ?? [];
  const kinds: JobKind[] =
    job.kind === "author" && stretch.some(({ reviews }) => reviews > 0) ? ["author", "review"] : [job.kind];
  for (const kind of kinds) {
    const place = { kind, slot: job.slot };
    (await rig.worker(kind)).prepare(await rig.seat(place), modelFor(rig, part, kind === job.kind ? job : { kind }));
    rig.fillAhead(seatOf(place), job.source);
  }
  if (part.checks.some(({ reads }) => reads === "source")) rig.fillAhead(checkSeat(job.slot), job.source);
}

export function modelFor({ setup }: Rig, part: Part, job: Pick<Job, "kind" | "role">): string | undefined {
  return setup.models[roleOf(setup.method, part, job)] ?? (job.kind === "review" ? setup.models.reviewer : undefined);
}

export function checkSeat(slot: number): string {
  return `check-${slot + 1}`;
}
