import { realpathSync, statSync } from "node:fs";
import { basename, dirname } from "node:path";
import { badInput, type ExitCode } from "../../base/pawl-error.ts";
import { readDocument } from "../../runs/plain-files.ts";
import { readOperations } from "../../runs/project/operations.ts";
import { recompose as proposePlan, reviseInput as proposeText } from "../../runs/recompose.ts";
import { setupOf } from "../../runs/setup.ts";
import { runNamed } from "../context.ts";
import { follow } from "../follow.ts";
import { type ComposeOptions, compositionIn } from "../run-options.ts";

/** It reads the project's operations afresh too, which is how one that waits for a command gets it. */
export function recompose(
  name: string | undefined,
  options: ComposeOptions & { redo?: string[]; reason?: string },
): Promise<ExitCode> {
  const journal = runNamed(options, name);
  const { redo, reason } = options;
  proposePlan(journal, {
    ...compositionIn(options),
    operations: readOperations(journal.workspace, setupOf(journal).method),
    redo,
    reason,
  });
  return follow(journal, options);
}

export function reviseInput(
  document: string,
  name: string | undefined,
  options: ComposeOptions & { file?: string; note?: string },
): Promise<ExitCode> {
  const { file, note } = options;
  if ((file === undefined) === !note?.trim()) {
    throw badInput(
      "bad-usage",
      "Say what is to change, in one way.",
      'Give --note "what to change", or --file with the new text.',
    );
  }
  const journal = runNamed(options, name);
  proposeText(journal, document, note ? { note } : { content: contentOf(file ?? "") });
  return follow(journal, options);
}

function contentOf(file: string): Buffer {
  const real = statSync(file, { throwIfNoEntry: false }) && realpathSync(file);
  const content = real && readDocument(dirname(real), basename(real));
  if (content) return content;
  throw badInput("no-file", `There is no file ${file}.`, "Give --file the path of the new text.");
}
