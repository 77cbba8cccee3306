import { basename } from "node:path/posix";
import { claimSources, wordsOf } from "./claim-sources.ts";
import { definedIds, leavesOf } from "./ids.ts";
import { outlineOf } from "./markdown.ts";
import { type CheckResult, resultOf } from "./result.ts";
import { type Document, type DocumentCheck, definesIds, parsed, type Scene, type WrittenDocument } from "./scene.ts";
import { traceability, upstreamCoverage } from "./traceability.ts";
import { readUnits } from "./units.ts";

/** A repair round costs more than a few lines over, so only a document that ignored its budget is sent back. */
const LENGTH_TOLERANCE = 1.5;
/** Without it, one very long line would fit any budget. */
const CHARACTERS_PER_LINE = 200;
/** A longer heading is a statement, and needs nothing below it. */
const LONGEST_TITLE = 80;

/** Headings are written in the task's language, so they are counted and never matched by their words. */
const requiredSections: DocumentCheck = ({ outputs }) =>
  outputs.flatMap(({ path: file, outline, template, leastSections = 0 }) => {
    const sections = outline.headings.filter(({ level }) => level === 2);
    const owed = outlineOf(template).headings.filter(({ level }) => level === 2).length;
    if (sections.length < owed) {
      const problem = `${basename(file)} has ${sections.length} of the ${owed} "##" sections of its template.`;
      return [{ file, line: 1, problem, fix: "Follow the template. Headings may be translated." }];
    }
    if (sections.length < leastSections) {
      const problem = `${basename(file)} has ${sections.length} of the ${leastSections} "##" sections that the method asks for.`;
      return [{ file, line: 1, problem, fix: 'Divide it with "##" headings.' }];
    }
    const filled = [...outline.prose.filter(({ heading }) => !heading), ...outline.fences].map(({ line }) => line);
    if (filled.length === 0 && sections.length === 0 && outline.headings.length < 2)
      return [{ file, line: 1, problem: `${basename(file)} is empty.`, fix: "Write it, or remove it." }];
    filled.sort((a, b) => a - b);
    let next = 0;
    const empty = sections.filter(({ line, text }, index) => {
      if (text.length > LONGEST_TITLE) return false;
      while ((filled[next] ?? Number.POSITIVE_INFINITY) <= line) next++;
      return (filled[next] ?? Number.POSITIVE_INFINITY) >= (sections[index + 1]?.line ?? Number.POSITIVE_INFINITY);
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

const length: DocumentCheck = ({ outputs }) =>
  outputs.flatMap(({ path: file, text, lines: budget }) => {
    const lines = text.split("\n").reduce((sum, line) => sum + Math.ceil(line.trim().length / CHARACTERS_PER_LINE), 0);
    if (budget === null || lines <= budget * LENGTH_TOLERANCE) return [];
    const problem = `${basename(file)} takes ${lines} lines to read, and its budget is ${budget}.`;
    return [{ file, line: 1, problem, fix: "Cut repetition and what the reader can see elsewhere." }];
  });

export const DOCUMENT_CHECKS: Record<string, DocumentCheck> = {
  "required-sections": requiredSections,
  length,
  traceability,
  "upstream-coverage": upstreamCoverage,
  "claim-sources": claimSources,
  units: ({ outputs, inputs }) => unitsIn(outputs, inputs)?.findings ?? [],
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

/** What a run holds beyond a stage's own inputs, and a document may therefore cite. */
export interface Background {
  task: string;
  /** Those written before, of which only the ones that define ids matter. */
  documents: Document[];
  /** As `Q3`: the questions that have an answer or a stated default. */
  answered: string[];
  /** The names and texts of the memory files. */
  memory: string;
}

/** One result for each name, in order. `owes` says whether a requirement is these documents' to account for. */
export function checkDocuments(
  names: string[],
  outputs: WrittenDocument[],
  inputs: Document[],
  owes: (id: string) => boolean = () => true,
  { task, documents, answered, memory }: Background = { task: "", documents: [], answered: [], memory: "" },
): CheckResult[] {
  const earlier = new Map([...documents, ...inputs].filter(definesIds).map((one) => [one.path, one]));
  const [own, upstream] = [outputs.map(parsed), [...earlier.values()].map(parsed)];
  const requirements = upstream.filter(({ path, ids }) => ids === "defines" && inputs.some((one) => one.path === path));
  const owed = leavesOf(requirements.flatMap(({ defined }) => defined)).filter(owes);
  const remembered = wordsOf(memory);
  const scene: Scene = {
    outputs: own,
    inputs,
    defined: [...upstream, ...own].flatMap(({ defined }) => defined),
    task,
    owedBy: ({ ids }) => (ids === "covers" ? owed : []),
    hasSource: ({ kind, id }) => (kind === "question" ? answered.includes(id) : remembered.has(id.toLowerCase())),
  };
  return names.map((name) => {
    const findings = DOCUMENT_CHECKS[name]?.(scene);
    if (findings) return resultOf(findings);
    const unknown = { problem: `This Pawl has no check called "${name}".`, fix: "Use the Pawl that started the run." };
    return { status: "not_verified", findings: [unknown] };
  });
}
