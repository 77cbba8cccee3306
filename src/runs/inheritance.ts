import { digestOf } from "../base/digest.ts";
import type { Adopted } from "../flow/events.ts";
import type { Plan, PlannedPart } from "../flow/plan.ts";
import type { Lesson } from "../flow/ruling.ts";
import type { Change, SourceStore } from "../workspace/store.ts";
import type { Place } from "./find.ts";
import { readDocument } from "./plain-files.ts";
import type { RunSummary } from "./summary.ts";

/** A map says where things are, which a few edits to existing files do not change. They add up from run to run. */
const SMALL = { files: 10, lines: 200 };
const TEST_OR_PROSE = /(?:^|\/)(?:tests?|specs?|__tests__)\/|[._-](?:test|spec)\.|\.md$/i;
const MOST_LISTED = 200;

export interface Inheritance {
  adopted: Record<string, Adopted>;
  lessons: Lesson[];
  blobs: Buffer[];
}

/** What a new run takes over from the project's earlier ones. */
export async function inherit(
  place: Required<Place>,
  store: SourceStore,
  tree: string,
  plan: Plan,
): Promise<Inheritance> {
  const earlier = place.home.ledger.runs(place.workspace).map(({ summary }): RunSummary => JSON.parse(summary));
  const lessons = [...new Map(earlier.flatMap((run) => run.lessons).map((lesson) => [lesson.text, lesson])).values()];
  const inheritance: Inheritance = { adopted: {}, lessons, blobs: [] };
  for (const part of plan.parts.filter(({ shared }) => shared)) {
    const known = earlier.find(({ knowledge }) => knowledge[part.id])?.knowledge[part.id];
    // The tree is out of reach if that run withheld other files, and then its map may tell of them.
    const changes = known && (await store.changes(known.describes, tree).catch(() => undefined));
    if (!known || !changes) continue;
    const documents = documentsFor(place, part, known.documents, inheritance.blobs);
    const current = Object.keys(documents).length === part.outputs.length && isSmall(changes);
    inheritance.adopted[part.id] = {
      documents,
      describes: known.describes,
      changed: changes.slice(0, MOST_LISTED).map(({ path }) => path),
      current,
    };
  }
  return inheritance;
}

/** A copy in the workspace that a person has rewritten outranks the stored one. */
function documentsFor(
  { home, workspace }: Required<Place>,
  part: PlannedPart,
  stored: Record<string, string>,
  blobs: Buffer[],
): Record<string, string> {
  const entries = part.outputs.flatMap(({ path }) => {
    const own = readDocument(workspace, path);
    if (!own || home.ledger.hasBlob(digestOf(own))) return stored[path] ? [[path, stored[path]]] : [];
    blobs.push(own);
    return [[path, digestOf(own)]];
  });
  return Object.fromEntries(entries);
}

function isSmall(changes: Change[]): boolean {
  const code = changes.filter(({ path }) => !TEST_OR_PROSE.test(path));
  const lines = code.reduce((sum, { added, removed }) => sum + (added ?? 0) + (removed ?? 0), 0);
  return code.length <= SMALL.files && lines <= SMALL.lines && code.every(({ kind }) => kind === "modified");
}
