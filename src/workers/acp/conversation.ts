import { PROTOCOL_VERSION } from "@agentclientprotocol/sdk";
import { z } from "zod";
import { badInput, PawlError } from "../../base/pawl-error.ts";
import type { Engine } from "../engines/engine.ts";
import type { AgentProcess } from "./agent-process.ts";

const MODELS_LISTED = 40;

/** An ACP session. It serves one job, repair rounds included. */
export interface Conversation {
  id: string;
  /** The job whose brief it holds. */
  job?: string;
  /** What the engine said it had cost when its last turn ended. */
  costUsd: number | null;
  /** The last count from an engine that counts whole conversations. */
  tokens: number;
  /** Those that the engine advertised. */
  models: string[];
}

/** With neither, the engine keeps its own default. */
export interface ModelWish {
  asked: string | undefined;
  usual: string[];
  /** Whether it was started for the model asked for, so that it needs no list to be taken at its word. */
  toldAtStart: boolean;
}

const choices = z.array(z.object({ value: z.string() }));
const optionSchema = z.object({
  id: z.string(),
  category: z.string().nullish(),
  currentValue: z.unknown().optional(),
  options: z.union([
    choices,
    z.array(z.object({ options: choices })).transform((groups) => groups.flatMap((group) => group.options)),
  ]),
});

/** The SDK does not check what an agent answers. */
const sessionSchema = z.object({
  sessionId: z.string(),
  configOptions: z.array(optionSchema.nullable().catch(null)).catch([]),
  /** How agents listed their models before ACP had config options. */
  models: z
    .object({ currentModelId: z.string().nullish(), availableModels: z.array(z.object({ modelId: z.string() })) })
    .nullish()
    .catch(null),
  modes: z.unknown().optional(),
});

type Session = z.infer<typeof sessionSchema>;

export interface Greeting {
  /** What the agent calls itself. */
  name: string | undefined;
  closesSessions: boolean;
}

export async function greet(agent: AgentProcess): Promise<Greeting> {
  const reply = await agent.call((acp) =>
    acp.request("initialize", { protocolVersion: PROTOCOL_VERSION, clientCapabilities: {} }),
  );
  if (reply?.protocolVersion !== PROTOCOL_VERSION) {
    throw new PawlError(
      "engine-protocol",
      `The engine speaks ACP version ${reply?.protocolVersion}, and Pawl speaks version ${PROTOCOL_VERSION}.`,
      "Use a release of it that speaks that version.",
    );
  }
  return { name: reply.agentInfo?.name, closesSessions: Boolean(reply.agentCapabilities?.sessionCapabilities?.close) };
}

export async function openConversation(
  agent: AgentProcess,
  cwd: string,
  wish: ModelWish,
  { meta, mode, title }: Engine["session"] = {},
): Promise<Conversation> {
  const { data: session } = sessionSchema.safeParse(
    await agent.call((acp) => acp.request("session/new", { cwd, mcpServers: [], ...(meta && { _meta: meta }) })),
  );
  if (!session) throw new Error("its answer to session/new names no session");
  const models = await chooseModel(agent, session, wish);
  if (mode) await setMode(agent, session, mode);
  const { sessionId } = session;
  // An engine that does not know this request only makes up a title of its own.
  if (title) await agent.call((acp) => acp.request("session/set_title", { sessionId, title })).catch(() => {});
  return { id: sessionId, costUsd: 0, tokens: 0, models };
}

/** Gives the models on offer. */
async function chooseModel(agent: AgentProcess, session: Session, wish: ModelWish): Promise<string[]> {
  const { sessionId, models } = session;
  const option = optionFor(session, "model");
  const offered =
    option?.options.map(({ value }) => value) ?? models?.availableModels.map(({ modelId }) => modelId) ?? [];
  const model = wish.asked ?? wish.usual.find((id) => offered.includes(id));
  if (!model || isSpellingOf(model, option?.currentValue ?? models?.currentModelId)) return offered;
  if (offered.length === 0) {
    if (wish.toldAtStart) return offered;
    throw badInput("unknown-model", "The engine offers no choice of model.", "Leave out --model.");
  }
  if (!offered.includes(model)) {
    throw badInput("unknown-model", `The engine offers no model "${model}".`, listModels(offered, model));
  }
  await agent.call<unknown>((acp) =>
    option
      ? acp.request("session/set_config_option", { sessionId, configId: option.id, value: model })
      : acp.request("session/set_model", { sessionId, modelId: model }),
  );
  return offered;
}

/** Engines add the provider to a model that they were started for, as in `provider/model` or `source|model(api)`. */
function isSpellingOf(model: string, current: unknown): boolean {
  return current === model || `/${String(current).replace(/^.*\||\(\w+\)$/g, "")}`.endsWith(`/${model}`);
}

/** An engine that refuses the mode might not ask, so that fails the turn. */
async function setMode(agent: AgentProcess, session: Session, mode: string): Promise<void> {
  const { sessionId } = session;
  const option = session.modes ? undefined : optionFor(session, "mode");
  await agent.call<unknown>((acp) =>
    option
      ? acp.request("session/set_config_option", { sessionId, configId: option.id, value: mode })
      : acp.request("session/set_mode", { sessionId, modeId: mode }),
  );
}

function optionFor({ configOptions }: Session, category: string): z.infer<typeof optionSchema> | undefined {
  return configOptions.find((entry) => entry?.category === category || entry?.id === category) ?? undefined;
}

/** Some providers have hundreds, so those like the one asked for come first. */
function listModels(offered: string[], asked: string): string {
  const words = asked.toLowerCase().split(/\W+/);
  const likeness = (id: string): number => words.filter((word) => id.toLowerCase().includes(word)).length;
  const listed = offered.toSorted((a, b) => likeness(b) - likeness(a)).slice(0, MODELS_LISTED);
  const rest = offered.length - listed.length;
  return `Give --model one of: ${listed.join(", ")}${rest ? ` and ${rest} more` : ""}.`;
}
