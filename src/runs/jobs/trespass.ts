import { readdirSync } from "node:fs";
import { join, relative } from "node:path";
import picomatch from "picomatch";
import { type Digest, digestOf } from "../../base/digest.ts";
import { RECORDS_DIR } from "../../base/layout.ts";
import { someOf } from "../../base/text.ts";
import type { Problem } from "../../flow/events.ts";
import { APPROVAL_RECORD } from "../../method/record.ts";
import { isRealFolder, readDocument } from "../plain-files.ts";

/** The project's own settings for Pawl, which no job may change. */
const PAWL_SETTINGS = /^\.pawl(?:\/|$)/i;

export interface Footprint {
  checkout: string;
  given: Record<string, Digest>;
  outputs: string[];
  changed: string[];
  /** Globs of the source that it may write. */
  writes: string[];
}

/** What a job touched that it may not, if anything. */
export function trespassIn({ checkout, given, outputs, changed, writes }: Footprint): Problem | undefined {
  const documents = [...new Set([...Object.keys(given), ...recordFiles(checkout)])].filter((path) => {
    if (outputs.includes(path)) return false;
    const content = given[path] && readDocument(checkout, path);
    return !content || digestOf(content) !== given[path];
  });
  const forged = documents.filter((path) => !given[path] && APPROVAL_RECORD.test(path.split("/").slice(5).join("/")));
  if (forged.length > 0) {
    const message = `The job wrote a record of approval (${someOf(forged)}). Only a person can approve, so it was refused.`;
    return { code: "forged-approval", message };
  }
  const mayWrite = writes.includes("**") ? () => true : picomatch(writes, { dot: true });
  const outside = [...documents, ...changed.filter((path) => !mayWrite(path) || PAWL_SETTINGS.test(path))];
  if (outside.length === 0) return undefined;
  return { code: "outside-outputs", message: `The job changed files outside its outputs: ${someOf(outside)}.` };
}

function recordFiles(checkout: string, folder = RECORDS_DIR): string[] {
  if (!isRealFolder(checkout, folder)) return [];
  return readdirSync(join(checkout, folder), { withFileTypes: true }).flatMap((entry) => {
    const path = relative(checkout, join(checkout, folder, entry.name));
    return entry.isDirectory() ? recordFiles(checkout, path) : [path];
  });
}
