import type { Outline } from "./markdown.ts";

export interface Mention {
  /** In one spelling: `FR-001`, `fr1` and `ＦＲ１` are all `FR1`. */
  id: string;
  line: number;
  /** Read from shorthand, as the 2 in "FR1/2". It may be some other number, so it is never held against anyone. */
  implied?: boolean;
}

interface IdPatterns {
  mention: RegExp;
  opensLine: RegExp;
}

export const NUMBER = String.raw`\d{1,4}(?:\.\d{1,4}){0,7}`;
export const RANGE_SIGN = String.raw`(?:[–—~〜…]|\.{2,3})`;
const LONGEST_RANGE = 200;

function patternsFor(kind: string): IdPatterns {
  const id = `(${kind})[-_‐‑–]?(${NUMBER})`;
  const range = String.raw`(?: ?${RANGE_SIGN} ?(?:\1-?)?| ?- ?\1-?|-)(${NUMBER})`;
  return {
    mention: new RegExp(`(?<![A-Za-z0-9])${id}(?:${range})?((?:/${NUMBER})*)(?![A-Za-z0-9])`, "g"),
    opensLine: new RegExp(String.raw`^(?:\[[ xX]\])?[\s*_\x60[(【]*${id}(?![A-Za-z0-9])`),
  };
}

const REQUIREMENT = "[Nn]?[Ff][Rr]";
const REQUIREMENT_IDS = patternsFor(REQUIREMENT);
/** Also stories, their criteria and rules, and those of one unit, as in NFR-U2-01. */
export const ALL_IDS = patternsFor(String.raw`(?:${REQUIREMENT}|US|AC|BR)(?:-U\d{1,3}(?=-))?`);

export function canonical(kind: string, number: string): string {
  return kind.toUpperCase() + (kind.includes("-") ? "-" : "") + number.split(".").map(Number).join(".");
}

/** The numbers from `first` to `last`, as in 1.2–1.4 or 1.2–4. Ends that share no stem stand alone. */
export function rangeOf(first: string, last: string | undefined): string[] {
  if (last === undefined) return [first];
  const cut = (number: string): [string, number] => [number.replace(/\d+$/, ""), Number(number.split(".").at(-1))];
  const [[stem, from], [lastStem, to]] = [cut(first), cut(last)];
  if (lastStem !== "" && lastStem !== stem) return stem === "" ? [first] : [first, last];
  if (to <= from || to - from > LONGEST_RANGE) return [first];
  return Array.from({ length: to - from + 1 }, (_, step) => `${stem}${from + step}`);
}

/** Every id in the text. A range such as FR1–FR3 mentions each id in it. */
export function mentionedIds({ prose }: Outline, { mention } = REQUIREMENT_IDS): Mention[] {
  return prose.flatMap(({ text, line }) =>
    [...text.normalize("NFKC").matchAll(mention)].flatMap(([, kind = "", first = "", last, others = ""]) => [
      ...rangeOf(first, last).map((number) => ({ id: canonical(kind, number), line })),
      ...(others.match(/[\d.]+/g) ?? []).map((number) => ({ id: canonical(kind, number), line, implied: true })),
    ]),
  );
}

/** An id is defined where it opens a list item, a heading, a table cell or a line. Elsewhere it is only mentioned. */
export function definedIds({ prose }: Outline, { opensLine } = REQUIREMENT_IDS): Mention[] {
  const first = new Map<string, Mention>();
  for (const { text, line } of prose) {
    const [, kind, number] = opensLine.exec(text.normalize("NFKC")) ?? [];
    const id = kind && number && canonical(kind, number);
    if (id && !first.has(id)) first.set(id, { id, line });
  }
  return [...first.values()];
}

/** `FR` for FR1.2, and nothing for a bare number. */
export function kindOf(id: string): string {
  return /^[A-Z]*/.exec(id)?.[0] ?? "";
}

/** FR1 and FR1.2 for FR1.2.3. */
export function parentsOf(id: string): string[] {
  return [...id.matchAll(/\./g)].map(({ index }) => id.slice(0, index));
}

/** FR1 is accounted for by its details, FR1.1 and FR1.2. */
export function leavesOf(ids: string[]): string[] {
  const parents = new Set(ids.flatMap(parentsOf));
  return [...new Set(ids)].filter((id) => !parents.has(id));
}
