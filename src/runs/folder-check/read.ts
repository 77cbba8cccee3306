import { existsSync, readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { type Digest, digestOf } from "../../base/digest.ts";
import { RECORDS_DIR } from "../../base/layout.ts";
import { messageOf, PawlError } from "../../base/pawl-error.ts";
import { textOf } from "../../base/text.ts";
import type { FolderResult, Texts } from "../../checks/folders/folder.ts";
import { checkSpec, SPEC_FILE } from "../../checks/folders/kiro.ts";
import { checkRecord, TRACE_FILE } from "../../checks/folders/record.ts";
import { type AidlcRecord, PHASE, STATE_FILE } from "../../checks/folders/record-documents.ts";
import type { CheckFinding } from "../../checks/result.ts";
import { artifactsOf } from "../../method/method.ts";
import { readDocument } from "../plain-files.ts";
import { loadMethod } from "../project/load-method.ts";
import { type Folder, filesBelow } from "./find.ts";

/** Paths are from the folder itself. */
export interface CheckedFolder extends FolderResult {
  format: "aidlc-1" | "aidlc-2" | "pawl" | "kiro";
  digests: Map<string, Digest>;
  unreadable: CheckFinding[];
}

const MEMORY = ["org", "team", "project"].map((scope) => `../../memory/${scope}.md`);
/** What editors and file managers leave beside a document. */
const LITTER = /(?:^|\/)(?:\.|~\$)/;
const VERSION_2_FOLDER = /^(?:ideation\/|inception\/requirements-analysis\/)|\/code-generation\//i;

const methods = new Map<string | undefined, AidlcRecord["artifacts"]>();

export function checkFolder(directory: string, kind: Folder["kind"]): CheckedFolder {
  const paths =
    kind === "kiro" ? readdirSync(directory).filter((name) => SPEC_FILE.test(name)) : recordFiles(directory);
  const texts: Texts = new Map();
  const seen: Pick<CheckedFolder, "digests" | "unreadable"> = { digests: new Map(), unreadable: [] };
  for (const file of paths) {
    try {
      const bytes = readDocument(directory, file);
      if (!bytes) continue;
      texts.set(file, textOf(bytes));
      seen.digests.set(file, digestOf(bytes));
    } catch (error) {
      const fix = error instanceof PawlError ? error.fix : "Make it readable.";
      seen.unreadable.push({ file, line: 1, problem: messageOf(error), fix });
    }
  }
  if (kind === "kiro") return { ...seen, ...checkSpec(texts), format: "kiro" };
  if (existsSync(join(directory, "audit/pawl.md")))
    return { ...seen, ...checkRecord({ version: 2, texts, artifacts: artifactsFor(directory) }), format: "pawl" };
  const isSecond = [...texts].some(
    ([path, text]) => VERSION_2_FOLDER.test(path) || (STATE_FILE.test(path) && text.includes("**State Version**")),
  );
  const version = isSecond ? 2 : 1;
  return { ...seen, ...checkRecord({ version, texts }), format: `aidlc-${version}` };
}

function recordFiles(directory: string): string[] {
  const isRead = (path: string): boolean =>
    PHASE.test(path)
      ? /\.md$/i.test(path) || TRACE_FILE.test(path)
      : STATE_FILE.test(path) || path === "project-description.json";
  const own = filesBelow(directory).filter((path) => isRead(path) && !LITTER.test(path));
  return [...own, ...(/\/intents\/[^/]+$/.test(directory) ? MEMORY : [])];
}

/** With the overrides of the project that the record lies in. */
function artifactsFor(directory: string): AidlcRecord["artifacts"] {
  const project = directory.includes(`/${RECORDS_DIR}/`) ? resolve(directory, "../../../../..") : undefined;
  if (!methods.has(project)) {
    const stages = Object.values(loadMethod(project).method.stages);
    const entries = stages.flatMap((stage) =>
      artifactsOf(stage).map((one) => [`${stage.slug}/${one.id}`, one] as const),
    );
    methods.set(project, new Map(entries));
  }
  return methods.get(project);
}
