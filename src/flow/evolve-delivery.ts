import type { Amendment, AskedQuestion, EventOf, Facts, ReportedFinding } from "./events.ts";
import { partById } from "./route.ts";
import {
  BLANK_DRAFT,
  type Finding,
  isReviewers,
  type Job,
  type Question,
  type RunState,
  rerouted,
  stateOf,
  withPart,
} from "./state.ts";

const GRAVITY: Record<Finding["severity"], number> = { minor: 1, major: 2, critical: 3 };

/** A question that is put again keeps its id, and no id is used twice. */
export function numbered(state: RunState, asked: AskedQuestion[], earlier: Question[]): [RunState, Question[]] {
  let count = state.counts.questions;
  const questions = asked.map((question) => ({
    ...question,
    id: earlier.find((old) => old.question === question.question)?.id ?? `Q${++count}`,
  }));
  return [{ ...state, counts: { ...state.counts, questions: count } }, questions];
}

export function withUnits(state: RunState, { units }: Facts): RunState {
  return units && JSON.stringify(units) !== JSON.stringify(state.units) ? rerouted({ ...state, units }) : state;
}

export function takeDraft(state: RunState, job: Job, event: EventOf<"draft.delivered">): RunState {
  const { draft: earlier = BLANK_DRAFT, review, reviews, notes, contributions, relayed } = stateOf(state, job.part);
  const { documents, facts, skipped, waivers } = event;
  const [counted, stated] = numbered(state, event.assumptions, earlier.assumptions);
  // A later report speaks of what changed. An assumption stands until a person answers it.
  const kept = earlier.assumptions.filter((old) => !stated.some(({ id }) => id === old.id));
  const drafted = withPart(withProposal(counted, event.amendment), job.part, {
    draft: {
      version: earlier.version + 1,
      basis: job.basis,
      inputs: Object.fromEntries(Object.entries(job.given).filter(([path]) => !(path in documents))),
      documents,
      facts,
      code: event.code && { ...event.code, base: job.footing?.base ?? state.started.source },
      merged: earlier.merged && { ...earlier.merged, conflicts: [] },
      skipped,
      waivers,
      summary: event.summary || earlier.summary,
      assumptions: [...kept, ...stated].filter(({ id }) => !notes.some((note) => note.answers?.id === id)),
      editedByHand: earlier.editedByHand.filter((path) => documents[path] === earlier.documents[path]),
    },
    // A repair round goes on from what was delivered.
    job: {
      ...job,
      ...(event.code && {
        source: event.code.source,
        footing: job.footing && { ...job.footing, ...event.code, conflicts: [] },
      }),
      phase: "delivered",
      given: { ...job.given, ...documents },
    },
    heard: contributions.length,
    relayed: job.role ? [...new Set([...relayed, job.role])] : relayed,
    review: review && { ...review, answered: true },
    reviews: earlier.basis === job.basis ? reviews : 0,
    setback: undefined,
  });
  return withUnits(drafted, facts);
}

/** An agent's proposal waits its turn, and gives way to another plan, since it was drawn up against the old one. */
function withProposal(state: RunState, proposal: Amendment | undefined): RunState {
  if (!proposal || state.amendment?.plan) return state;
  return state.amendment ? { ...state, deferred: proposal } : { ...state, amendment: proposal };
}

/** In a mob, a matter of judgment goes to the person at once, and one of fact if a second round has not settled it. */
export function takeContribution(
  state: RunState,
  job: Job,
  { points, objections }: EventOf<"contribution.delivered">,
): RunState {
  const { contributions } = stateOf(state, job.part);
  const role = job.role ?? "";
  const round = contributions.filter((earlier) => earlier.role === role).length + 1;
  const isMob = partById(state.route, job.part).team?.mode === "mob";
  const dissent = objections
    .filter(({ about }) => isMob && (about === "judgment" || round > 1))
    .map(({ problem }) => ({ severity: "major" as const, where: "", problem, fix: "", dissenter: role }));
  const heard = withPart(state, job.part, {
    contributions: [...contributions, { role, round, points, objections }],
    advice: undefined,
  });
  return withFindings(heard, job.part, dissent, []);
}

export function takeReview(state: RunState, job: Job, event: EventOf<"review.delivered">): RunState {
  const { review, reviews } = stateOf(state, job.part);
  const saw = { documents: job.given, source: job.source };
  const reviewed = withPart(state, job.part, {
    review: { version: (review?.version ?? 0) + 1, subject: job.basis, summary: event.summary, saw, answered: false },
    reviews: reviews + 1,
    advice: undefined,
    setback: undefined,
  });
  return withFindings(reviewed, job.part, event.findings, event.fixed);
}

export function findingId(letter: string, count: number): string {
  return `${letter}-${String(count).padStart(2, "0")}`;
}

/** A finding closes only when a reviewer says that it is fixed: leaving it out keeps it open. */
function withFindings(
  state: RunState,
  part: string,
  found: (ReportedFinding & { dissenter?: string })[],
  fixed: string[],
): RunState {
  const kept = stateOf(state, part).findings.map((old): Finding => {
    if (fixed.includes(old.id) && isReviewers(old)) return { ...old, status: "fixed" };
    const worse = found.find(
      ({ problem, severity }) => problem === old.problem && GRAVITY[severity] > GRAVITY[old.severity],
    );
    return worse && old.status !== "fixed" ? { ...old, severity: worse.severity, status: "open" } : old;
  });
  let count = state.counts.findings;
  const added = found
    .filter(({ problem }) => !kept.some((old) => old.status !== "fixed" && old.problem === problem))
    .map(
      (one): Finding => ({
        ...one,
        id: findingId(one.dissenter ? "D" : "R", ++count),
        status: "open",
      }),
    );
  return withPart({ ...state, counts: { ...state.counts, findings: count } }, part, { findings: [...kept, ...added] });
}
