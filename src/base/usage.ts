/** What a model was seen to use. A figure that was not observed is null, never zero. */
export interface Usage {
  tokens: number | null;
  costUsd: number | null;
}

export const UNKNOWN_USAGE: Usage = { tokens: null, costUsd: null };
