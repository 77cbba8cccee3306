import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { currentResult, finalSource } from "../../src/flow/digests.ts";
import { REPAIR_ROUNDS } from "../../src/flow/lifecycle.ts";
import { next } from "../../src/flow/next.ts";
import { progressOf, statusOf } from "../../src/flow/progress.ts";
import { leastJobs } from "../../src/flow/route.ts";
import { seatOf } from "../../src/flow/state.ts";
import { amendment, apply, begin, METHOD, outcomeOf, playOut, UNITS } from "./simulation.ts";

const settings = fc.record({
  profile: fc.constantFrom(...Object.keys(METHOD.profiles)),
  pace: fc.constantFrom("checkpoint", "checkpoint", "stage"),
  existingCode: fc.boolean(),
  deploys: fc.boolean(),
  switches: fc.record({
    reviewCap: fc.constantFrom("none", "advisory", "adversarial"),
    collaborators: fc.boolean(),
    skeleton: fc.boolean(),
  }),
  jobs: fc.constantFrom(7, 320),
  parallel: fc.constantFrom(1, 2, 4),
});

const luck = fc.integer({ min: 1, max: 60 });
const move = fc.oneof(
  { weight: 120, arbitrary: fc.record({ move: fc.constant("step"), luck: fc.constant(0), which: fc.nat(3) }) },
  { weight: 16, arbitrary: fc.record({ move: fc.constant("step"), luck, which: fc.nat(3) }) },
  { weight: 1, arbitrary: fc.record({ move: fc.constant("amend"), luck }) },
  { weight: 8, arbitrary: fc.record({ move: fc.constant("repeat"), luck: fc.nat(900) }) },
);
const moves = fc.array(move, { minLength: 100, maxLength: 700, size: "max" });
const SEEDED = { seed: 20270102, numRuns: 120 };

/** Any due step may come next or go wrong, a person may change course, and any earlier event may arrive again, late. */
function* walk(start, script) {
  const history = [];
  let state = begin(start);
  for (const { move, luck, which = 0 } of script) {
    const steps = next(state);
    if (steps.length === 0) return;
    yield { state, steps, history };
    const isRepeat = move === "repeat" && history.length > 0;
    const fresh = () =>
      move === "amend" ? amendment(state, luck) : outcomeOf(state, steps[which % steps.length], luck);
    const event = isRepeat ? history[luck % history.length].event : fresh();
    if (!isRepeat) history.push({ event, state });
    // The ledger takes a decision only while it is open, so of those only approvals are worth sending twice.
    if (!isRepeat || !event.ruling || ["approve", "operate"].includes(event.ruling.choice)) state = apply(state, event);
  }
}

/** Judged from the history alone, without the digests that the flow itself relies on. */
function wasApproved(history, state, { id, outputs }) {
  const work = (at) =>
    JSON.stringify([
      outputs.map(({ path }) => at.parts[id]?.draft?.documents[path]),
      at.parts[id]?.draft?.code?.source,
    ]);
  return history.some(({ event, state: then }) => event.ruling?.subjects?.[id] && work(then) === work(state));
}

test("no order of events writes source, operates or finishes without approval of exactly what stands", () => {
  const reached = { code: 0, operate: 0, finish: 0 };
  const property = fc.property(settings, moves, (start, script) => {
    for (const { state, steps, history } of walk(start, script)) {
      for (const step of steps) {
        const writes = ["start", "repair", "resume"].includes(step.do) && step.part.writesSource;
        if (!writes && step.do !== "finish" && step.do !== "operate") continue;
        reached[writes ? "code" : step.do]++;
        const { checkpoints } = state.route;
        const earlier = step.part
          ? checkpoints.slice(
              0,
              checkpoints.findIndex(({ parts }) => parts.includes(step.part)),
            )
          : checkpoints;
        const owed = earlier.flatMap(({ kind, parts }) => (kind === "operation" ? [] : parts));
        expect(owed.filter((part) => !wasApproved(history, state, part)).map(({ id }) => id)).toEqual([]);
        expect(owed.flatMap(({ id }) => state.parts[id].findings).filter(({ status }) => status === "open")).toEqual(
          [],
        );
        if (writes) expect(step.part.inputs.filter(({ by }) => !owed.some(({ id }) => id === by))).toEqual([]);
      }
    }
  });
  fc.assert(property, SEEDED);
  expect(Math.min(...Object.values(reached))).toBeGreaterThan(15);
});

