import { rmSync } from "node:fs";
import { join } from "node:path";
import { describeSecretReference } from "../base/secret-reference.ts";
import type { WorkerLabel } from "../flow/events.ts";
import type { Scope } from "../policy/layer.ts";
import { sandboxProblem } from "../sandbox/open.ts";
import { resolveBroker } from "../workers/broker/resolve.ts";
import { describeEngine, type EngineChoice, engineFor } from "../workers/engines/engines.ts";
import { type Confines, withAdapters } from "./confines.ts";
import type { Home } from "./home.ts";
import { type Arrangements, enginesIn } from "./setup.ts";

/** Who will work, what they can see and reach, and what Pawl can and cannot hold them to. */
export interface Exposure extends WorkerLabel {
  isolation: string;
  credential: string | null;
  hosts: string[];
  /** Where the broker's key is kept, and whom it is sent to. */
  broker: string | null;
  grants: string[];
  /** The limits whose use Pawl cannot see. */
  unmetered: ("requests" | "tokens" | "costUsd")[];
  /** The scopes in which the user has rules that an engine does not always ask about. */
  ungated: string[];
}

const TITLES = { attached: "an attached agent", replay: "a replayed recording" };

/** The fence keeps these rules, or publication does, whatever an engine asks. */
const HELD_ANYWAY: Scope[] = ["filesystem.read", "filesystem.write"];

export async function exposureOf(home: Home, arrangements: Arrangements, confines: Confines): Promise<Exposure> {
  const { worker, reviewer, isolation, container, parallel } = arrangements;
  confines.requireAllowed();
  const engines = enginesIn(arrangements).map((engine) => withAdapters(engine, home));
  const described = await Promise.all(engines.map(describeEngine));
  const brokers = engines.flatMap((engine) =>
    engine.broker ? [resolveBroker(engine.broker, engineFor(engine).apis)] : [],
  );
  const problem = isolation === "trusted-host" ? null : await sandboxProblem({ isolation, container });
  if (problem) throw problem;
  const all = (seen: (index: number) => boolean | undefined): boolean =>
    worker.kind === "acp" && engines.every((_, index) => seen(index));
  const brokered = all((index) => engines[index]?.broker !== undefined);
  const seen = {
    requests: brokered,
    tokens: all((index) => engines[index]?.broker !== undefined || described[index]?.meters.tokens),
    costUsd: all((index) => described[index]?.meters.cost),
  };
  const unasked =
    worker.kind === "attached"
      ? ["commands", "mcp", "network", "filesystem.read"]
      : described
          .flatMap((engine) => engine.unasked)
          .filter((scope) => isolation === "trusted-host" || !HELD_ANYWAY.includes(scope as Scope));
  return {
    kind: worker.kind,
    title: worker.kind === "acp" ? (described[0]?.title ?? "") : TITLES[worker.kind],
    reviewer: reviewer && described.at(-1)?.title,
    brokered,
    confined: isolation !== "trusted-host",
    parallel: worker.kind === "attached" ? 1 : parallel,
    isolation,
    credential: [...new Set(described.flatMap(({ credential }) => credential ?? []))].join("; ") || null,
    hosts: [...new Set(described.flatMap(({ hosts }) => hosts))],
    broker:
      [
        ...new Set(brokers.map(({ key, url }) => `${describeSecretReference(key)}, sent only to ${new URL(url).host}`)),
      ].join("; ") || null,
    grants: confines.granted,
    unmetered: (["requests", "tokens", "costUsd"] as const).filter((limit) => !seen[limit]),
    ungated: [...new Set(unasked)].filter((scope) => confines.policy.restricts(scope as Scope)),
  };
}

export function labelOf({ kind, title, reviewer, brokered, confined, parallel }: Exposure): WorkerLabel {
  return { kind, title, reviewer, brokered, confined, parallel };
}

/** Starts an engine behind the fence, with no model call, to see that its login and model work there. Gives its models. */
export async function tryEngine(home: Home, confines: Confines, engine: EngineChoice): Promise<string[]> {
  const { probeEngine } = await import("../workers/acp/probe.ts");
  home.ensure();
  const sandbox = await confines.open();
  const scratchDir = join(home.runDir(`probe-${process.pid}`));
  try {
    return (await probeEngine({ ...confines.forEngine(engine, []), sandbox, scratchDir, env: {} })).models;
  } finally {
    await sandbox.close();
    rmSync(scratchDir, { recursive: true, force: true });
  }
}
