/** The exit codes that Pawl documents. */
export const EXIT = { done: 0, failed: 1, badInput: 2, waiting: 3, budgetSpent: 4 } as const;

export type ExitCode = (typeof EXIT)[keyof typeof EXIT];

/** An error meant for a user: a stable code, what happened, and the way out. */
export class PawlError extends Error {
  readonly code: string;
  readonly fix: string;
  readonly exitCode: ExitCode;

  constructor(code: string, message: string, fix: string, exitCode: ExitCode = EXIT.failed) {
    super(message);
    this.code = code;
    this.fix = fix;
    this.exitCode = exitCode;
  }
}

export function badInput(code: string, message: string, fix: string): PawlError {
  return new PawlError(code, message, fix, EXIT.badInput);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
