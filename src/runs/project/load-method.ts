import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { badInput } from "../../base/pawl-error.ts";
import { textOf } from "../../base/text.ts";
import type { Method } from "../../method/method.ts";
import { parseMethod } from "../../method/parse.ts";
import type { Source } from "../../method/read-yaml.ts";
import { weakenings } from "../../method/weakenings.ts";
import { bundled } from "../bundled.ts";
import { isRealFolder, readDocument } from "../plain-files.ts";

const OVERRIDES = ".pawl/method";
const MOST_FILES = 512;
/** What editors and file managers leave behind, and a note for people. */
const LITTER = /^[.#]|~$|\.(?:bak|orig|swp)$|^(?:readme(?:\.\w+)?|thumbs\.db|desktop\.ini)$/i;

/** Pawl's method with the project's own files laid over it. The user must approve whatever `weakens` lists. */
export function loadMethod(workspace?: string): { method: Method; weakens: string[] } {
  const root = bundled();
  const stock = parseMethod(
    filesBelow(root, "method").map((file) => ({ file, text: readFileSync(join(root, file), "utf8") })),
  );
  const files = workspace === undefined ? [] : overridesIn(workspace);
  if (files.length === 0) return { method: stock, weakens: [] };
  const method = parseMethod(files, stock);
  return { method, weakens: weakenings(stock, method) };
}

function overridesIn(workspace: string): Source[] {
  const files = isRealFolder(workspace, OVERRIDES) ? filesBelow(workspace, OVERRIDES) : [OVERRIDES];
  if (files.length > MOST_FILES) {
    throw badInput(
      "bad-method",
      `${OVERRIDES} has more than ${MOST_FILES} files.`,
      "Remove those that are not needed.",
    );
  }
  return files.flatMap((file) => {
    const bytes = readDocument(workspace, file);
    return bytes ? [{ file, text: textOf(bytes) }] : [];
  });
}

/** A link is listed as a file, and so is refused when it is read. */
function filesBelow(root: string, folder: string): string[] {
  return readdirSync(join(root, folder), { withFileTypes: true })
    .filter(({ name }) => !LITTER.test(name))
    .flatMap((entry) => (entry.isDirectory() ? filesBelow(root, `${folder}/${entry.name}`) : `${folder}/${entry.name}`))
    .sort();
}
