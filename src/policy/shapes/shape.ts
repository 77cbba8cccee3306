import type { Action } from "../action.ts";
import type { Scope } from "../layer.ts";
import type { Call } from "../shell/call.ts";
import type { Spot } from "./spots.ts";

/** What the evaluator knows of the machine. */
export interface Machine {
  /** What `~` stands for. */
  userHome: string;
  /** The project's own folder. A path in a checkout meets absolute patterns as if it lay here. */
  workspace?: string;
  /** Where an absolute path really leads. */
  follow(path: string): string;
}

/** One thing to judge. An action may hold many: a command line has its programs and its files. */
export interface Subject {
  scope: Scope;
  text: string;
  spot?: Spot;
  call?: Call;
}

export type Matcher = (subject: Subject) => boolean;

/** How a kind of pattern is written and matched. */
export interface Shape {
  /** Set where a policy gives one value, the lowest that passes, in place of lists. */
  floor?: true;
  /** Why the pattern is of no use, if so. */
  fault(pattern: string): string | undefined;
  /** A doubtful match counts against an action, so it is a match only where the pattern is not `allowing`. */
  compile(pattern: string, allowing: boolean, machine: Machine): Matcher;
  /** Without a `root`, paths are taken by name and no link is followed. */
  subjects(action: Action, machine: Machine, root?: string): Subject[];
}
