import { PawlError } from "../base/pawl-error.ts";
import { namePaths, type RawPath } from "./raw-path.ts";

const MB = 2 ** 20;
const MAX_PATH_BYTES = 2000;

/** Bounds on what is new or changed in one go. */
export interface Limits {
  subject: string;
  files: number;
  fileBytes: number;
  totalBytes: number;
}

export const SNAPSHOT_LIMITS: Limits = {
  subject: "The workspace",
  files: 500_000,
  fileBytes: 1024 * MB,
  totalBytes: 8192 * MB,
};

export const JOB_LIMITS: Limits = {
  subject: "The job's work",
  files: 50_000,
  fileBytes: 100 * MB,
  totalBytes: 1024 * MB,
};

export function checkCount(limits: Limits, files: number): void {
  if (files > limits.files) throw tooLarge(limits, `more than ${limits.files} new or changed files`);
}

export function checkPathLength(limits: Limits, path: RawPath): void {
  if (path.length <= MAX_PATH_BYTES) return;
  throw tooLarge(limits, `a path of more than ${MAX_PATH_BYTES} bytes, starting ${namePaths([path.slice(0, 60)])}`);
}

export function checkBytes(limits: Limits, path: RawPath, fileBytes: number, totalBytes: number): void {
  if (fileBytes > limits.fileBytes) {
    throw tooLarge(limits, `a file of more than ${limits.fileBytes / MB} MB, ${namePaths([path])}`);
  }
  if (totalBytes > limits.totalBytes) {
    throw tooLarge(limits, `more than ${limits.totalBytes / MB} MB of new or changed files`);
  }
}

function tooLarge(limits: Limits, excess: string): PawlError {
  return new PawlError(
    "source-too-large",
    `${limits.subject} holds ${excess}.`,
    "Remove what is not source, or list it in .gitignore.",
  );
}
