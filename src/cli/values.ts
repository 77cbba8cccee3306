import { InvalidArgumentError } from "commander";

// Readers of option values.

export function wholeNumber(most: number): (text: string) => number {
  return (text) => {
    const value = /^\d+$/.test(text.trim()) ? Number(text) : 0;
    if (value >= 1 && value <= most) return value;
    throw new InvalidArgumentError(`Give a whole number from 1 to ${most}.`);
  };
}

export function amount(text: string): number {
  const value = Number(/^\$?(\d{1,7}(?:\.\d{1,6})?)$/.exec(text.trim())?.[1]);
  if (value > 0) return value;
  throw new InvalidArgumentError("Give an amount above zero, with a point for decimals, such as 2.50.");
}

/** For an option that may be repeated. */
export function each(text: string, earlier: string[] = []): string[] {
  return [...earlier, text.trim()];
}

export function oneOf<Word extends string>(words: readonly Word[]): (text: string) => Word {
  return (text) => {
    const word = words.find((known) => known === text.trim().toLowerCase());
    if (word) return word;
    throw new InvalidArgumentError(`Give one of: ${words.join(", ")}.`);
  };
}

/** For an option that may be repeated, or hold a list with commas. */
export function list(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(",").map((item) => item.trim())].filter(Boolean);
}

export function approvable(text: string, earlier: string[] = []): string[] {
  const kinds = ["plan", "stage", "result"];
  const named = list(text).map(oneOf([...kinds, "all", "operation"]));
  // An operation acts outside the project, so it has to be named.
  return [...new Set([...earlier, ...named.flatMap((kind) => (kind === "all" ? kinds : [kind]))])];
}

/** `Q1=text`, or the text alone where there is one question. */
export function answer(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, id = "", said = text] = /^\s*(q?-?\d+)\s*=(.*)$/is.exec(text) ?? [];
  return { ...earlier, [id]: said };
}

const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

/** A date without a time, or in a local order of day and month, could mean two things, so neither is taken. */
export function instant(text: string): string {
  const [, amount, unit = ""] = /^(\d{1,5})\s*([smhd])$/i.exec(text.trim()) ?? [];
  const dated = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d/.test(text.trim()) ? Date.parse(text.trim()) : Number.NaN;
  const time = amount ? Date.now() + Number(amount) * (UNIT_MS[unit.toLowerCase()] ?? 0) : dated;
  if (time > Date.now()) return new Date(time).toISOString();
  throw new InvalidArgumentError("Give a time to come, such as 90m, 2h or 2031-05-01T18:00.");
}
