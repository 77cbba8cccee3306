import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmdirSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { type Digest, digestOf } from "../base/digest.ts";
import { OPEN_DIR } from "../base/layout.ts";
import type { Part } from "../flow/plan.ts";
import { stateOf } from "../flow/state.ts";
import { writeWhole } from "../ledger/write-whole.ts";
import type { Journal } from "./journal.ts";
import { isRealFolder, readDocument, writeDocument } from "./plain-files.ts";

// The run's corner of the workspace: its documents, for a person to read and edit, and an attached agent's checkouts.

export interface ShownDocument {
  part: Part;
  /** Its place in the run's record. */
  path: string;
  digest: Digest;
  /** Its copy, relative to the workspace. */
  copy: string;
}

/** What each copy held when this process last brought it up to date. */
const UP_TO_DATE = new WeakMap<Journal, Map<string, Digest>>();

export function openPath(journal: Journal, name = ""): string {
  return join(journal.workspace, OPEN_DIR, journal.id, name);
}

export function shownDocuments({ state, id }: Journal, parts = state.route.parts): ShownDocument[] {
  return parts.flatMap((part) =>
    part.outputs.flatMap(({ path }) => {
      const digest = stateOf(state, part.id).draft?.documents[path];
      const copy = `${OPEN_DIR}/${id}/${part.unit ? `units/${part.unit.name}/` : ""}${basename(path)}`;
      return digest ? [{ part, path, digest, copy }] : [];
    }),
  );
}

export function ensureOpenFolder({ workspace }: Journal): void {
  if (!existsSync(join(workspace, OPEN_DIR, ".gitignore"))) writeDocument(workspace, `${OPEN_DIR}/.gitignore`, "*\n");
}

/** Brings the copies up to date, leaving alone any that holds an edit which is not yet settled. */
export function showDocuments(journal: Journal, which: "all" | "changed" = "all"): void {
  const { workspace, home, state } = journal;
  const done = (which === "changed" && UP_TO_DATE.get(journal)) || new Map<string, Digest>();
  UP_TO_DATE.set(journal, done);
  const due = shownDocuments(journal).filter(({ copy, digest }) => done.get(copy) !== digest);
  if (due.length === 0) return;
  const known = knownCopies(journal);
  const proposed = state.amendment?.edits.flatMap(({ documents }) => Object.keys(documents)) ?? [];
  const written: Record<string, Digest> = {};
  for (const { path, digest, copy } of due) {
    done.set(copy, digest);
    const content = readDocument(workspace, copy);
    const there = content && digestOf(content);
    if (proposed.includes(path) || (there && there !== digest && there !== known[copy])) continue;
    if (known[copy] !== digest) written[copy] = digest;
    if (there === digest) continue;
    ensureOpenFolder(journal);
    // Half a document, left by a crash, would pass for an edit.
    writeDocument(workspace, `${copy}.new`, home.ledger.blob(digest));
    renameSync(join(workspace, `${copy}.new`), join(workspace, copy));
  }
  noteCopies(journal, written);
}

/** What Pawl last wrote to each copy, or last read from it. Anything else there is a new edit. */
export function knownCopies(journal: Journal): Record<string, Digest> {
  return existsSync(manifestOf(journal)) ? JSON.parse(readFileSync(manifestOf(journal), "utf8")) : {};
}

export function noteCopies(journal: Journal, copies: Record<string, Digest>): void {
  if (Object.keys(copies).length === 0) return;
  mkdirSync(journal.home.runDir(journal.id), { recursive: true });
  writeWhole(manifestOf(journal), JSON.stringify({ ...knownCopies(journal), ...copies }));
}

export function removeOpenFolder({ workspace, id }: Journal): void {
  if (!isRealFolder(workspace, OPEN_DIR)) return;
  const open = join(workspace, OPEN_DIR);
  rmSync(join(open, id), { recursive: true, force: true });
  if (readdirSync(open).some((name) => name !== ".gitignore")) return;
  rmSync(join(open, ".gitignore"), { force: true });
  for (const folder of [open, dirname(open)]) if (readdirSync(folder).length === 0) rmdirSync(folder);
}

function manifestOf(journal: Journal): string {
  return join(journal.home.runDir(journal.id), "shown.json");
}
