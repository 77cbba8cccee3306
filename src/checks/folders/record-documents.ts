import { basename, dirname } from "node:path/posix";
import type { ArtifactDefinition } from "../../method/method.ts";
import { type Parsed, parsed, type WrittenDocument } from "../scene.ts";
import type { Texts } from "./folder.ts";

/** One piece of work in AI-DLC's layout. */
export interface AidlcRecord {
  version: 1 | 2;
  texts: Texts;
  /** Where Pawl wrote the record: its method's documents, as `<stage>/<id>`. */
  artifacts?: Map<string, ArtifactDefinition>;
}

export const PHASE = /^(?:ideation|inception|construction|operations?)(?:\/|$)/i;
/** A fork renames it. */
export const STATE_FILE = /^[\w-]+-state\.md$/i;
export const QUESTIONS_FILE = /questions[^/]*\.md$/i;

const SCAFFOLDING = /(?:questions[^/]*|-timestamp|\/memory)\.md$|\/(?:reviews|contributions)\//i;
const ROLES: [RegExp, Pick<WrittenDocument, "ids" | "lists">][] = [
  [/^inception\/requirements(?:-analysis)?\/(?:[^/]*-)?requirements\.md$/i, { ids: "defines" }],
  [/^inception\/user-stories\/stories\.md$/i, { ids: "covers" }],
  [/\/unit-of-work-story-map\.md$/i, { ids: "covers", lists: "map" }],
  [/\/unit-of-work-dependency\.md$/i, { lists: "units" }],
];

/** Every Markdown file of the phases. Deliverables are what a stage hands on, as against its notes and questions. */
export function documentsIn({ version, texts, artifacts }: AidlcRecord): { all: Parsed[]; deliverables: Parsed[] } {
  const [all, deliverables]: [Parsed[], Parsed[]] = [[], []];
  for (const [path, text] of texts) {
    if (!PHASE.test(path) || !/\.md$/i.test(path)) continue;
    const artifact = artifacts?.get(`${basename(dirname(path))}/${basename(path, ".md")}`);
    const isDeliverable = artifacts ? artifact !== undefined : !SCAFFOLDING.test(path);
    const { ids, lists } = (artifacts ? artifact : ROLES.find(([where]) => where.test(path))?.[1]) ?? {};
    const leastSections = version === 2 && !artifacts ? 2 : 0;
    const document = parsed({ path, text, template: artifact?.template ?? "", leastSections, ids, lists, lines: null });
    all.push(document);
    if (isDeliverable) deliverables.push(document);
  }
  return { all, deliverables };
}
