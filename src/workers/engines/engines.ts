import { badInput } from "../../base/pawl-error.ts";
import { findProgram, isExecutable } from "../../sandbox/paths.ts";
import { accessWith, NO_GRANT, refuseBroker, usualVariables } from "./access.ts";
import { install, packageOf, requireNodeFor, throughOwnAdapter } from "./adapter.ts";
import { CLAUDE } from "./claude.ts";
import { CODEX } from "./codex.ts";
import { COPILOT } from "./copilot.ts";
import { CURSOR } from "./cursor.ts";
import type { Adapter, Engine, EngineChoice } from "./engine.ts";
import { GEMINI } from "./gemini.ts";
import { KIRO, KIRO_V2 } from "./kiro/kiro.ts";
import { OPENCODE } from "./opencode/opencode.ts";
import { QWEN } from "./qwen.ts";
import { variablesIn } from "./user-settings.ts";

export type { EngineChoice } from "./engine.ts";
export { parseEngineCommand } from "./engine-command.ts";

/** Those that the contract suite has tried come first. */
export const ENGINES: readonly Engine[] = [OPENCODE, CLAUDE, CODEX, GEMINI, COPILOT, QWEN, KIRO, KIRO_V2, CURSOR];

export interface EngineDescription extends Pick<Engine, "title" | "unasked"> {
  /** The credentials that a job can see. */
  credential: string | null;
  /** The hosts that a job can reach, apart from package registries. */
  hosts: string[];
  /** What the engine itself states of its usage. */
  meters: { tokens: boolean; cost: boolean };
}

/** The names of the engines that are installed: those with a login first, and last those that cannot run yet. */
export async function findEngines(): Promise<string[]> {
  const installed = ENGINES.filter((engine) => isOnPath(engine) || findProgram(engine.adapter?.program ?? ""));
  const ranked = await Promise.all(
    installed.map(async (engine) => ({ engine, rank: await rankOf(engine).catch(() => 2) })),
  );
  return ranked.sort((a, b) => a.rank - b.rank).map(({ engine }) => engine.name);
}

/** It needs no adapter yet, so that a missing login is reported before the user is asked to install one. */
export async function describeEngine(choice: EngineChoice): Promise<EngineDescription> {
  const engine = engineFor(choice);
  if (!missingAdapter(engine)) launchCommand(engine);
  const api = choice.broker?.api ?? engine.apis[0];
  if (choice.broker && !(api && engine.apis.includes(api))) refuseBroker(engine);
  const access = choice.broker ? undefined : await engine.access(choice.model);
  const credentials = [access?.credential ?? [], Object.keys(allowedVariables(choice))].flat();
  return {
    title: engine.title,
    credential: credentials.join(", ") || null,
    hosts: [...new Set([...(access?.hosts ?? []), ...choice.hosts])],
    unasked: engine.unasked,
    meters: { tokens: ["turn", "conversation"].includes(engine.tokensCover), cost: engine.statesCost },
  };
}

export function adapterNeeded(choice: EngineChoice): { package: string; megabytes: number } | null {
  const adapter = missingAdapter(engineFor(choice));
  return adapter ? { package: packageOf(adapter), megabytes: adapter.megabytes } : null;
}

export async function installAdapter(choice: EngineChoice, onActivity: (text: string) => void): Promise<void> {
  const adapter = missingAdapter(engineFor(choice));
  if (!adapter) return;
  onActivity(`installing ${packageOf(adapter)}`);
  await install(adapter, choice.adapters);
}

export function engineFor(choice: EngineChoice): Engine {
  if (choice.command?.length) return commandEngine(choice.command);
  const engine = ENGINES.find((row) => row.name === choice.name);
  if (engine) return isOnPath(engine) ? engine : (throughOwnAdapter(engine, choice.adapters) ?? engine);
  throw badInput(
    "unknown-engine",
    `Pawl knows no engine called "${choice.name}".`,
    `Give --engine one of ${ENGINES.map((row) => row.name).join(", ")}, or start any ACP agent with --engine-command.`,
  );
}

/** What starts the engine, with its program as an absolute path. */
export function launchCommand(engine: Engine): string[] {
  const [name = "", ...words] = engine.command;
  const isPath = name.includes("/");
  const program = isPath ? name : findProgram(name);
  if (program && isExecutable(program)) return [program, ...words];
  const adapter = missingAdapter(engine);
  if (adapter) {
    const fix = `Install it with \`npm install -g ${packageOf(adapter)}\`.`;
    throw badInput("adapter-missing", `${engine.title} needs an ACP adapter.`, fix);
  }
  const fault = isPath ? "is not an executable file" : "is not on PATH";
  throw badInput("engine-not-installed", `"${engine.adapter?.program ?? name}" ${fault}.`, engine.install);
}

export function allowedVariables(choice: EngineChoice): Record<string, string> {
  return variablesIn(choice.env, process.env);
}

async function rankOf(engine: Engine): Promise<number> {
  missingAdapter(engine);
  return (await engine.access(undefined)).credential ? 0 : 1;
}

function isOnPath({ command: [name = ""] }: Engine): boolean {
  return name.includes("/") || findProgram(name) !== null;
}

function missingAdapter(engine: Engine): Adapter | undefined {
  if (!engine.adapter || isOnPath(engine) || !findProgram(engine.adapter.program)) return undefined;
  requireNodeFor(engine);
  return engine.adapter;
}

/** An agent that Pawl knows nothing about gets an empty HOME and only what the user grants. */
function commandEngine(command: string[]): Engine {
  return {
    name: "command",
    title: command.map((word) => word.replace(/^\/.*\//, "")).join(" "),
    install: "Install it, or correct --engine-command.",
    logIn: "It starts with an empty HOME, so pass its key with --allow-env NAME.",
    command,
    tokensCover: "turn",
    statesCost: true,
    unasked: ["commands", "filesystem.read", "filesystem.write", "mcp"],
    readsProjectAt: "session",
    apis: ["openai", "anthropic", "gemini"],
    access: async () => accessWith(NO_GRANT, () => ({})),
    brokered: (link) => accessWith(NO_GRANT, () => ({ env: usualVariables(link) })),
  };
}
