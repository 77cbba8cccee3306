import { badInput } from "../base/pawl-error.ts";
import { parseSecretReference } from "../base/secret-reference.ts";
import type { Arrangements } from "../runs/setup.ts";
import type { Isolation } from "../sandbox/sandbox.ts";
import type { BrokerChoice, EngineChoice, ProviderApi } from "../workers/engines/engine.ts";
import { parseEngineCommand } from "../workers/engines/engine-command.ts";
import type { CommonOptions } from "./context.ts";
import { atTerminal } from "./output.ts";

// From the options that say who works, and where, to a run's arrangements.

export interface WorkOptions extends CommonOptions {
  engine?: string;
  engineCommand?: string;
  reviewerEngine?: string;
  reviewerCommand?: string;
  model?: string[];
  auth?: "native" | "broker";
  key?: string;
  providerUrl?: string;
  providerApi?: ProviderApi;
  reviewerKey?: string;
  reviewerProviderUrl?: string;
  installAdapter?: boolean;
  allowHost?: string[];
  allowEnv?: string[];
  isolation?: Isolation;
  image?: string;
  containerRuntime?: string;
  allowHostExecution?: boolean;
  parallel?: number;
  idleTimeoutS?: number;
  approve?: string[];
}

const FOR_A_ROLE = /^([a-z][a-z-]*)=(.+)$/i;

export function freshArrangements(engine: string): Arrangements {
  return {
    worker: engine === "attached" ? { kind: engine } : { kind: "acp", engine: { name: engine, hosts: [], env: [] } },
    models: {},
    isolation: "sandbox",
    hostExecution: false,
    idleSeconds: 600,
    parallel: 4,
    approve: [],
    applyWhenDone: false,
  };
}

/** What the options leave out stays as it was, and hosts and variables add up. */
export function arranged(old: Arrangements, options: WorkOptions): Arrangements {
  const {
    isolation = old.isolation,
    image = old.container?.image,
    containerRuntime: runtime = old.container?.runtime,
  } = options;
  if (options.isolation === "trusted-host" && !options.allowHostExecution) {
    const message = "With trusted-host, the agent and the code that it writes can do all that you can.";
    throw badInput("unconfirmed-host-execution", message, "Add --allow-host-execution if you mean it.");
  }
  if (options.image && isolation !== "container")
    throw badInput("bad-usage", "--image is for containers.", "Add --isolation container.");
  const byRole = (options.model ?? []).flatMap((given) => {
    const [, role, model] = FOR_A_ROLE.exec(given) ?? [];
    return role ? [[role.toLowerCase(), model]] : [];
  });
  const engine = old.worker.kind === "acp" ? authorIn(old.worker.engine, options) : undefined;
  if (!engine && (options.engineCommand || ![undefined, "attached"].includes(options.engine?.toLowerCase()))) {
    throw badInput(
      "not-adjustable",
      "This run has no engine to replace.",
      "Resume it without --engine and --engine-command.",
    );
  }
  return {
    ...old,
    worker: engine ? { kind: "acp", engine } : old.worker,
    reviewer: reviewerIn(old.reviewer, engine, options),
    models: { ...old.models, ...Object.fromEntries(byRole) },
    isolation,
    container: isolation === "container" && image ? { image, runtime } : undefined,
    hostExecution: old.hostExecution || options.allowHostExecution === true,
    idleSeconds: options.idleTimeoutS ?? old.idleSeconds,
    parallel: options.parallel ?? old.parallel,
  };
}

function authorIn(old: EngineChoice, options: WorkOptions): EngineChoice {
  const engine = granted(programIn(options.engine, options.engineCommand, old) ?? old, options);
  const model = options.model?.findLast((given) => !FOR_A_ROLE.test(given)) ?? engine.model;
  return {
    ...engine,
    model,
    broker: brokerIn(engine.broker, options.auth, options.key, options.providerUrl, options.providerApi),
  };
}

/** Another vendor's engine never gets the author's key or address. */
function reviewerIn(
  old: EngineChoice | undefined,
  author: EngineChoice | undefined,
  options: WorkOptions,
): EngineChoice | undefined {
  const program = programIn(options.reviewerEngine, options.reviewerCommand, old) ?? old;
  if (!program) return undefined;
  const shared = author?.broker && (author.name === program.name ? author.broker : {});
  return {
    ...granted(program, options),
    broker: brokerIn(program.broker ?? shared, options.auth, options.reviewerKey, options.reviewerProviderUrl),
  };
}

/** Nothing where the options name none. A different engine starts without the last one's model and key. */
function programIn(
  named: string | undefined,
  commandLine: string | undefined,
  old?: EngineChoice,
): EngineChoice | undefined {
  const command = commandLine === undefined ? undefined : parseEngineCommand(commandLine, process.cwd());
  const name = command ? "command" : named?.trim().toLowerCase();
  if (name === undefined) return undefined;
  return name === old?.name ? { ...old, command } : { name, command, hosts: [], env: [], broker: old?.broker && {} };
}

function granted(engine: EngineChoice, { allowHost = [], allowEnv = [] }: WorkOptions): EngineChoice {
  return {
    ...engine,
    hosts: [...new Set([...engine.hosts, ...allowHost])],
    env: [...new Set([...engine.env, ...allowEnv])],
  };
}

function brokerIn(
  old: BrokerChoice | undefined,
  auth: WorkOptions["auth"],
  key?: string,
  url?: string,
  api?: ProviderApi,
): BrokerChoice | undefined {
  if (auth === "broker" || (old && auth !== "native"))
    return {
      key: key === undefined ? old?.key : parseSecretReference(key),
      url: url ?? old?.url,
      api: api ?? old?.api,
    };
  if (key === undefined && url === undefined && api === undefined) return undefined;
  throw badInput("bad-usage", "A key or a provider's address is for the broker.", "Add --auth broker.");
}

/** Otherwise an attached agent, finding itself stopped, could wave itself through. */
export function requirePersonForPolicy(options: WorkOptions, attached: boolean): void {
  if (!attached || !options.approve?.length || atTerminal(options)) return;
  const message = "An attached run takes --approve only from a person at a terminal.";
  throw badInput("needs-terminal", message, "Leave it out, and a person will be asked at each stop.");
}