test("an operation starts once for each decision, and only on the source that was shown", () => {
  let started = 0;
  const property = fc.property(settings, moves, (start, script) => {
    const { history } = [...walk({ ...start, deploys: true }, script)].at(-1);
    history.forEach(({ event, state }, index) => {
      if (event.type !== "operation.started") return;
      started++;
      const own = history
        .slice(0, index)
        .filter((earlier) => (earlier.event.ruling ?? earlier.event).part === event.part);
      const since = own.slice(own.findLastIndex((earlier) => earlier.event.type === "operation.started") + 1);
      expect(
        since.some(
          (leave) => leave.event.ruling?.choice === "operate" && finalSource(leave.state) === finalSource(state),
        ),
      ).toBe(true);
    });
  });
  fc.assert(property, SEEDED);
  expect(started).toBeGreaterThan(30);
});

test("every state has a way out, and from each a cooperative person completes the run", () => {
  const property = fc.property(settings, moves, (start, script) => {
    const states = [...walk(start, script)].map(({ state }) => state);
    const after = states.length < script.length ? [] : states.slice(-1);
    // A walk stops early only where there is no step, and that must be because the run has ended.
    const { history } = [...walk(start, script)].at(-1);
    if (after.length === 0) expect(apply(history.at(-1).state, history.at(-1).event).ending).toBeDefined();
    for (const state of [...after, states[states.length >> 1]])
      expect(statusOf(playOut(state).state)).toBe("completed");
  });
  fc.assert(property, { ...SEEDED, numRuns: 80 });
});

function concernsAccepted(state) {
  const last = state.route.parts.findLast(({ checks }) => checks.some(({ name }) => name === "tests"));
  const concerns = last ? currentResult(state, last, { name: "tests", reads: "source" }).concerns : [];
  const accepted = Object.values(state.parts).flatMap(({ findings }) =>
    findings.filter(({ status }) => status === "accepted"),
  );
  return concerns.every(({ cause }) => accepted.some(({ raised }) => raised?.cause === cause));
}

test("no job starts past a limit or shares a checkout, repairs are bounded, and ids are never reused", () => {
  const property = fc.property(settings, moves, (start, script) => {
    for (const { state, steps } of walk(start, script)) {
      const out = Object.values(state.parts).flatMap(({ job }) =>
        ["working", "submitted"].includes(job?.phase) ? [seatOf(job)] : [],
      );
      const ids = Object.values(state.parts).flatMap(({ findings }) => findings.map(({ id }) => id));
      const faults = [
        steps.some((step) => step.do === "start" && state.counts.jobs >= state.limits.jobs) && "job limit",
        steps.some(
          (step) => ["start", "repair", "resume"].includes(step.do) && state.tally.ms >= state.limits.seconds * 1000,
        ) && "time limit",
        steps.some((step) => step.do === "repair" && step.job.round >= REPAIR_ROUNDS) && "repairs",
        steps.some((step) => step.do === "start" && out.includes(seatOf(step))) && "checkout",
        steps.some((step) => step.do === "start") && !state.baseline && "baseline",
        steps.some((step) => step.do === "finish") && !concernsAccepted(state) && "concerns",
        new Set(ids).size < ids.length && "ids",
      ];
      if (faults.some(Boolean)) throw new Error(`Broken: ${faults.filter(Boolean)}`);
    }
  });
  fc.assert(property, { ...SEEDED, numRuns: 60 });
});

test.each([
  ["poc", false, 7],
  ["poc", true, 8],
  ["bugfix", true, 6],
])(
  "a smooth %s (existing code: %s) takes %i jobs, two stops and one run of the tests",
  (profile, existingCode, jobs) => {
    const start = begin({ profile, existingCode });
    const { state, steps } = playOut(start);
    expect([state.counts.jobs, leastJobs(start.route)]).toEqual([jobs, jobs]);
    expect(steps.filter((step) => step.do === "ask").map(({ decision }) => decision.kind)).toEqual(["plan", "result"]);
    expect(steps.filter((step) => step.checks?.[0].name === "tests")).toHaveLength(1);
    expect(progressOf(state).stages.filter(({ status }) => !["completed", "skipped"].includes(status))).toEqual([]);
  },
);

test.each([
  [1, 5],
  [3, 7],
  [40, 7],
])("a feature of %i units stops %i times", (count, stops) => {
  UNITS.count = count;
  onTestFinished(() => {
    UNITS.count = 3;
  });
  const { steps } = playOut(begin({ profile: "feature" }));
  expect(steps.filter((step) => step.decision?.checkpoint)).toHaveLength(stops);
});
