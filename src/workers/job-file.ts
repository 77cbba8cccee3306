import { JOB_DIR } from "../base/layout.ts";

export const JOB_FILE = `${JOB_DIR}/job.json`;

/** What a brief says, for programs. Paths are relative to the checkout. */
export interface JobFile {
  run: string;
  job: string;
  kind: "author" | "contribute" | "review";
  /** Set where a supporting role has the job. */
  role?: string;
  stage: string;
  part: string;
  unit?: string;
  /** Which draft or review of the part this is to be, from 1. */
  version: number;
  /** The job's repair rounds so far. */
  round: number;
  writesSource: boolean;
  /** Files in which a merge left conflicts. */
  conflicts: string[];
  inputs: string[];
  outputs: string[];
  /** The ids of the findings that are open. */
  findings: string[];
  report: string;
}
