/** Where AI-DLC keeps documents in a project. It is no part of the source. */
export const RECORDS_DIR = "aidlc/spaces";

/** Where a workspace shows what a person or an attached agent must open. It is no part of the source. */
export const OPEN_DIR = ".pawl/open";

/** Where a checkout holds its job's brief and report. It is no part of the source. */
export const JOB_DIR = ".pawl-job";
