import type { Outline } from "./markdown.ts";

export interface Mention {
  /** In one spelling: `FR-001`, `fr1` and `ＦＲ１` are all `FR1`. */
  id: string;
  line: number;
}

const NUMBER = String.raw`\d{1,4}(?:\.\d{1,4})*`;
const ID = `(N?FR)[-_‐‑–]?(${NUMBER})`;
const RANGE_END = String.raw`(?: ?(?:[–—~〜…]|\.{2,3}) ?(?:\1-?)?| ?- ?\1-?|-)(\d{1,4})`;
const MENTION = new RegExp(`(?<![a-z0-9])${ID}(?:${RANGE_END})?(?![a-z0-9])`, "gi");
const OPENS_LINE = new RegExp(String.raw`^(?:\[[ x]\])?[\s*_\x60[(【]*${ID}(?![a-z0-9])`, "i");
const LONGEST_RANGE = 200;

function canonical(kind: string, number: string): string {
  return kind.toUpperCase() + number.split(".").map(Number).join(".");
}

/** Every requirement id in the text. A range such as FR1–FR3 mentions each id in it. */
export function mentionedIds({ prose }: Outline): Mention[] {
  return prose.flatMap(({ text, line }) =>
    [...text.normalize("NFKC").matchAll(MENTION)].flatMap(([, kind = "", number = "", last]) => {
      const span = Number(last) - Number(number);
      if (!Number.isInteger(span) || span < 1 || span > LONGEST_RANGE) return [{ id: canonical(kind, number), line }];
      return Array.from({ length: span + 1 }, (_, step) => ({ id: canonical(kind, `${Number(number) + step}`), line }));
    }),
  );
}

/** An id is defined where it opens a list item, a heading, a table cell or a line. Elsewhere it is only mentioned. */
export function definedIds({ prose }: Outline): Mention[] {
  const first = new Map<string, Mention>();
  for (const { text, line } of prose) {
    const [, kind, number] = OPENS_LINE.exec(text.normalize("NFKC")) ?? [];
    const id = kind && number && canonical(kind, number);
    if (id && !first.has(id)) first.set(id, { id, line });
  }
  return [...first.values()];
}
