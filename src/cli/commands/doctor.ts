import { resolve } from "node:path";
import type { Diagnosis } from "../../base/diagnosis.ts";
import { badInput, EXIT, type ExitCode } from "../../base/pawl-error.ts";
import { diagnose } from "../../runs/doctor.ts";
import { workspaceAt } from "../../runs/home.ts";
import { previewRun } from "../../runs/start.ts";
import { parseEngineCommand } from "../../workers/engines/engine-command.ts";
import { placeOf } from "../context.ts";
import { engineNamed } from "../engine-offer.ts";
import { indented, type Lines, paint, quoted, show } from "../output.ts";
import { requestOf, withRequest, writeRequest } from "../request.ts";
import { type PlanOptions, wishIn } from "../run-options.ts";
import { arranged, freshArrangements, type WorkOptions } from "../work-options.ts";

const MARKS = { pass: paint("green", "✓"), fail: paint("red", "✗"), not_verified: paint("yellow", "?") };

export async function doctor(given: WorkOptions & { request?: string }): Promise<ExitCode> {
  const checks = await examine(withRequest(given));
  show(given, { ok: isWell(checks), checks }, (shown) => renderChecks(shown.checks));
  return isWell(checks) ? EXIT.done : EXIT.failed;
}

/** The request is written even when a check fails, so that it can be run once the cause is mended. */
export async function setup(
  words: string[],
  options: PlanOptions & WorkOptions & { output?: string; dryRun?: boolean },
): Promise<ExitCode> {
  const wish = wishIn(words, options);
  if (!wish.task.trim())
    throw badInput("no-task", "The task is blank.", 'Say what you want done: `pawl setup "<task>"`.');
  await previewRun(placeOf(options).home, wish);
  const checks = await examine(options);
  const anywhere = (line?: string): string | undefined =>
    line && parseEngineCommand(line, process.cwd()).map(quoted).join(" ");
  const request = requestOf({
    ...options,
    prompt: wish.task,
    workspace: wish.workspace,
    engine: options.engineCommand ? undefined : await engineNamed(options),
    engineCommand: anywhere(options.engineCommand),
    reviewerCommand: anywhere(options.reviewerCommand),
    parametersFile: options.parametersFile && resolve(options.parametersFile),
  });
  const file = resolve(options.output ?? "pawl-request.json");
  if (!options.dryRun) writeRequest(file, request);
  show(options, { file: options.dryRun ? null : file, request, ok: isWell(checks), checks }, (shown) => [
    renderChecks(shown.checks),
    "",
    shown.file ? `Start it with \`pawl run --request ${quoted(shown.file)}\`.` : JSON.stringify(shown.request, null, 2),
  ]);
  return isWell(checks) ? EXIT.done : EXIT.failed;
}

async function examine(options: WorkOptions): Promise<Diagnosis[]> {
  const engine = await engineNamed(options);
  const arrangements = {
    ...arranged(freshArrangements(engine ?? "attached"), options),
    approve: options.approve ?? [],
  };
  const [{ home }, workspace] = [placeOf(options), workspaceAt(options.workspace)];
  home.requireApartFrom(workspace);
  return diagnose(home, workspace, arrangements, engine === undefined);
}

function isWell(checks: Diagnosis[]): boolean {
  return checks.every(({ status }) => status !== "fail");
}

function renderChecks(checks: Diagnosis[]): Lines {
  return checks.map(({ name, status, detail, cure }) => [
    `${MARKS[status]} ${paint("bold", name)}: ${detail}`,
    cure && indented(cure, "    "),
  ]);
}
