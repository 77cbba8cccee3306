import { ALL_IDS, definedIds, kindOf, type Mention, mentionedIds } from "./ids.ts";
import { type Outline, outlineOf } from "./markdown.ts";
import type { CheckFinding } from "./result.ts";

// What a document check looks at. A run builds it for one stage, and `pawl check` for a whole folder.

export interface Document {
  path: string;
  text: string;
  ids?: "defines" | "covers";
  lists?: "units" | "map";
}

export interface WrittenDocument extends Document {
  template: string;
  /** For a document whose template is not at hand. */
  leastSections?: number;
  /** The length budget. A person's own text has none. */
  lines: number | null;
}

export type Parsed<Kind = WrittenDocument> = Kind & { outline: Outline; defined: string[]; mentions: Mention[] };

/** `[Q3]` or `[memory:M1]`. */
export interface SourceTag {
  kind: "question" | "memory";
  id: string;
}

export interface Scene {
  outputs: Parsed[];
  inputs: Document[];
  /** Every id that may be cited. */
  defined: string[];
  /** Whatever ids and tags the person's own words hold are not an agent's invention. */
  task: string;
  owedBy(document: Parsed): string[];
  hasSource(tag: SourceTag, document: Parsed): boolean;
}

export type DocumentCheck = (scene: Scene) => CheckFinding[];

/** Where ids come from, beside the requirements. There any mention of that kind counts, however it is laid out. */
const HOMES: [path: RegExp, kinds: string[]][] = [
  [/(?:^|\/)[^/]*stories\.md$/i, ["US", "AC"]],
  [/(?:^|\/)functional-design\//i, ["BR"]],
];
/** A unit adds its own qualities, each opening a line. */
const DETAILS = /(?:^|\/)nfr-requirements\//i;

export function definesIds({ path, ids }: Pick<Document, "path" | "ids">): boolean {
  return ids === "defines" || DETAILS.test(path) || HOMES.some(([home]) => home.test(path));
}

export function parsed<Kind extends Document>(document: Kind): Parsed<Kind> {
  const { path, text, ids } = document;
  const outline = outlineOf(text);
  const mentions = mentionedIds(outline, ALL_IDS);
  const opening = ids === "defines" ? ["FR", "NFR"] : DETAILS.test(path) ? ["NFR"] : [];
  const anywhere = HOMES.flatMap(([home, kinds]) => (home.test(path) ? kinds : []));
  const defined = [
    ...(opening.length > 0 ? definedIds(outline, ALL_IDS) : []).filter(({ id }) => opening.includes(kindOf(id))),
    ...mentions.filter(({ id, implied }) => !implied && anywhere.includes(kindOf(id))),
  ];
  return { ...document, outline, mentions, defined: defined.map(({ id }) => id) };
}
