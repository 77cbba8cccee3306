import type { Usage } from "../base/usage.ts";
import type { Spent } from "./events.ts";

/** What was seen to be used. Limits are held against it, whether or not all use could be seen. */
export interface Tally {
  ms: number;
  requests: number;
  tokens: number;
  costUsd: number;
  turns: number;
  /** The turns whose tokens, and whose cost, nobody stated. */
  unseen: { tokens: number; costUsd: number };
}

/** A total is null unless every turn's share is known. `atLeast` then gives the shares that are. */
export interface UsageReport extends Usage {
  atLeast: { tokens: number; costUsd: number };
  requests: number | null;
  seconds: number;
}

export const NOTHING_USED: Tally = {
  ms: 0,
  requests: 0,
  tokens: 0,
  costUsd: 0,
  turns: 0,
  unseen: { tokens: 0, costUsd: 0 },
};

/** `counted` is the part of the turn's tokens that went on the tally request by request. */
export function withTurn(tally: Tally, { ms, usage }: Spent, counted: number): Tally {
  return sum(tally, {
    ms,
    requests: 0,
    tokens: Math.max(0, (usage.tokens ?? 0) - counted),
    costUsd: usage.costUsd ?? 0,
    turns: 1,
    unseen: { tokens: Number(usage.tokens === null), costUsd: Number(usage.costUsd === null) },
  });
}

/** `sign` is -1 for a difference. */
export function sum(first: Tally, second: Tally, sign = 1): Tally {
  const both = (of: (tally: Tally) => number): number => of(first) + sign * of(second);
  return {
    ms: both(({ ms }) => ms),
    requests: both(({ requests }) => requests),
    tokens: both(({ tokens }) => tokens),
    costUsd: both(({ costUsd }) => costUsd),
    turns: both(({ turns }) => turns),
    unseen: { tokens: both(({ unseen }) => unseen.tokens), costUsd: both(({ unseen }) => unseen.costUsd) },
  };
}

export function usageIn({ ms, requests, tokens, costUsd, turns, unseen }: Tally, brokered = false): UsageReport {
  const atLeast = { tokens, costUsd: Number(costUsd.toFixed(6)) };
  const total = (of: keyof Usage): number | null => (turns > 0 && unseen[of] === 0 ? atLeast[of] : null);
  return {
    tokens: total("tokens"),
    costUsd: total("costUsd"),
    atLeast,
    requests: brokered ? requests : null,
    seconds: Math.round(ms / 1000),
  };
}
