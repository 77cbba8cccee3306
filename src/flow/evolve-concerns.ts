import { blocks } from "../checks/result.ts";
import type { RecordedCheck } from "./events.ts";
import { findingId } from "./evolve-delivery.ts";
import { type Finding, type RunState, stateOf, withPart } from "./state.ts";

/**
 * Makes a part's findings agree with what a check now says. A merge takes over the open ones of the parts in it, so
 * that a person sees each once, and only if it holds for the result. What a person has accepted is not raised again.
 */
export function withConcerns(state: RunState, id: string, result: RecordedCheck): RunState {
  if (blocks(result)) return state;
  const { name: check, concerns = [] } = result;
  const part = state.route.byId.get(id);
  const closed = (from: RunState, owner: string, stands: (cause: string) => boolean): RunState => {
    const { findings } = stateOf(from, owner);
    const isOver = ({ raised, status }: Finding): boolean =>
      status === "open" && raised?.check === check && !stands(raised.cause);
    if (!findings.some(isOver)) return from;
    return withPart(from, owner, {
      findings: findings.map((one) => (isOver(one) ? { ...one, status: "fixed" } : one)),
    });
  };
  const tidied = (part?.merges ? part.builtOn : []).reduce(
    (so, other) => closed(so, other, () => false),
    closed(state, id, (cause) => concerns.some((concern) => concern.cause === cause)),
  );
  if (concerns.length === 0) return tidied;
  const { findings } = stateOf(tidied, id);
  const known = [
    ...findings.filter(({ status }) => status === "open"),
    ...Object.values(tidied.parts).flatMap((other) => other.findings.filter(({ status }) => status === "accepted")),
  ];
  let count = state.counts.findings;
  const added = concerns
    .filter(({ cause }) => !known.some(({ raised }) => raised?.check === check && raised.cause === cause))
    .map(
      ({ cause, ...rest }): Finding => ({
        ...rest,
        id: findingId("P", ++count),
        status: "open",
        raised: { check, cause },
      }),
    );
  return withPart({ ...tidied, counts: { ...state.counts, findings: count } }, id, {
    findings: [...findings, ...added],
  });
}
