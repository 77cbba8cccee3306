import { textOf } from "../../base/text.ts";
import type { Job } from "../../flow/state.ts";
import { JOB_FILE, type JobFile } from "../../workers/job-file.ts";
import { readDocument } from "../plain-files.ts";

/** The job that a checkout was last laid out for, unless someone has spoiled the file that says so. */
function jobIn(checkout: string): Partial<JobFile> | undefined {
  try {
    return JSON.parse(textOf(readDocument(checkout, JOB_FILE) ?? Buffer.alloc(0)));
  } catch {
    return undefined;
  }
}

export function isLaidOutFor(checkout: string, { id, round }: Job): boolean {
  const found = jobIn(checkout);
  return found?.job === id && found.round === round;
}
