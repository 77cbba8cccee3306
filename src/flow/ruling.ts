import type { Digest } from "../base/digest.ts";
import type { Limits } from "./limits.ts";

/** What a person told the author of one part: an answer, or a change to make. */
export interface Note {
  part: string;
  text: string;
  answers?: { id: string; question: string };
}

/** A correction that a person chose to keep for later work. */
export interface Lesson {
  text: string;
  scope: "project" | "team";
  stage: string;
}

/** Neither is verified: the record says how a decision arrived, not who made it. */
export interface Decider {
  channel: "terminal" | "command" | "policy";
  actor: string;
}

/** What a decision does. It is spelled out in the event so that a ledger folds the same in every later release. */
export type Ruling =
  | {
      choice: "approve";
      subjects: Record<string, Digest>;
      documents: Record<string, Digest>;
      accepted: string[];
      lessons: Lesson[];
    }
  | { choice: "answer"; notes: Note[] }
  /** `shown` names the parts that the person had before them. */
  | { choice: "changes"; notes: Note[]; shown: string[] }
  | { choice: "retry"; part: string; notes: Note[]; advice?: string }
  | { choice: "extend"; limits: Limits }
  | { choice: "allow" | "refuse"; part: string; actions: string[] }
  /** A unit goes with all that depend on it. */
  | { choice: "skip"; units: string[]; operation?: string }
  /** Good for one attempt, with this command on this source. */
  | { choice: "operate"; part: string; subject: Digest; attempt: number }
  | { choice: "apply" | "discard"; amendment: Digest }
  /** About tests that could not start. */
  | { choice: "retake" | "proceed" }
  | { choice: "accept" }
  | { choice: "decline" };
