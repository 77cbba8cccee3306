import { type Digest, digestOfValue } from "../base/digest.ts";

export interface EventRow {
  run: string;
  seq: number;
  at: string;
  body: string;
  /** The digests of the blobs that came with the event, separated by spaces. */
  blobs: string;
  hash: Digest;
  signature: string;
}

export interface RunRow {
  id: string;
  ordinal: number;
  workspace: string;
  /** JSON for listings, so that they need not fold every run. */
  summary: string;
  length: number;
  head: Digest;
  seal: string;
}

/** Where a reader has got to in a run. */
export interface Position {
  length: number;
  head: Digest;
}

export const BEGINNING: Position = { length: 0, head: "" };

export function hashOf(previous: Digest, row: Omit<EventRow, "hash" | "signature">): Digest {
  return digestOfValue([previous, row.run, row.seq, row.at, row.body, row.blobs]);
}

export function eventMessage(hash: Digest): unknown[] {
  return ["pawl-event", hash];
}

/** A chain alone cannot show that its last events were cut off. The seal names its end. */
export function runMessage(row: Omit<RunRow, "seal">): unknown[] {
  return ["pawl-run", row.id, row.ordinal, row.workspace, row.summary, row.length, row.head];
}

/** Nor can it show that a whole run was removed. The roster counts them. */
export function rosterMessage(runs: number): unknown[] {
  return ["pawl-roster", runs];
}

/** What is wrong with the events that should lead from one position to another, if anything. */
export function breakIn(rows: EventRow[], from: Position, to: Position): string | undefined {
  let { length, head } = from;
  for (const row of rows) {
    length += 1;
    if (row.seq !== length) return `event ${length} is missing`;
    if (row.hash !== hashOf(head, row)) return `event ${length} was altered`;
    head = row.hash;
  }
  if (length !== to.length) return `it has ${length} events, and its seal says ${to.length}`;
  return head === to.head ? undefined : "its events were rewritten";
}
