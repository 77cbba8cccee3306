import { fromRoot, type Place } from "./reported.ts";

/** Whether each line that can run did, by `file:line`. */
export type LineHits = Map<string, boolean>;

const NOT_SOURCE =
  /^\.\.\/|(?:^|\/)(?:node_modules|\.venv|_*tests?_*|spec)\/|(?:^|\/)(?:test[_-][^/]*|conftest|test)\.\w+$|[._-](?:test|spec)\.\w+$/;

export function readLcov(text: string, place: Place): [string, boolean][] {
  return text.split(/^SF:/m).flatMap((record) => {
    const file = fromRoot(record.slice(0, record.indexOf("\n")).trim(), place);
    const lines = NOT_SOURCE.test(file) ? [] : [...record.matchAll(/^DA:(\d+),(\d+)/gm)];
    return lines.map(([, line, count]): [string, boolean] => [`${file}:${line}`, count !== "0"]);
  });
}

export function readGoProfile(text: string): [string, boolean][] {
  return [...text.matchAll(/^(.+):(\d+)\.\d+,(\d+)\.\d+ \d+ (\d+)$/gm)].flatMap(([, file, from, to, count]) =>
    Array.from({ length: Math.min(Number(to) - Number(from) + 1, 10_000) }, (_, index): [string, boolean] => [
      `${file}:${Number(from) + index}`,
      count !== "0",
    ]),
  );
}

/** A line that ran anywhere has run. */
export function mergedHits(lines: Iterable<[string, boolean]>[]): LineHits {
  const hits: LineHits = new Map();
  for (const some of lines) for (const [line, ran] of some) hits.set(line, ran || hits.get(line) === true);
  return hits;
}

/** Null unless every suite was measured. Rounded down, so that no floor is reached by rounding. */
export function coverageOf(suites: LineHits[]): { lines: number } | null {
  if (suites.length === 0 || suites.some(({ size }) => size === 0)) return null;
  const hits = [...mergedHits(suites).values()];
  return { lines: Math.floor((1000 * hits.filter(Boolean).length) / hits.length) / 10 };
}
