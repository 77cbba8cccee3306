import { basename } from "node:path/posix";
import { definedIds, mentionedIds } from "./ids.ts";
import { type Outline, outlineOf } from "./markdown.ts";
import type { CheckFinding, CheckResult } from "./result.ts";
import { readUnits } from "./units.ts";

export interface Document {
  path: string;
  text: string;
  ids?: "defines" | "covers";
  lists?: "units" | "map";
}

export interface WrittenDocument extends Document {
  template: string;
  /** The length budget. A person's own text has none. */
  lines: number | null;
}

type Parsed<Kind> = Kind & { outline: Outline };
/** Says whether a requirement is this document's to account for. */
type Owes = (id: string) => boolean;
type DocumentCheck = (outputs: Parsed<WrittenDocument>[], inputs: Parsed<Document>[], owes: Owes) => CheckFinding[];

/** A repair round costs more than a few lines over, so only a document that ignored its budget is sent back. */
const LENGTH_TOLERANCE = 1.5;
/** Without it, one very long line would fit any budget. */
const CHARACTERS_PER_LINE = 200;

/** Headings are written in the task's language, so they are counted and never matched by their words. */
const requiredSections: DocumentCheck = (outputs) =>
  outputs.flatMap(({ path: file, outline, template }) => {
    const sections = outline.headings.filter(({ level }) => level === 2);
    const owed = outlineOf(template).headings.filter(({ level }) => level === 2).length;
    if (sections.length < owed) {
      const problem = `${basename(file)} has ${sections.length} of the ${owed} "##" sections of its template.`;
      return [{ file, line: 1, problem, fix: "Follow the template. Headings may be translated." }];
    }
    const filled = [...outline.prose.filter(({ heading }) => !heading), ...outline.fences].map(({ line }) => line);
    const empty = sections.filter(({ line }, index) => {
      const end = sections[index + 1]?.line ?? Number.POSITIVE_INFINITY;
      return !filled.some((at) => at > line && at < end);
    });
    const placeholders = template.match(/<[^<>\n]* [^<>\n]*>/g) ?? [];
    const unfilled = outline.prose.filter(({ text }) => placeholders.some((placeholder) => text.includes(placeholder)));
    return [
      ...empty.map(({ line, text }) => ({
        file,
        line,
        problem: `The section "${text}" is empty.`,
        fix: "Fill it in, or say in one line that there is nothing.",
      })),
      ...unfilled.map(({ line }) => ({
        file,
        line,
        problem: "A placeholder from the template is still there.",
        fix: "Replace it with the real content.",
      })),
    ];
  });

const length: DocumentCheck = (outputs) =>
  outputs.flatMap(({ path: file, text, lines: budget }) => {
    const lines = text.split("\n").reduce((sum, line) => sum + Math.ceil(line.trim().length / CHARACTERS_PER_LINE), 0);
    if (budget === null || lines <= budget * LENGTH_TOLERANCE) return [];
    const problem = `${basename(file)} takes ${lines} lines to read, and its budget is ${budget}.`;
    return [{ file, line: 1, problem, fix: "Cut repetition and what the reader can see elsewhere." }];
  });

const traceability: DocumentCheck = (outputs, inputs, owes) => {
  const upstream = inputs.filter(({ ids }) => ids === "defines").flatMap(({ outline }) => definedIds(outline));
  const known = new Set(upstream.map(({ id }) => id));
  // FR1 is accounted for by its details, FR1.1 and FR1.2.
  const owed = [...known].filter((id) => !upstream.some((other) => other.id.startsWith(`${id}.`)));
  return outputs.flatMap(({ path: file, ids, outline }): CheckFinding[] => {
    if (ids === "defines" && definedIds(outline).length === 0) {
      const fix = 'Start each requirement with its id, as in "- FR1: …".';
      return [{ file, line: 1, problem: `${basename(file)} defines no requirement id.`, fix }];
    }
    if (ids !== "covers" || known.size === 0) return [];
    const mentions = mentionedIds(outline);
    const missing = owed.filter((id) => owes(id) && !mentions.some((mention) => mention.id === id));
    const invented = mentions.filter(({ id }) => !known.has(id) && !owed.some((own) => own.startsWith(`${id}.`)));
    const gap = {
      file,
      line: 1,
      problem: `${basename(file)} does not account for ${missing.join(", ")}.`,
      fix: "Name each requirement by its id where it is met.",
    };
    return [
      ...(missing.length > 0 ? [gap] : []),
      ...invented.map(({ id, line }) => ({
        file,
        line,
        problem: `${id} is not among the requirements.`,
        fix: `Use only ${[...known].join(", ")}.`,
      })),
    ];
  });
};

export const DOCUMENT_CHECKS: Record<string, DocumentCheck> = {
  "required-sections": requiredSections,
  length,
  traceability,
  units: (outputs, inputs) => unitsIn(outputs, inputs)?.findings ?? [],
};

export function unitsIn(outputs: Document[], inputs: Document[]): ReturnType<typeof readUnits> | undefined {
  const block = outputs.find(({ lists }) => lists === "units");
  const defined = inputs.filter(({ ids }) => ids === "defines").flatMap(({ text }) => definedIds(outlineOf(text)));
  return (
    block &&
    readUnits(
      block,
      outputs.find(({ lists }) => lists === "map"),
      defined.map(({ id }) => id),
    )
  );
}

/** One result for each name, in order. */
export function checkDocuments(
  names: string[],
  outputs: WrittenDocument[],
  inputs: Document[],
  owes: Owes = () => true,
): CheckResult[] {
  const parse = <Kind extends Document>(document: Kind): Parsed<Kind> => ({
    ...document,
    outline: outlineOf(document.text),
  });
  const parsedOutputs = outputs.map(parse);
  const parsedInputs = inputs.filter(({ ids }) => ids).map(parse);
  return names.map((name) => {
    const findings = DOCUMENT_CHECKS[name]?.(parsedOutputs, parsedInputs, owes);
    if (findings) return { status: findings.length > 0 ? "fail" : "pass", findings };
    const unknown = { problem: `This Pawl has no check called "${name}".`, fix: "Use the Pawl that started the run." };
    return { status: "not_verified", findings: [unknown] };
  });
}
