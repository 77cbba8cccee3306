import { counted } from "../../base/text.ts";
import type { Usage } from "../../base/usage.ts";
import type { Limits } from "../../flow/events.ts";

export function duration(seconds: number): string {
  if (seconds < 120) return `${Math.round(seconds)} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${Number((seconds / 3600).toFixed(1))} h`;
}

export function usageText({ tokens, costUsd }: Usage): string {
  if (tokens === null && costUsd === null) return "usage unknown";
  const count =
    tokens === null ? "tokens unknown" : `${tokens < 10_000 ? tokens : `${Math.round(tokens / 1000)}k`} tokens`;
  return `${count}, ${costUsd === null ? "cost unknown" : `$${costUsd.toFixed(costUsd > 0 && costUsd < 0.1 ? 3 : 2)}`}`;
}

export function limitsText({ jobs, seconds, deadline }: Limits): string {
  return `${counted(jobs, "job")}, ${duration(seconds)} of work${deadline ? `, until ${deadline}` : ""}`;
}
