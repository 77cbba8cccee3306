import { basename } from "node:path/posix";
import { someOf } from "../base/text.ts";
import { ALL_IDS, kindOf, mentionedIds, parentsOf } from "./ids.ts";
import { outlineOf } from "./markdown.ts";
import type { CheckFinding } from "./result.ts";
import type { DocumentCheck } from "./scene.ts";

const MOST_PER_DOCUMENT = 20;
const GROUPS: Record<string, string> = { US: "stories", AC: "criteria", BR: "rules" };

function groupOf(id: string): string {
  return GROUPS[kindOf(id)] ?? "requirements";
}

/** Every id that is cited exists. Where nothing of a kind is defined, "AC3" or "US1" may mean anything. */
export const traceability: DocumentCheck = ({ outputs, defined, task }) => {
  const given = mentionedIds(outlineOf(task), ALL_IDS).map(({ id }) => id);
  const known = new Set([...defined, ...defined.flatMap(parentsOf), ...given]);
  const groups = new Map<string, string[]>();
  for (const id of new Set(defined)) {
    if (!groups.get(groupOf(id))?.push(id)) groups.set(groupOf(id), [id]);
  }
  return outputs.flatMap(({ path: file, ids, mentions, defined: own }): CheckFinding[] => {
    if (ids === "defines" && own.length === 0) {
      const fix = 'Start each requirement with its id, as in "- FR1: …".';
      return [{ file, line: 1, problem: `${basename(file)} defines no requirement id.`, fix }];
    }
    const invented = mentions.filter(({ id, implied }) => !implied && !known.has(id) && groups.has(groupOf(id)));
    return invented.slice(0, MOST_PER_DOCUMENT).map(({ id, line }) => ({
      file,
      line,
      problem: `${id} is not among the ${groupOf(id)}.`,
      fix: `Use only ${someOf(groups.get(groupOf(id)) ?? [], 20)}.`,
    }));
  });
};

/** Goes by ids alone: Pawl knows which inputs a document had, so none need be named. */
export const upstreamCoverage: DocumentCheck = ({ outputs, owedBy }) =>
  outputs.flatMap((document) => {
    const { path: file, mentions } = document;
    const cited = new Set(mentions.map(({ id }) => id));
    const missing = owedBy(document).filter((id) => !cited.has(id));
    const problem = `${basename(file)} does not account for ${someOf(missing, 100)}.`;
    return missing.length > 0 ? [{ file, line: 1, problem, fix: "Name each by its id where it is met." }] : [];
  });
