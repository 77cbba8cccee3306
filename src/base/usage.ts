/** What a model was seen to use. A figure that was not observed is null, never zero. */
export interface Usage {
  tokens: number | null;
  costUsd: number | null;
}

export const UNKNOWN_USAGE: Usage = { tokens: null, costUsd: null };

/** A total is known only while every share of it is. */
export function addUsage(first: Usage, second: Usage): Usage {
  const sum = (a: number | null, b: number | null): number | null => (a === null || b === null ? null : a + b);
  return { tokens: sum(first.tokens, second.tokens), costUsd: sum(first.costUsd, second.costUsd) };
}
