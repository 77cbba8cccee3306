import { rmSync } from "node:fs";
import { digestOf } from "../base/digest.ts";
import { badInput } from "../base/pawl-error.ts";
import type { WorkerLabel } from "../flow/events.ts";
import { SPACE_DIR } from "../method/compose.ts";
import { sandboxProblem } from "../sandbox/open.ts";
import { describeEngine, type EngineChoice } from "../workers/engines/engines.ts";
import type { Home } from "./home.ts";
import { Journal } from "./journal.ts";
import { readDocument } from "./plain-files.ts";
import { type Proposal, propose, type Wish } from "./propose.ts";
import { type Setup, setupOf } from "./setup.ts";

const MOST_TASK_CHARACTERS = 64_000;
const RULE_FILES = ["org", "team", "project"].map((scope) => `${SPACE_DIR}/memory/${scope}.md`);

export type Arrangements = Pick<
  Setup,
  "worker" | "isolation" | "container" | "idleSeconds" | "approve" | "applyWhenDone"
>;

/** Who will work, and what they can see and reach. */
export interface Exposure extends WorkerLabel {
  credential: string | null;
  hosts: string[];
}

/** Refuses before anything is recorded, so that a run which exists can also start. */
export async function startRun(
  home: Home,
  wish: Wish,
  arrangements: Arrangements,
): Promise<{ journal: Journal; proposal: Proposal; exposure: Exposure }> {
  const task = wish.task.replaceAll("\r\n", "\n").trim();
  if (task.length > MOST_TASK_CHARACTERS) {
    const fix = "Put the detail in a file of the project, and name that file in the task.";
    throw badInput("too-long", `A task may have ${MOST_TASK_CHARACTERS} characters at most.`, fix);
  }
  const rules = RULE_FILES.map((path) => ({ path, content: readDocument(wish.workspace, path) }));
  const exposure = await exposureOf(arrangements);
  const proposal = await propose(home, { ...wish, task });
  const { id: run, method, snapshot, plan, limits } = proposal;
  const digests = rules.flatMap(({ path, content }) => (content ? [[path, digestOf(content)]] : []));
  const setup = bytesOf({ ...arrangements, method, snapshot, rules: Object.fromEntries(digests) });
  const journal = Journal.begin(
    home,
    wish.workspace,
    {
      type: "run.started",
      run,
      task,
      plan,
      limits,
      source: snapshot.tree,
      setup: digestOf(setup),
      worker: labelOf(exposure),
    },
    [setup, ...rules.flatMap(({ content }) => content ?? [])],
  );
  return { journal, proposal, exposure };
}

/** What a run here would be. Nothing goes on record. */
export async function previewRun(home: Home, wish: Wish): Promise<Proposal> {
  const proposal = await propose(home, wish);
  rmSync(home.runDir(proposal.id), { recursive: true, force: true });
  return proposal;
}

export interface Adjustment extends Partial<Pick<Setup, "isolation" | "container" | "idleSeconds">> {
  engine: Partial<EngineChoice>;
}

/** Lets a run that failed for want of a host, a key or another model go on with its work kept. Grants add up. */
export async function adjustRun(
  journal: Journal,
  { engine, isolation, container, idleSeconds }: Adjustment,
): Promise<void> {
  const old = setupOf(journal);
  let { worker } = old;
  if (worker.kind === "acp") {
    const was = worker.engine;
    const program = engine.name ? { name: engine.name, command: engine.command } : was;
    const [hosts, env] = [union(was.hosts, engine.hosts), union(was.env, engine.env)];
    worker = { kind: "acp", engine: { ...program, model: engine.model ?? was.model, hosts, env } };
  } else if (Object.values(engine).some(Boolean)) {
    throw badInput("not-adjustable", "This run has no engine to adjust.", "Resume it without engine options.");
  }
  const setup = {
    ...old,
    worker,
    isolation: isolation ?? old.isolation,
    container: container ?? old.container,
    idleSeconds: idleSeconds ?? old.idleSeconds,
  };
  const blob = bytesOf(setup);
  const event = { setup: digestOf(blob), worker: labelOf(await exposureOf(setup)) };
  journal.record({ type: "run.reconfigured", ...event }, [blob]);
}

async function exposureOf({
  worker,
  isolation,
  container,
}: Pick<Setup, "worker" | "isolation" | "container">): Promise<Exposure> {
  const confined = isolation !== "trusted-host";
  const titles = { attached: "an attached agent", replay: "a replayed recording" };
  const described =
    worker.kind === "acp"
      ? await describeEngine(worker.engine)
      : { title: titles[worker.kind], credential: null, hosts: [] };
  const problem = await sandboxProblem({ isolation, container });
  if (problem) throw problem;
  return { kind: worker.kind, confined, ...described };
}

function labelOf({ kind, title, confined }: Exposure): WorkerLabel {
  return { kind, title, confined };
}

function bytesOf(setup: Setup): Buffer {
  return Buffer.from(JSON.stringify(setup));
}

function union(first: string[], second: string[] = []): string[] {
  return [...new Set([...first, ...second])];
}
