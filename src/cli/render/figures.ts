import { counted } from "../../base/text.ts";
import type { Limits } from "../../flow/limits.ts";
import type { UsageReport } from "../../flow/tally.ts";

export function duration(seconds: number): string {
  if (seconds < 120) return `${Math.round(seconds)} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${Number((seconds / 3600).toFixed(1))} h`;
}

function tokensText(tokens: number): string {
  return `${tokens < 10_000 ? tokens : `${Math.round(tokens / 1000)}k`} tokens`;
}

function dollars(amount: number): string {
  return `$${amount.toFixed(amount > 0 && amount < 0.1 ? 3 : 2)}`;
}

export function usageText({ tokens, costUsd, atLeast, requests }: UsageReport): string {
  const figure = (total: number | null, seen: number, text: (amount: number) => string): string | undefined =>
    total !== null ? text(total) : seen > 0 ? `at least ${text(seen)}` : undefined;
  const [used, cost] = [figure(tokens, atLeast.tokens, tokensText), figure(costUsd, atLeast.costUsd, dollars)];
  const rest = used || cost ? [used ?? "tokens unknown", cost ?? "cost unknown"] : ["usage unknown"];
  return [...(requests === null ? [] : [counted(requests, "request")]), ...rest].join(", ");
}

/** A limit that Pawl cannot see the use of is never shown as if it held. */
export function limitsText(
  { jobs, seconds, deadline, requests, tokens, costUsd, storageMb }: Limits,
  unmetered: string[] = [],
): string {
  const seen = (limit: string, text: string | false): string | false =>
    text && (unmetered.includes(limit) ? `${text} (not enforced: Pawl cannot see them)` : text);
  return [
    counted(jobs, "job"),
    `${duration(seconds)} of work`,
    deadline && `until ${deadline}`,
    storageMb >= 10_000 ? `${Math.round(storageMb / 1000)} GB` : `${storageMb} MB`,
    seen("tokens", tokens !== undefined && tokensText(tokens)),
    seen("costUsd", costUsd !== undefined && dollars(costUsd)),
    seen("requests", counted(requests, "request")),
  ]
    .filter(Boolean)
    .join(", ");
}
