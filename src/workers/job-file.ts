import { JOB_DIR } from "../base/layout.ts";

export const JOB_FILE = `${JOB_DIR}/job.json`;

/** What a brief says, for programs. Paths are relative to the checkout. */
export interface JobFile {
  run: string;
  job: string;
  kind: "author" | "review";
  stage: string;
  part: string;
  /** Which draft or review of the part this is to be, from 1. */
  version: number;
  /** The job's repair rounds so far. */
  round: number;
  writesSource: boolean;
  inputs: string[];
  outputs: string[];
  /** The ids of the findings that are open. */
  findings: string[];
  report: string;
}
