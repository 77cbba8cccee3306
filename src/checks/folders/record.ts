import { basename, dirname } from "node:path/posix";
import { tagsIn, wordsOf } from "../claim-sources.ts";
import { unitsIn } from "../documents.ts";
import { kindOf, leavesOf } from "../ids.ts";
import { outlineOf } from "../markdown.ts";
import { type Parsed, parsed, type Scene } from "../scene.ts";
import { type FolderResult, type Reading, reading, tasksIn } from "./folder.ts";
import { type Question, questionFindings, questionsIn } from "./questions.ts";
import { type AidlcRecord, documentsIn, QUESTIONS_FILE, STATE_FILE } from "./record-documents.ts";
import { readTraceFile } from "./trace-file.ts";

export const TRACE_FILE = /\/traceability\.json$/i;
const PLAN = /(?:plan|tasks)\.md$/i;
const DONE_STAGE = /^\[x\] ([a-z][a-z-]*) [—–-] EXECUTE/i;
/** They write nothing, or write outside the record. */
const NO_FOLDER = ["workspace-scaffold", "workspace-detection", "state-init", "reverse-engineering"];

type Asked = { document: Parsed; questions: Question[] };

export function checkRecord(record: AidlcRecord): FolderResult {
  const { all, deliverables } = documentsIn(record);
  const traces = [...record.texts]
    .filter(([path]) => TRACE_FILE.test(path))
    .map(([path, text]) => ({
      ...parsed({ path, text: "", template: "", lines: null }),
      ...readTraceFile(path, text),
    }));
  const asked = all
    .filter(({ path, text }) => QUESTIONS_FILE.test(path) || (PLAN.test(path) && /\[answer\]/i.test(text)))
    .map((document) => ({ document, questions: questionsIn(document.outline) }));
  const defining = deliverables.filter(({ defined }) => defined.length > 0);
  const scene: Scene = {
    outputs: [],
    inputs: defining,
    defined: defining.flatMap(({ defined }) => defined),
    task: record.texts.get("project-description.json") ?? "",
    owedBy: owing(record, deliverables),
    hasSource: sourcesIn(asked, record),
  };
  // Version 2 keeps a stage's coverage in a file beside its documents.
  const covering = deliverables
    .filter((document) => document.ids === "covers" && scene.owedBy(document).length > 0)
    .map((document) => {
      const beside = traces.filter(({ path }) => dirname(path) === dirname(document.path));
      return { ...document, mentions: [document, ...beside].flatMap(({ mentions }) => mentions) };
    });
  const blank = all.filter(({ path, text }) => QUESTIONS_FILE.test(path) && text.trim() === "");
  const hasIds = defining.length > 0 || deliverables.some(({ ids }) => ids === "defines");
  const units = deliverables.filter(({ lists }) => lists === "units" || (lists && record.artifacts));
  const hasUnits = units.some(({ outline }) => outline.fences.some(({ content }) => /^units:/m.test(content)));
  const readings = [
    reading("required-sections", scene, [...deliverables, ...blank]),
    reading("traceability", scene, hasIds ? [...deliverables, ...traces] : []),
    { name: "traceability", saw: traces.map(({ path }) => path), findings: traces.flatMap(({ findings }) => findings) },
    reading("upstream-coverage", scene, covering, [...defining, ...traces]),
    reading("claim-sources", scene, deliverables, [
      ...asked.map(({ document }) => document),
      ...memoryIn(record).map(([path]) => ({ path })),
    ]),
    reading("units", scene, hasUnits || record.artifacts ? units : [], defining),
    {
      name: "questions",
      saw: asked.map(({ document }) => document.path),
      findings: asked.flatMap(({ document, questions }) => questionFindings(document.path, questions)),
    },
    ...stagesDone(record),
  ];
  // In these plans "[-]" is a step left out, and not one under way as in Kiro's.
  return {
    readings,
    tasks: tasksIn(
      deliverables.filter(({ path }) => PLAN.test(path)),
      "-",
    ),
  };
}

function owing({ version, artifacts }: AidlcRecord, documents: Parsed[]): Scene["owedBy"] {
  const defining = documents.filter(({ ids }) => ids === "defines");
  const requirements = leavesOf(defining.flatMap(({ defined }) => defined));
  const stories = leavesOf(documents.flatMap(({ defined }) => defined.filter((id) => kindOf(id) === "US")));
  const units = artifacts && unitsIn(documents, defining)?.units;
  return ({ path, lists, mentions }) => {
    const unit = units?.find(({ name }) => name === basename(dirname(dirname(path))));
    const owed = unit?.ids ?? (lists === "map" && stories.length > 0 ? stories : requirements);
    // Version 1 does not ask for ids to be cited, so a document owes only the kinds that it does cite.
    const kinds = new Set(mentions.map(({ id }) => kindOf(id)));
    return version === 2 ? owed : owed.filter((id) => kinds.has(kindOf(id)));
  };
}

/** The memory files lie above the record. */
function memoryIn({ texts }: AidlcRecord): [path: string, text: string][] {
  return [...texts].filter(([path]) => path.startsWith("../"));
}

/** Each stage numbers its questions from 1. The first can cite only its own; a later one, any. */
function sourcesIn(asked: Asked[], record: AidlcRecord): Scene["hasSource"] {
  const { artifacts } = record;
  const answeredIn = (some: Asked[]): Set<string | undefined> =>
    new Set(some.flatMap(({ questions }) => questions.filter(({ answer }) => answer).map(({ id }) => id)));
  const isFirst = (path: string): boolean => !artifacts && /\/intent-capture\//i.test(path);
  const [anywhere, first] = [answeredIn(asked), answeredIn(asked.filter(({ document }) => isFirst(document.path)))];
  const memory = memoryIn(record).map(([path, text]) => `${basename(path, ".md")}\n${text}`);
  const entries = asked.flatMap(({ document }) =>
    document.outline.prose.filter(({ text, item }) => item && /^\[memory:/i.test(text)),
  );
  const isQuoted = (entry: string): boolean => {
    const rule = /"(.*)"\s*$/.exec(entry)?.[1]?.replace(/\\(["\\])/g, "$1");
    return memory.length === 0 || (rule !== undefined && memory.some((text) => text.includes(rule)));
  };
  const registered = entries.filter(({ text }) => isQuoted(text)).flatMap(({ text }) => tagsIn(text)[0]?.id ?? []);
  const remembered = wordsOf([...registered, ...(artifacts ? memory : [])].join("\n"));
  return ({ kind, id }, { path }) =>
    kind === "memory" ? remembered.has(id.toLowerCase()) : (isFirst(path) ? first : anywhere).has(id);
}

/** Version 1's boxes are free text and often stale, and Pawl may waive all of a stage's documents. */
function stagesDone({ version, texts, artifacts }: AidlcRecord): Reading[] {
  const folders = new Set([...texts.keys()].flatMap((path) => dirname(path).toLowerCase().split("/")));
  const states = version === 2 && !artifacts ? [...texts].filter(([path]) => STATE_FILE.test(path)) : [];
  return states.map(([file, state]) => ({
    name: "stages",
    saw: [file],
    findings: outlineOf(state).prose.flatMap(({ text, line }) => {
      const slug = DONE_STAGE.exec(text)?.[1]?.toLowerCase();
      if (!slug || folders.has(slug) || NO_FOLDER.includes(slug)) return [];
      return [
        {
          file,
          line,
          problem: `${slug} is marked done, and has no documents.`,
          fix: "Add them, or mark it [S] or [ ].",
        },
      ];
    }),
  }));
}
