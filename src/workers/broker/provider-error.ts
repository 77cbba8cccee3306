import type { TurnFailure } from "../worker.ts";

export type ProviderCause = Extract<TurnFailure, "login" | "quota" | "rate-limit" | "engine-error">;

interface Sign {
  cause: ProviderCause;
  words: RegExp;
  /** The statuses under which the words count. They always do where no status is known. */
  under: number[];
}

const SPENT = [400, 402, 403, 429];
const BUSY = [429, 503];

/** The first match counts. Gemini calls a limit per minute a quota, and OpenAI's rate limits mention billing. */
const SIGNS: Sign[] = [
  { cause: "engine-error", words: /request too large/i, under: [429] },
  { cause: "quota", words: /insufficient_quota|per.?day|daily (quota|limit)/i, under: SPENT },
  { cause: "rate-limit", words: /per.?min|please retry in/i, under: BUSY },
  {
    cause: "quota",
    words:
      /credit balance|(insufficient|out of|no|more) (credit|balance|funds|quota)|(usage|spend(ing)?|monthly|weekly|hard).?(limit|cap)|hit your (\w+ )?limit|exceeded your current quota|quota.?exceeded|billing.?(error|not.?active|disabled)|payment required/i,
    under: SPENT,
  },
  { cause: "rate-limit", words: /rate.?limit|too many requests|overloaded|resource.?exhausted/i, under: BUSY },
  {
    cause: "login",
    words: /api.?key.{0,30}(invalid|not valid|expired|missing|leaked)|(invalid|incorrect|missing).{0,5}api.?key/i,
    under: [400, 403],
  },
  {
    cause: "login",
    words:
      /unauthori[sz]ed|authenticat|not logged in|run \/login|invalid_grant|(refresh|access|oauth) token|token (refresh|expired)/i,
    under: [],
  },
];

const BY_STATUS: Record<number, ProviderCause> = { 401: "login", 402: "quota", 429: "rate-limit", 529: "rate-limit" };
const STATED_STATUS = /(?:^|(?:status|code|error|http)\W{1,4})([45]\d\d)\b/i;
const STATED_WAIT = /(?:(?:retry|try again|resets?)[ -](?:in|after)|retryDelay)\W{1,5}((?:[\d.]+ ?[a-z]* ?){1,4})/i;
const UNIT_MS: Record<string, number> = { ms: 1, mil: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

/** What an error from a provider means, whether it came over HTTP or in an engine's words. */
export function causeOf(text: string, httpStatus?: number): ProviderCause {
  const status = httpStatus ?? Number(STATED_STATUS.exec(text)?.[1] ?? 0);
  const sign = SIGNS.find(({ words, under }) => (!status || under.includes(status)) && words.test(text));
  return sign?.cause ?? BY_STATUS[status] ?? "engine-error";
}

/** The wait that an error asks for in words, such as "try again in 1m30s". */
export function statedWaitMs(text: string): number | undefined {
  const parts = [...(STATED_WAIT.exec(text)?.[1] ?? "").toLowerCase().matchAll(/(\d+(?:\.\d+)?) ?(ms|mil|[smhd])?/g)];
  if (parts.length === 0) return undefined;
  return Math.ceil(parts.reduce((sum, [, amount, unit = "s"]) => sum + Number(amount) * (UNIT_MS[unit] ?? 0), 0));
}

/** What the user can do. The cure for a refused login depends on whose login it is. */
export function cureOf(cause: ProviderCause, logIn: string): string | undefined {
  const cures = {
    login: logIn,
    quota: "The subscription or the account is spent. Wait until it renews, or check its balance with the provider.",
    "rate-limit": "The provider is limiting requests.",
    "engine-error": undefined,
  };
  return cures[cause];
}
