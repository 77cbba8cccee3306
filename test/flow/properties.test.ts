import fc from "fast-check";
import { expect, test } from "vitest";
import { next, REPAIR_ROUNDS } from "../../src/flow/next.ts";
import { leastJobs, partsOf } from "../../src/flow/plan.ts";
import { stagesOf, statusOf } from "../../src/flow/progress.ts";
import { apply, begin, handEdit, METHOD, outcomeOf, playOut } from "./simulation.ts";

const settings = fc.record({
  profile: fc.constantFrom(...Object.keys(METHOD.profiles)),
  pace: fc.constantFrom("checkpoint", "stage"),
  existingCode: fc.boolean(),
  reviewCap: fc.constantFrom("none", "advisory", "adversarial"),
  jobs: fc.constantFrom(3, 32),
});

const luck = fc.integer({ min: 1, max: 60 });
const move = fc.oneof(
  { weight: 30, arbitrary: fc.constant({ move: "step", luck: 0 }) },
  { weight: 8, arbitrary: fc.record({ move: fc.constant("step"), luck }) },
  { weight: 1, arbitrary: fc.record({ move: fc.constant("edit"), luck }) },
  { weight: 3, arbitrary: fc.record({ move: fc.constant("repeat"), luck: fc.nat(500) }) },
);
const moves = fc.array(move, { minLength: 20, maxLength: 200, size: "max" });
const SEEDED = { seed: 20270102, numRuns: 250 };

/** Any step may go wrong, a person may edit at any time, and any earlier event may arrive again, late. */
function* walk(start, script) {
  const history = [];
  let state = begin(start);
  for (const { move, luck } of script) {
    const [step] = next(state);
    if (!step) return;
    yield { state, step, history };
    const event =
      move === "edit"
        ? handEdit(state, luck)
        : move === "repeat" && history.length > 0
          ? history[luck % history.length].event
          : outcomeOf(state, step, luck);
    history.push({ event, state });
    state = apply(state, event);
  }
}

/** Judged from the history alone, without the digests that the flow itself relies on. */
function wasApproved(history, state, part) {
  const work = (at) => JSON.stringify([at.parts[part.id]?.draft?.documents, at.parts[part.id]?.draft?.source]);
  const firsts = history.filter(({ event }, index) => history.findIndex((other) => other.event === event) === index);
  return firsts.some(({ event, state: then }) => event.ruling?.subjects?.[part.id] && work(then) === work(state));
}

test("no order of events writes source or finishes without approval of exactly what stands", () => {
  const reached = { code: 0, finish: 0 };
  const property = fc.property(settings, moves, (start, script) => {
    for (const { state, step, history } of walk(start, script)) {
      const parts = partsOf(state.started.plan);
      const writes = ["start", "repair"].includes(step.do) && step.part.writesSource;
      if (!writes && step.do !== "finish") continue;
      reached[writes ? "code" : "finish"]++;
      for (const part of writes ? parts.slice(0, parts.indexOf(step.part)) : parts) {
        expect(wasApproved(history, state, part), part.id).toBe(true);
        expect(state.parts[part.id].findings.filter(({ status }) => status === "open")).toEqual([]);
      }
      if (writes) continue;
      const { source } = state.parts[parts.findLast((part) => part.writesSource).id].draft;
      const proofs = history.filter(({ event }) =>
        event.results?.some(({ name, status }) => name === "tests" && status === "pass"),
      );
      expect(
        proofs.some(({ state: then }) => Object.values(then.parts).some(({ draft }) => draft?.source === source)),
      ).toBe(true);
    }
  });
  fc.assert(property, SEEDED);
  expect(Math.min(reached.code, reached.finish)).toBeGreaterThan(30);
});

test("every state has a way out, and from each a cooperative person completes the run", () => {
  const property = fc.property(settings, moves, (start, script) => {
    const states = [...walk(start, script)].map(({ state }) => state);
    for (const state of states) expect(next(state)).not.toEqual([]);
    for (const state of [states.at(-1), states[states.length >> 1]])
      expect(statusOf(playOut(state).state)).toBe("completed");
  });
  fc.assert(property, SEEDED);
});

test("no job starts past a limit, repairs are bounded, and ids are never reused", () => {
  const property = fc.property(settings, moves, (start, script) => {
    for (const { state, step } of walk(start, script)) {
      if (step.do === "start") expect(state.counts.jobs).toBeLessThan(state.limits.jobs);
      if (step.do === "repair") expect(step.job.round).toBeLessThan(REPAIR_ROUNDS);
      if (step.do === "start" || step.do === "repair") expect(state.workedMs).toBeLessThan(state.limits.seconds * 1000);
      const ids = Object.values(state.parts).flatMap(({ findings }) => findings.map(({ id }) => id));
      expect(new Set(ids).size).toBe(ids.length);
    }
  });
  fc.assert(property, { ...SEEDED, numRuns: 100 });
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
    expect([state.counts.jobs, leastJobs(start.started.plan)]).toEqual([jobs, jobs]);
    expect(steps.filter((step) => step.do === "ask").map(({ decision }) => decision.kind)).toEqual(["plan", "result"]);
    expect(steps.filter((step) => step.checks?.[0].name === "tests")).toHaveLength(1);
    expect(stagesOf(state).filter(({ status }) => !["completed", "skipped"].includes(status))).toEqual([]);
  },
);
