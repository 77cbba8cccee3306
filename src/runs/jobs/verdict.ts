import type { Problem, RunEvent } from "../../flow/events.ts";

/** What comes of a job that was handed in: an event with its files, or a reason to send it back. */
export type Verdict = { event: RunEvent; blobs?: Uint8Array[] } | { problem: Problem };

export function refusal(code: string, message: string): Verdict {
  return { problem: { code, message } };
}
