import { badInput } from "../base/pawl-error.ts";
import type { CheckStatus } from "../checks/result.ts";
import { currentResult, finalSource, sourceAt } from "../flow/digests.ts";
import type { Severity, Stamped } from "../flow/events.ts";
import { progressOf } from "../flow/progress.ts";
import type { Decider } from "../flow/ruling.ts";
import { type RunState, stateOf } from "../flow/state.ts";
import { type UsageReport, usageIn } from "../flow/tally.ts";
import type { Journal } from "../runs/journal.ts";
import { storeOf } from "../runs/store.ts";
import type { Change } from "../workspace/store.ts";
import { scrubberFor } from "./scrub.ts";

interface CheckAccount {
  name: string;
  /** A part's title, or null for the result's source. */
  of: string | null;
  status: CheckStatus;
  findings: string[];
  commands: {
    command: string;
    directory: string;
    exitCode: number | null;
    passed: number | null;
    failed: number | null;
  }[];
}

/** What a completed run tells others of itself. It holds no output of any command. */
export interface Account {
  run: string;
  task: string;
  profile: string;
  /** The run's own folder of documents. */
  record: string;
  workers: string[];
  /** Whatever makes the proof worth less than it looks. */
  caveats: string[];
  summaries: { title: string; summary: string }[];
  changes: Change[];
  checks: CheckAccount[];
  accepted: { id: string; severity: Severity; where: string; problem: string }[];
  assumptions: { id: string; question: string; assumed: string }[];
  decisions: (Decider & { title: string; choice: string; at: string; reference?: string })[];
  usage: UsageReport;
}

export function resultOf({ state: { ending }, id }: Journal): string {
  if (ending?.status === "completed") return ending.result;
  const fix = ending ? `\`pawl log ${id}\` shows how it ended.` : `Go on with \`pawl resume ${id}\`.`;
  throw badInput("not-completed", `Run ${id} has no approved result to export.`, fix);
}

export async function accountOf(journal: Journal): Promise<Account> {
  resultOf(journal);
  const { state, id: run } = journal;
  const { started, plan, route } = state;
  const events = journal.events();
  const parts = route.parts.map((part) => ({ part, ...stateOf(state, part.id) }));
  const workers = events.flatMap((event) => ("worker" in event ? [event.worker] : []));
  const said = {
    task: started.task,
    workers: [...new Set(workers.flatMap(({ title, reviewer }) => [title, ...(reviewer ? [reviewer] : [])]))],
    summaries: parts.flatMap(({ part: { title, writesSource }, draft }) =>
      writesSource && draft?.summary ? [{ title, summary: draft.summary }] : [],
    ),
    checks: checksOf(state),
    accepted: parts
      .flatMap(({ findings }) => findings.filter(({ status }) => status === "accepted"))
      .map(({ id, severity, where, problem }) => ({ id, severity, where, problem })),
    assumptions: parts
      .flatMap(({ draft }) => draft?.assumptions ?? [])
      .map(({ id, question, default: assumed = "" }) => ({ id, question, assumed })),
    decisions: decisionsIn(events),
  };
  const scrub = scrubberFor(journal);
  const scrubbed: typeof said = JSON.parse(JSON.stringify(said), (_, value) =>
    typeof value === "string" ? scrub(value) : value,
  );
  const caveats = [
    workers.some(({ kind }) => kind === "replay") && "Replayed: the agent's work is a recording. The checks are real.",
    workers.some(({ kind }) => kind === "attached") && "Attached: an agent that Pawl could not confine did this work.",
    workers.some(({ kind, reviewer }) => kind === "attached" && !reviewer) &&
      "Pawl could not show that the reviewer was independent of the author.",
    workers.some(({ confined }) => !confined) && "Unconfined: jobs or checks ran with no sandbox.",
    parts.some(({ part, operation }) => part.operation?.confined === false && operation.attempts > 0) &&
      "Unconfined: an operation ran with no sandbox.",
    started.weakens.length > 0 && "The project's own method does without some of Pawl's checks, reviews or stops.",
    plan.disabled.length > 0 && `These checks were switched off: ${plan.disabled.join(", ")}.`,
    state.skippedUnits.length > 0 && `These units were skipped: ${state.skippedUnits.join(", ")}.`,
    progressOf(state).stages.some(({ deploys, status }) => deploys && status !== "completed") && "Not deployed.",
  ].filter((caveat) => typeof caveat === "string");
  return {
    run,
    profile: plan.profile,
    record: plan.record,
    ...scrubbed,
    caveats,
    changes: await (await storeOf(journal)).changes(started.source, finalSource(state)),
    usage: usageIn(
      state.tally,
      workers.every(({ brokered }) => brokered),
    ),
  };
}

/** A unit's own tests saw other source than the result holds, and so prove nothing of it. */
function checksOf(state: RunState): CheckAccount[] {
  const results = state.route.parts.flatMap((part) =>
    part.checks.flatMap((check) => {
      const result = currentResult(state, part, check);
      const onSource = check.reads === "source";
      if (!result || (onSource && sourceAt(state, part) !== finalSource(state))) return [];
      return [[result, onSource ? null : part.title] as const];
    }),
  );
  return [...new Map(results)].map(([{ name, status, findings, concerns = [], notes = [], commands = [] }, of]) => ({
    name,
    of,
    status,
    findings: [...[...findings, ...concerns].map(({ problem }) => problem), ...notes],
    commands: commands.map(({ command, directory, exitCode, passed, failed }) => ({
      command,
      directory,
      exitCode,
      passed,
      failed,
    })),
  }));
}

function decisionsIn(events: Stamped[]): Account["decisions"] {
  const titles = new Map(
    events.flatMap((event) => (event.type === "decision.asked" ? [[event.decision, event.title]] : [])),
  );
  return events.flatMap((event) => {
    if (event.type !== "decision.made") return [];
    const { decision, ruling, by, at, reference } = event;
    return [{ title: titles.get(decision) ?? decision, choice: ruling.choice, ...by, at, reference }];
  });
}
