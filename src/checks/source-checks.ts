/** The checks that run commands on the source, in the order in which they must be made. */
export const SOURCE_CHECKS = ["tests", "regression", "new-tests", "lint", "types", "standards", "coverage"] as const;

export type SourceCheck = (typeof SOURCE_CHECKS)[number];
