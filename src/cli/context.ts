import { relative } from "node:path";
import { findRun, hasEnded, type Place, runsAt } from "../runs/find.ts";
import { contains, Home } from "../runs/home.ts";
import type { Journal } from "../runs/journal.ts";
import { quoted } from "./output.ts";

export interface CommonOptions {
  json?: boolean;
  workspace?: string;
  controllerRoot?: string;
}

/** Spells commands so that they work as printed, from the folder that the user is in. */
export interface Speller {
  /** A command about one run. */
  about(command: string): string;
  command(words: string): string;
}

export function placeOf(options: CommonOptions): Place {
  return { home: new Home(options.controllerRoot), workspace: options.workspace };
}

export function spellerFor(options: CommonOptions, journal: Journal): Speller {
  const root = options.controllerRoot ? ` --controller-root ${quoted(journal.home.directory)}` : "";
  const command = (words: string): string => `pawl ${words}${root}`;
  return { command, about: (verb) => command(isImplied(journal) ? verb : `${verb} ${journal.id}`) };
}

function isImplied({ home, id }: Journal): boolean {
  const runs = runsAt({ home });
  return runs[0]?.run === id && runs.slice(1).every(hasEnded);
}

export function runNamed(options: CommonOptions, name?: string, prefer?: "open" | "completed"): Journal {
  return findRun(placeOf(options), name, prefer);
}

export function fromHere(path: string): string {
  return contains(process.cwd(), path) ? relative(process.cwd(), path) || "." : path;
}
