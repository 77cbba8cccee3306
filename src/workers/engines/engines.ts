import { badInput } from "../../base/pawl-error.ts";
import { findProgram, isExecutable } from "../../sandbox/paths.ts";
import { usualVariables, withoutLogin } from "./brokered.ts";
import type { Engine, EngineChoice } from "./engine.ts";
import { OPENCODE } from "./opencode/opencode.ts";

export type { EngineChoice } from "./engine.ts";
export { parseEngineCommand } from "./engine-command.ts";

export const ENGINES: readonly Engine[] = [OPENCODE];

export interface EngineDescription {
  title: string;
  /** The credentials that a job can see. */
  credential: string | null;
  /** The hosts that a job can reach, apart from package registries. */
  hosts: string[];
}

/** The names of the engines that are on PATH. */
export async function findEngines(): Promise<string[]> {
  return ENGINES.filter((engine) => findProgram(engine.command[0] ?? "")).map((engine) => engine.name);
}

export async function describeEngine(choice: EngineChoice): Promise<EngineDescription> {
  const engine = engineFor(choice);
  launchCommand(engine);
  const access = await engine.access(choice.model);
  const credentials = [access.credential ?? [], Object.keys(allowedVariables(choice))].flat();
  return {
    title: engine.title,
    credential: credentials.join(", ") || null,
    hosts: [...new Set([...access.hosts, ...choice.hosts])],
  };
}

export function engineFor(choice: EngineChoice): Engine {
  if (choice.command?.length) return commandEngine(choice.command);
  const engine = ENGINES.find((row) => row.name === choice.name);
  if (engine) return engine;
  throw badInput(
    "unknown-engine",
    `Pawl knows no engine called "${choice.name}".`,
    `Use --engine ${ENGINES.map((row) => row.name).join(" or ")}, or start any ACP agent with --engine-command.`,
  );
}

/** What starts the engine, with its program as an absolute path. */
export function launchCommand(engine: Engine): string[] {
  return [programOf(engine), ...engine.command.slice(1)];
}

export function programOf(engine: Engine): string {
  const name = engine.command[0] ?? "";
  const isPath = name.includes("/");
  const program = isPath ? name : findProgram(name);
  if (program && isExecutable(program)) return program;
  const fault = isPath ? "is not an executable file" : "is not on PATH";
  throw badInput("engine-not-installed", `"${name}" ${fault}.`, engine.install);
}

export function allowedVariables(choice: EngineChoice): Record<string, string> {
  return Object.fromEntries(choice.env.flatMap((name) => (process.env[name] ? [[name, process.env[name]]] : [])));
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
    readsProjectAt: "session",
    apis: ["openai", "anthropic", "gemini"],
    access: async () => withoutLogin(async () => ({ env: {} })),
    brokered: (link) => withoutLogin(async () => ({ env: usualVariables(link) })),
  };
}
