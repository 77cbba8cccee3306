import { basename } from "node:path";
import { digestOf } from "../base/digest.ts";
import { someOf } from "../base/text.ts";
import type { Amendment, RunEvent } from "../flow/events.ts";
import { factsOf, stamped } from "./documents.ts";
import type { Journal } from "./journal.ts";
import { knownCopies, noteCopies, type ShownDocument, shownDocuments } from "./open-folder.ts";
import { readDocument } from "./plain-files.ts";
import { setupOf } from "./setup.ts";

export type Edit = ShownDocument & { content: Buffer };

/** The copies that differ from the run's present version, and from anything that Pawl has seen there. */
function handEdits(journal: Journal): Edit[] {
  const known = knownCopies(journal);
  return shownDocuments(journal).flatMap((shown) => {
    const content = readDocument(journal.workspace, shown.copy);
    return content && ![shown.digest, known[shown.copy]].includes(digestOf(content)) ? [{ ...shown, content }] : [];
  });
}

/** Proposes what a person has edited as a change of course. An earlier proposal of another kind is settled first. */
export function takeHandEdits(journal: Journal, { lastChance = false } = {}): void {
  const { amendment } = journal.state;
  const fresh = amendment && amendment.origin !== "hand edit" && !lastChance ? [] : handEdits(journal);
  if (fresh.length === 0) return;
  const earlier = shownDocuments(journal).flatMap((shown) => {
    const digest = amendment?.edits.find(({ part }) => part === shown.part.id)?.documents[shown.path];
    return digest && !fresh.some(({ path }) => path === shown.path)
      ? [{ ...shown, content: Buffer.from(journal.home.ledger.blob(digest)) }]
      : [];
  });
  const { edits, blobs } = asEdits(journal, [...earlier, ...fresh]);
  const summary = `${someOf([...earlier, ...fresh].map(({ path }) => basename(path)))}, as edited by hand`;
  const event: RunEvent = { type: "amendment.proposed", amendment: { origin: "hand edit", summary, edits, notes: [] } };
  if (!journal.recordIf((now) => (now.amendment === amendment || lastChance ? event : undefined), blobs)) return;
  noteCopies(journal, Object.fromEntries(fresh.map(({ copy, content }) => [copy, digestOf(content)])));
}

export function asEdits(journal: Journal, edited: Edit[]): { edits: Amendment["edits"]; blobs: Buffer[] } {
  const setup = setupOf(journal);
  const blobs: Buffer[] = [];
  const edits = [...new Set(edited.map(({ part }) => part))].map((part) => {
    const texts = new Map<string, Buffer>();
    for (const artifact of part.outputs) {
      const edit = edited.find(({ path }) => path === artifact.path);
      if (edit) texts.set(artifact.path, stamped(journal, setup, artifact, edit.content));
    }
    blobs.push(...texts.values());
    const documents = Object.fromEntries([...texts].map(([path, content]) => [path, digestOf(content)]));
    return { part: part.id, documents, facts: factsOf(journal, part, texts) };
  });
  return { edits, blobs };
}
