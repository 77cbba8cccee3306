import { DOCUMENT_CHECKS } from "../documents.ts";
import type { CheckFinding } from "../result.ts";
import type { Parsed, Scene } from "../scene.ts";

/** Texts by their paths inside one folder. */
export type Texts = Map<string, string>;

/** What one check made of one folder. It does not apply where it saw no file. */
export interface Reading {
  name: string;
  saw: string[];
  findings: CheckFinding[];
}

export interface Tasks {
  done: number;
  total: number;
}

export interface FolderResult {
  readings: Reading[];
  tasks: Tasks;
}

const BOX = /^\[([ xX~-]?)\](?![([:])/;

/** Nested, numbered and optional tasks all count. A box with the mark `skipped` is no task. */
export function tasksIn(documents: Parsed[], skipped?: string): Tasks {
  const marks = documents.flatMap(({ outline }) =>
    outline.prose.flatMap(({ text, item }) => (item && BOX.exec(text)?.[1]) ?? []),
  );
  return {
    done: marks.filter((mark) => mark.toLowerCase() === "x").length,
    total: marks.filter((mark) => mark !== skipped).length,
  };
}

/** One of the checks that runs use, on these documents. `beside` are the others that it rests on. */
export function reading(name: string, scene: Scene, outputs: Parsed[], beside: { path: string }[] = []): Reading {
  const saw = outputs.length > 0 ? [...outputs, ...beside].map(({ path }) => path) : [];
  return { name, saw, findings: DOCUMENT_CHECKS[name]?.({ ...scene, outputs }) ?? [] };
}
