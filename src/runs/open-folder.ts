import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmdirSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { type Digest, digestOf } from "../base/digest.ts";
import { OPEN_DIR } from "../base/layout.ts";
import { documentsOf } from "../flow/digests.ts";
import { writeWhole } from "../ledger/write-whole.ts";
import type { Journal } from "./journal.ts";
import { isRealFolder, readDocument, writeDocument } from "./plain-files.ts";

// The run's corner of the workspace: its documents, for a person to read and edit, and an attached agent's checkouts.

export function openPath(journal: Journal, name: string): string {
  return join(journal.workspace, OPEN_DIR, journal.id, name);
}

export function shownAt(journal: Journal, document: string): string {
  return openPath(journal, basename(document));
}

export function ensureOpenFolder({ workspace }: Journal): void {
  if (!existsSync(join(workspace, OPEN_DIR, ".gitignore"))) writeDocument(workspace, `${OPEN_DIR}/.gitignore`, "*\n");
}

/** The documents that differ both from what Pawl last put there and from the run's present version. */
export function handEdits(journal: Journal): { part: string; path: string; content: Buffer }[] {
  const written = lastWritten(journal);
  return Object.entries(journal.state.parts).flatMap(([part, { draft }]) =>
    Object.entries(draft?.documents ?? {}).flatMap(([path, current]) => {
      const content = readDocument(journal.workspace, relativePath(journal, path));
      return content && ![current, written[path]].includes(digestOf(content)) ? [{ part, path, content }] : [];
    }),
  );
}

export function takeHandEdits(journal: Journal): void {
  for (const { part, path, content } of handEdits(journal)) {
    journal.record({ type: "document.edited", part, path, digest: digestOf(content) }, [content]);
  }
}

/** Brings the copies up to date, leaving alone any that holds an edit not yet taken in. */
export function showDocuments(journal: Journal): void {
  const { workspace, home } = journal;
  const before = lastWritten(journal);
  const written = { ...before };
  for (const [path, digest] of Object.entries(documentsOf(journal.state))) {
    const shown = relativePath(journal, path);
    const content = readDocument(workspace, shown);
    const there = content && digestOf(content);
    if (there && there !== digest && there !== before[path]) continue;
    written[path] = digest;
    if (there === digest) continue;
    ensureOpenFolder(journal);
    // Half a document, left by a crash, would pass for an edit.
    writeDocument(workspace, `${shown}.new`, home.ledger.blob(digest));
    renameSync(join(workspace, `${shown}.new`), join(workspace, shown));
  }
  if (JSON.stringify(written) === JSON.stringify(before)) return;
  mkdirSync(home.runDir(journal.id), { recursive: true });
  writeWhole(manifestOf(journal), JSON.stringify(written));
}

export function removeOpenFolder({ workspace, id }: Journal): void {
  if (!isRealFolder(workspace, OPEN_DIR)) return;
  const open = join(workspace, OPEN_DIR);
  rmSync(join(open, id), { recursive: true, force: true });
  if (readdirSync(open).some((name) => name !== ".gitignore")) return;
  rmSync(join(open, ".gitignore"), { force: true });
  for (const folder of [open, dirname(open)]) if (readdirSync(folder).length === 0) rmdirSync(folder);
}

function relativePath(journal: Journal, document: string): string {
  return `${OPEN_DIR}/${journal.id}/${basename(document)}`;
}

function manifestOf(journal: Journal): string {
  return join(journal.home.runDir(journal.id), "shown.json");
}

function lastWritten(journal: Journal): Record<string, Digest> {
  return existsSync(manifestOf(journal)) ? JSON.parse(readFileSync(manifestOf(journal), "utf8")) : {};
}
