import { badInput } from "../base/pawl-error.ts";
import type { Limits } from "../flow/events.ts";
import type { CheckpointKind, Depth, Pace } from "../flow/plan.ts";
import type { ReviewClass } from "../method/method.ts";
import type { ContainerChoice, Isolation } from "../sandbox/sandbox.ts";
import { type EngineChoice, parseEngineCommand } from "../workers/engines/engines.ts";
import type { CommonOptions } from "./context.ts";
import { atTerminal } from "./output.ts";

export interface LimitOptions {
  maxTurns?: number;
  timeoutS?: number;
  deadline?: string;
}

export interface PlanOptions extends CommonOptions, LimitOptions {
  prompt?: string;
  profile?: string;
  pace?: Pace;
  depth?: Depth;
  reviewCap?: ReviewClass;
}

export interface WorkOptions extends CommonOptions {
  engine?: string;
  engineCommand?: string;
  model?: string;
  allowHost?: string[];
  allowEnv?: string[];
  isolation?: Isolation;
  image?: string;
  containerRuntime?: string;
  allowHostExecution?: boolean;
  idleTimeoutS?: number;
  approve?: CheckpointKind[];
}

export function limitsIn({ maxTurns, timeoutS, deadline }: LimitOptions): Partial<Limits> {
  return { jobs: maxTurns, seconds: timeoutS, deadline };
}

export function engineIn({ engine, engineCommand, model, allowHost, allowEnv }: WorkOptions): Partial<EngineChoice> {
  const command = engineCommand === undefined ? undefined : parseEngineCommand(engineCommand, process.cwd());
  return { name: command ? "command" : engine?.trim().toLowerCase(), command, model, hosts: allowHost, env: allowEnv };
}

export function isolationIn({ isolation, allowHostExecution }: WorkOptions): Isolation | undefined {
  if (isolation !== "trusted-host" || allowHostExecution) return isolation;
  const message = "With trusted-host, the agent and the code that it writes can do all that you can.";
  throw badInput("unconfirmed-host-execution", message, "Add --allow-host-execution if you mean it.");
}

export function containerIn({ isolation, image, containerRuntime: runtime }: WorkOptions): ContainerChoice | undefined {
  if (image === undefined && runtime === undefined) return undefined;
  if (isolation === "container" && image !== undefined) return { image, runtime };
  throw badInput("bad-usage", "A container is named in part only.", "Give both `--isolation container` and --image.");
}

/** Otherwise an attached agent, finding itself stopped, could wave itself through. */
export function requirePersonForPolicy(options: WorkOptions, attached: boolean): void {
  if (!attached || !options.approve?.length || atTerminal(options)) return;
  const message = "An attached run takes --approve only from a person at a terminal.";
  throw badInput("needs-terminal", message, "Leave it out, and a person will be asked at each stop.");
}
