import { rmSync } from "node:fs";
import { digestOf } from "../base/digest.ts";
import { badInput } from "../base/pawl-error.ts";
import { someOf, textOf } from "../base/text.ts";
import { holderOf } from "../ledger/lease.ts";
import { SPACE_DIR } from "../method/compose.ts";
import type { Method } from "../method/method.ts";
import { postureOf } from "../method/posture.ts";
import { busy } from "./busy.ts";
import { Confines } from "./confines.ts";
import { type Exposure, exposureOf, labelOf, tryEngine } from "./exposure.ts";
import type { Home } from "./home.ts";
import { Journal } from "./journal.ts";
import { readDocument } from "./plain-files.ts";
import { projectPolicyText } from "./policy/load.ts";
import { type Proposal, propose, type Wish } from "./propose.ts";
import { type Arrangements, enginesIn, type Setup, setupOf } from "./setup.ts";

const MOST_TASK_CHARACTERS = 64_000;

/** Refuses before anything is recorded, so that a run which exists can also start. */
export async function startRun(
  home: Home,
  wish: Wish,
  arrangements: Arrangements,
): Promise<{ journal: Journal; proposal: Proposal; exposure: Exposure }> {
  const { workspace } = wish;
  const task = wish.task.replaceAll("\r\n", "\n").trim();
  if (task.length > MOST_TASK_CHARACTERS) {
    const fix = "Put the detail in a file of the project, and name that file in the task.";
    throw badInput("too-long", `A task may have ${MOST_TASK_CHARACTERS} characters at most.`, fix);
  }
  home.requireApartFrom(workspace);
  const memory = ["org", "team", "project"].flatMap((scope) => {
    const path = `${SPACE_DIR}/memory/${scope}.md`;
    const content = readDocument(workspace, path);
    return content ? [{ scope, path, content }] : [];
  });
  const posture = postureOf(Object.fromEntries(memory.map(({ scope, content }) => [scope, textOf(content)])));
  const policy = projectPolicyText(workspace);
  const confines = new Confines(home, workspace, { ...arrangements, policy });
  confines.requireAllowed();
  const probe = async (): Promise<[Exposure, string[]]> => [
    await exposureOf(home, arrangements, confines),
    await modelsOffered(home, confines, arrangements),
  ];
  const [[exposure, offered], proposal] = await settled(probe(), propose(home, { ...wish, task }, confines));
  const { id: run, method, snapshot, shelf, roots, lessons, plan, limits, adopted, weakens } = proposal;
  requireModels(method, arrangements, offered);
  const rules = Object.fromEntries(memory.map(({ path, content }) => [path, digestOf(content)]));
  const setup = bytesOf({ ...arrangements, method, snapshot, shelf, roots, rules, lessons, posture, policy });
  const started = {
    run,
    task,
    plan,
    limits,
    adopted,
    weakens,
    source: snapshot.tree,
    setup: digestOf(setup),
    worker: labelOf(exposure),
  };
  const journal = Journal.begin(home, workspace, { type: "run.started", ...started }, [
    setup,
    ...memory.map(({ content }) => content),
    ...proposal.blobs,
  ]);
  return { journal, proposal, exposure };
}

/** What a run here would be. Nothing goes on record. */
export async function previewRun(home: Home, wish: Wish): Promise<Proposal> {
  home.requireApartFrom(wish.workspace);
  const terms = {
    worker: { kind: "attached" },
    isolation: "sandbox",
    approve: [],
    policy: projectPolicyText(wish.workspace),
  } satisfies Partial<Setup>;
  const confines = new Confines(home, wish.workspace, terms);
  if (confines.policy.broken) throw confines.policy.broken;
  const proposal = await propose(home, wish, confines);
  rmSync(home.runDir(proposal.id), { recursive: true, force: true });
  return proposal;
}

/** Lets a run go on with its work kept and another engine, model, host or fence. */
export async function rearrange(journal: Journal, change: (old: Arrangements) => Arrangements): Promise<void> {
  const old = setupOf(journal);
  const setup = { ...old, ...change(old) };
  const confines = new Confines(journal.home, journal.workspace, setup);
  const worker = labelOf(await exposureOf(journal.home, setup, confines));
  requireModels(setup.method, setup, await modelsOffered(journal.home, confines, setup));
  const blob = bytesOf(setup);
  const event = { type: "run.reconfigured", setup: digestOf(blob), worker } as const;
  // A driver keeps what it started with, and the record must not say otherwise.
  if (!journal.recordIf(() => (holderOf(journal.home.ledger, journal.id) ? undefined : event), [blob]))
    throw busy(journal);
}

/** Of an agent that Pawl knows only by its command, there is no login to check. */
async function modelsOffered(home: Home, confines: Confines, arrangements: Arrangements): Promise<string[]> {
  const offered: string[] = [];
  const asksModels = Object.keys(arrangements.models).length > 0;
  for (const engine of enginesIn(arrangements))
    if (!engine.command || asksModels) offered.push(...(await tryEngine(home, confines, engine)));
  return offered;
}

function requireModels({ roles }: Method, { models }: Arrangements, offered: string[]): void {
  for (const [role, model] of Object.entries(models)) {
    if (role !== "reviewer" && !Object.hasOwn(roles, role)) {
      throw badInput(
        "unknown-role",
        `There is no role called "${role}".`,
        `Use reviewer, or one of: ${Object.keys(roles).join(", ")}.`,
      );
    }
    if (offered.length > 0 && !offered.includes(model))
      throw badInput("unknown-model", `No model "${model}" is offered.`, `Use one of: ${someOf(offered, 40)}.`);
  }
}

/** Both run at once, and neither is left running when the other fails. */
async function settled<First, Second>(first: Promise<First>, second: Promise<Second>): Promise<[First, Second]> {
  await Promise.allSettled([first, second]);
  return Promise.all([first, second]);
}

function bytesOf(setup: Setup): Buffer {
  return Buffer.from(JSON.stringify(setup));
}
