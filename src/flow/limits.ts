import { badInput } from "../base/pawl-error.ts";

export interface Limits {
  jobs: number;
  /** Working time, summed over jobs and checks. Waiting for a person is free. */
  seconds: number;
  /** Megabytes on disk, in the run's own folder. */
  storageMb: number;
  /** These three hold as far as Pawl can see the provider's traffic, or the engine states its usage. */
  requests: number;
  tokens?: number;
  costUsd?: number;
  /** The wall-clock instant after which no job runs, as ISO text. */
  deadline?: string;
}

/** The part of a run's state that limits are held against. */
interface Account {
  started: { limits: Limits };
  limits: Limits;
  counts: { jobs: number };
  tally: { ms: number; requests: number; tokens: number; costUsd: number };
  storedMb: number;
  updatedAt: string;
}

type Amount = Exclude<keyof Limits, "deadline">;

export const LIMIT_NAMES: Record<Amount, string> = {
  jobs: "jobs",
  seconds: "working time",
  requests: "provider requests",
  tokens: "tokens",
  costUsd: "cost",
  storageMb: "storage",
};

const AMOUNTS = Object.keys(LIMIT_NAMES) as Amount[];

function used({ counts, tally, storedMb }: Account): Record<Amount, number> {
  const { ms, requests, tokens, costUsd } = tally;
  return { jobs: counts.jobs, seconds: Math.floor(ms / 1000), requests, tokens, costUsd, storageMb: storedMb };
}

export function spentLimits(state: Account): (keyof Limits)[] {
  const { limits, updatedAt } = state;
  const soFar = used(state);
  const spent = AMOUNTS.filter((name) => soFar[name] >= (limits[name] ?? Number.POSITIVE_INFINITY));
  return limits.deadline && updatedAt >= limits.deadline ? [...spent, "deadline"] : spent;
}

/** `wanted` holds new totals. A limit that is spent and left out grows by its first allowance. */
export function extended(state: Account, wanted: Partial<Limits>, now: string): Limits {
  const soFar = used(state);
  const spent = spentLimits(state);
  const limits = { ...state.limits, deadline: wanted.deadline ?? state.limits.deadline };
  for (const name of AMOUNTS) {
    const first = state.started.limits[name] ?? state.limits[name] ?? 0;
    const limit = wanted[name] ?? (spent.includes(name) ? soFar[name] + first : undefined);
    if (limit === undefined) continue;
    if (limit <= soFar[name]) {
      const message = `A limit of ${limit} on ${LIMIT_NAMES[name]} is too low: the run has used ${soFar[name]}.`;
      throw badInput(
        "limit-too-low",
        message,
        "Limits are totals for the whole run: give a higher one, or leave it out.",
      );
    }
    limits[name] = limit;
  }
  if (limits.deadline && limits.deadline <= now) {
    throw badInput(
      "limit-too-low",
      `The deadline, ${limits.deadline}, has passed.`,
      "Give a new one, such as --deadline 2h.",
    );
  }
  return limits;
}
