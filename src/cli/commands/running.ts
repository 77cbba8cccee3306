import { badInput, EXIT, type ExitCode } from "../../base/pawl-error.ts";
import { startDemo } from "../../runs/demo.ts";
import { hasEnded, runsAt } from "../../runs/find.ts";
import { type PlanReport, planOfRun, planReport } from "../../runs/plan-report.ts";
import { previewRun, startRun } from "../../runs/start.ts";
import { type CommonOptions, placeOf, runNamed } from "../context.ts";
import { engineNamed, offerAdapters, offerAttached } from "../engine-offer.ts";
import { follow } from "../follow.ts";
import { atTerminal, type Lines, paint, print, safe, show } from "../output.ts";
import { renderMermaid, renderPlan } from "../render/plan.ts";
import { withRequest } from "../request.ts";
import { type PlanOptions, wishIn } from "../run-options.ts";
import { arranged, freshArrangements, requirePersonForPolicy, type WorkOptions } from "../work-options.ts";

export async function run(words: string[], given: PlanOptions & WorkOptions & { request?: string }): Promise<ExitCode> {
  const options = withRequest(given);
  const wish = wishIn(words, options);
  if (!wish.task.trim())
    throw badInput("no-task", "The task is blank.", 'Say what you want done: `pawl run "<task>"`.');
  const engine = (await engineNamed(options)) ?? (await offerAttached(options));
  requirePersonForPolicy(options, engine === "attached");
  const arrangements = { ...arranged(freshArrangements(engine), options), approve: options.approve ?? [] };
  const { home } = placeOf(options);
  home.requireApartFrom(wish.workspace);
  await offerAdapters(home, arrangements, options);
  const { journal, proposal, exposure } = await startRun(home, wish, arrangements);
  announce(options, planReport(proposal, exposure));
  return follow(journal, options);
}

/** With nothing to plan from, it draws the plan of the run that is open here. */
export async function plan(
  words: string[],
  options: PlanOptions & { mermaid?: boolean; run?: string },
): Promise<ExitCode> {
  const place = placeOf(options);
  const { json: _, mermaid, workspace: __, controllerRoot: ___, run: name, ...wishes } = options;
  const ofRun =
    name !== undefined ||
    (words.length + Object.keys(wishes).length === 0 && runsAt(place).some((one) => !hasEnded(one)));
  const report = ofRun
    ? planOfRun(runNamed(options, name))
    : planReport(await previewRun(place.home, wishIn(words, options)));
  show(options, report, mermaid ? renderMermaid : renderPlan);
  return EXIT.done;
}

export async function demo(options: CommonOptions & { profile?: string }): Promise<ExitCode> {
  const unattended = !atTerminal(options);
  const started = await startDemo(placeOf(options).home, {
    directory: options.workspace,
    profile: options.profile,
    unattended,
  });
  const { journal, proposal, exposure, unconfined } = started;
  announce(options, planReport(proposal, exposure), [
    "This is a demo. The agent's work is replayed from a model-written recording, and no model is called.",
    `Git, the checks, the tests and the ledger are real. The project is in ${safe(journal.workspace)}.`,
    unattended && "There is no terminal, so a policy approves each stop and the result is applied.",
    unconfined !== null &&
      paint("yellow", `${safe(unconfined.message)} The demo runs only Pawl's own code, so it goes on unconfined.`),
    "",
  ]);
  return follow(journal, options);
}

function announce(options: CommonOptions, report: PlanReport, preface: Lines = []): void {
  print([preface, renderPlan(safe(report)), ""], options.json ? process.stderr : process.stdout);
}
