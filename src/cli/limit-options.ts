import type { Limits } from "../flow/limits.ts";

export interface LimitOptions {
  maxTurns?: number;
  timeoutS?: number;
  deadline?: string;
  maxProviderRequests?: number;
  maxTokens?: number;
  maxCost?: number;
  maxStorageMb?: number;
}

export function limitsIn(options: LimitOptions): Partial<Limits> {
  const {
    maxTurns: jobs,
    timeoutS: seconds,
    deadline,
    maxProviderRequests: requests,
    maxTokens: tokens,
    maxCost: costUsd,
    maxStorageMb: storageMb,
  } = options;
  return { jobs, seconds, deadline, requests, tokens, costUsd, storageMb };
}
