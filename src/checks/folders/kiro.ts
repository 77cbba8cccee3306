import { canonical, leavesOf, type Mention, NUMBER, parentsOf, RANGE_SIGN, rangeOf } from "../ids.ts";
import type { Outline } from "../markdown.ts";
import { type Parsed, parsed, type Scene } from "../scene.ts";
import { type FolderResult, reading, type Texts, tasksIn } from "./folder.ts";

export const SPEC_FILE = /^(?:requirements|bugfix|design|tasks)\.md$/i;
export const DEFINES_SPEC = /^(?:requirements|bugfix)\.md$/i;

const NUMBERED_HEADING = /^[\s*]*(?:[\p{L}\p{M}]+[\s#-]*)?(\d{1,4})(?!\.?\d)/u;
const WRITTEN_OUT = /^[*_]*(\d{1,4}\.\d{1,4})[*_.:]*\s/;
const SPAN = `(${NUMBER})(?: ?(?:${RANGE_SIGN}|-) ?(${NUMBER}))?`;
/** A label, a colon, at most one more word, and numbers. */
const REFERENCE = /^([^\d:]{1,40}): *([\p{L}\p{M}]{0,20}) *(\d.*)/u;
/** A whole number after a word, as in "2.1 with 100 runs", and the number of an "FR-1". */
const REMARK = /\p{L} \d+(?!\.?\d)|[A-Za-z]-?[\d.]+/gu;
/** Kiro's own labels. A translated one is known by its emphasis and by what its numbers name. */
const LABEL = /^(?:validates|requirements?)$/i;

/** A criterion is "2.1" written out, or the first item below a heading that has the number 2. */
function criteriaIn({ prose, headings }: Outline): string[] {
  const levels = new Map(headings.map(({ line, level }) => [line, level]));
  const ids: string[] = [];
  let section: { number: string; last: number } | undefined;
  for (const { text: raw, line, heading, item } of prose) {
    const text = raw.normalize("NFKC");
    const written = WRITTEN_OUT.exec(text)?.[1];
    if (written) ids.push(written);
    else if (heading) {
      const [level, number] = [levels.get(line) ?? 1, NUMBERED_HEADING.exec(text)?.[1]];
      if (number && level > 1) section = { number, last: 0 };
      else if (level < 3) section = undefined;
    } else if (section && item?.depth === 0 && item.number !== undefined) {
      section.last = Math.max(item.number, section.last + 1);
      ids.push(`${section.number}.${section.last}`);
    }
  }
  return ids.map((id) => canonical("", id));
}

function referencesIn({ prose }: Outline, criteria: string[]): Mention[] {
  const known = new Set([...criteria, ...criteria.flatMap(parentsOf)]);
  const byLabel = new Map<string, Mention[]>();
  for (const { text: raw, line } of prose) {
    const text = raw.normalize("NFKC").trim();
    const [, label = "", word, list] = REFERENCE.exec(text.replace(/[*_\\]|\([^()]*\)/g, "")) ?? [];
    // "Requirements: Node 20" is a remark.
    const isKiros = LABEL.test(label.trim()) && (!word || /^requirement/i.test(word));
    if (!list || !(isKiros || (!LABEL.test(label.trim()) && /^[*_].*\d[*_]+$/.test(text)))) continue;
    const spans = list.replace(REMARK, "").matchAll(new RegExp(SPAN, "g"));
    const ids = [...spans].flatMap(([, first = "", last]) => {
      const [from, to] = [criteria.indexOf(first), criteria.indexOf(last ?? "")];
      return from >= 0 && to > from ? criteria.slice(from, to + 1) : rangeOf(first, last);
    });
    const mentions = byLabel.get(label.trim()) ?? [];
    byLabel.set(label.trim(), mentions);
    for (const id of ids.map((number) => canonical("", number))) {
      const details = id.includes(".") ? [] : criteria.filter((own) => own.startsWith(`${id}.`));
      mentions.push(...[id, ...details].map((one) => ({ id: one, line })));
    }
  }
  const cites = (mentions: Mention[]): boolean =>
    mentions.filter(({ id }) => known.has(id)).length * 2 >= mentions.length;
  return [...byLabel].flatMap(([label, mentions]) => (LABEL.test(label) || cites(mentions) ? mentions : []));
}

/** Any of a spec's documents may be missing. */
export function checkSpec(texts: Texts): FolderResult {
  const read = [...texts].map(([path, text]): Parsed => {
    const ids = DEFINES_SPEC.test(path) ? "defines" : /^tasks/i.test(path) ? "covers" : undefined;
    const document = parsed({ path, text, ids, template: "", lines: null });
    return ids === "defines" && document.defined.length === 0
      ? { ...document, defined: criteriaIn(document.outline) }
      : document;
  });
  const defining = read.filter(({ ids }) => ids === "defines");
  const defined = defining.flatMap((document) => document.defined);
  const criteria = defined.filter((id) => /^\d/.test(id));
  const documents = read.map((one) =>
    one.ids === "defines" || criteria.length === 0 ? one : { ...one, mentions: referencesIn(one.outline, criteria) },
  );
  // A bugfix's first group describes the defect, which no task has to bring about.
  const owed = defining.flatMap(({ path, defined: own }) =>
    leavesOf(own).filter((id) => !(/^bugfix/i.test(path) && id.startsWith("1."))),
  );
  const scene: Scene = { outputs: [], inputs: [], defined, task: "", owedBy: () => owed, hasSource: () => true };
  const plans = documents.filter(({ ids }) => ids === "covers");
  return {
    readings: [
      reading("required-sections", scene, documents),
      reading("traceability", scene, defining.length > 0 ? documents : []),
      reading("upstream-coverage", scene, owed.length > 0 ? plans : [], defining),
    ],
    tasks: tasksIn(plans),
  };
}
