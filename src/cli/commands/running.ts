import { badInput, EXIT, type ExitCode } from "../../base/pawl-error.ts";
import { startDemo } from "../../runs/demo.ts";
import { workspaceAt } from "../../runs/home.ts";
import { type PlanReport, planReport } from "../../runs/plan-report.ts";
import type { Wish } from "../../runs/propose.ts";
import type { WorkerChoice } from "../../runs/setup.ts";
import { previewRun, startRun } from "../../runs/start.ts";
import { ENGINES, findEngines } from "../../workers/engines/engines.ts";
import { type CommonOptions, placeOf } from "../context.ts";
import { follow } from "../follow.ts";
import { atTerminal, type Lines, paint, print, safe, show } from "../output.ts";
import { renderPlan } from "../render/plan.ts";
import {
  containerIn,
  engineIn,
  isolationIn,
  limitsIn,
  type PlanOptions,
  requirePersonForPolicy,
  type WorkOptions,
} from "../run-options.ts";

const DEFAULT_IDLE_SECONDS = 600;

export async function run(words: string[], options: PlanOptions & WorkOptions): Promise<ExitCode> {
  const wish = wishIn(words, options);
  if (!wish.task.trim())
    throw badInput("no-task", "The task is blank.", 'Say what you want done: `pawl run "<task>"`.');
  const isolation = isolationIn(options) ?? "sandbox";
  const worker = await workerIn(options);
  requirePersonForPolicy(options, worker.kind === "attached");
  const { journal, proposal, exposure } = await startRun(placeOf(options).home, wish, {
    worker,
    isolation,
    container: containerIn(options),
    idleSeconds: options.idleTimeoutS ?? DEFAULT_IDLE_SECONDS,
    approve: options.approve ?? [],
    applyWhenDone: false,
  });
  announce(options, planReport(proposal, exposure));
  return follow(journal, options);
}

export async function plan(words: string[], options: PlanOptions): Promise<ExitCode> {
  show(options, planReport(await previewRun(placeOf(options).home, wishIn(words, options))), renderPlan);
  return EXIT.done;
}

export async function demo(options: CommonOptions): Promise<ExitCode> {
  const unattended = !atTerminal(options);
  const started = await startDemo(placeOf(options).home, { directory: options.workspace, unattended });
  const { journal, proposal, exposure, unconfined } = started;
  announce(options, planReport(proposal, exposure), [
    "This is a demo. The agent's work is replayed from a model-written recording, and no model is called.",
    `Git, the checks, the tests and the ledger are real. The project is in ${safe(journal.workspace)}.`,
    unattended && "There is no terminal, so a policy approves both stops and the result is applied.",
    unconfined !== null &&
      paint("yellow", `${safe(unconfined.message)} The demo runs only Pawl's own code, so it goes on unconfined.`),
    "",
  ]);
  return follow(journal, options);
}

function announce(options: CommonOptions, report: PlanReport, preface: Lines = []): void {
  print([preface, renderPlan(safe(report)), ""], options.json ? process.stderr : process.stdout);
}

function wishIn(words: string[], options: PlanOptions): Wish {
  const { prompt, profile, pace, depth, reviewCap } = options;
  if (prompt !== undefined && words.length > 0) {
    throw badInput("bad-usage", "The task was given both as an argument and as --prompt.", "Give it once, in quotes.");
  }
  const task = prompt ?? words.join(" ");
  return {
    workspace: workspaceAt(options.workspace),
    task,
    profile,
    pace,
    depth,
    reviewCap,
    limits: limitsIn(options),
  };
}

async function workerIn(options: WorkOptions): Promise<WorkerChoice> {
  const { name: asked, command, model, hosts = [], env = [] } = engineIn(options);
  if (asked === "attached") return { kind: "attached" };
  const name = asked ?? (await findEngines())[0];
  if (name !== undefined) return { kind: "acp", engine: { name, command, model, hosts, env } };
  const none = `No engine was found on PATH (Pawl looked for ${ENGINES.map(({ title }) => title).join(", ")}).`;
  if (atTerminal(options)) {
    const { agree } = await import("../prompt.ts");
    const offer = `${none}\nRun attached, so that an agent you already use does the work through \`pawl next\`?`;
    if (await agree(offer).catch(() => false)) return { kind: "attached" };
  }
  const ways =
    "Add `--engine attached` to have an agent that you already use do the work, or name an ACP agent with --engine-command.";
  throw badInput("no-engine", none, [ways, ...ENGINES.map(({ install }) => install)].join("\n"));
}
