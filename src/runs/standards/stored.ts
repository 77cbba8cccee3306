import { badInput } from "../../base/pawl-error.ts";
import { textOf } from "../../base/text.ts";
import { describeFinding } from "../../checks/describe.ts";
import type { parseStandards } from "../../checks/standards/parse.ts";
import type { SourceStore } from "../../workspace/store.ts";

const SPELLINGS = /^\.pawl\/standards\.ya?ml$/i;

export function standardsFileIn(paths: string[]): string | undefined {
  const found = paths.filter((path) => SPELLINGS.test(path));
  if (found.length > 1) throw badInput("bad-standards", `There are both ${found.join(" and ")}.`, "Keep one.");
  return found[0];
}

/** The rules in a stored tree, if it has any. A run keeps those that it starts with, so a fault must show by then. */
export async function standardsIn(
  store: SourceStore,
  tree: string,
  files: string[],
): Promise<ReturnType<typeof parseStandards>["rules"] | undefined> {
  const file = standardsFileIn(files);
  const bytes = file && (await store.read(tree, [file])).get(file);
  if (!file || !bytes) return undefined;
  const parser = await import("../../checks/standards/parse.ts");
  const { rules, faults } = parser.parseStandards({ file, text: textOf(bytes) });
  if (faults.length === 0) return rules;
  throw badInput("bad-standards", faults.map(describeFinding).join("\n"), "Mend the file, then start the run.");
}
