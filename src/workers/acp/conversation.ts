import { PROTOCOL_VERSION } from "@agentclientprotocol/sdk";
import { z } from "zod";
import { badInput, PawlError } from "../../base/pawl-error.ts";
import type { AgentProcess } from "./agent-process.ts";

const MODELS_LISTED = 40;

/** An ACP session. It serves one job, repair rounds included. */
export interface Conversation {
  id: string;
  /** The job whose brief it holds. */
  job?: string;
  /** What the engine said it had cost when its last turn ended. */
  costUsd: number | null;
}

/** With neither, the engine keeps its own default. */
export interface ModelWish {
  asked: string | undefined;
  usual: string[];
}

const choices = z.array(z.object({ value: z.string() }));
const modelOptionSchema = z.object({
  id: z.string(),
  category: z.string().nullish(),
  options: z.union([
    choices,
    z.array(z.object({ options: choices })).transform((groups) => groups.flatMap((group) => group.options)),
  ]),
});

/** The SDK does not check what an agent answers. */
const sessionSchema = z.object({
  sessionId: z.string(),
  configOptions: z.array(modelOptionSchema.nullable().catch(null)).catch([]),
  /** How agents listed their models before ACP had config options. */
  models: z
    .object({ availableModels: z.array(z.object({ modelId: z.string() })) })
    .nullish()
    .catch(null),
});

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

export async function openConversation(agent: AgentProcess, cwd: string, wish: ModelWish): Promise<Conversation> {
  const session = sessionSchema.safeParse(
    await agent.call((acp) => acp.request("session/new", { cwd, mcpServers: [] })),
  );
  if (!session.success) throw new Error("its answer to session/new names no session");
  await chooseModel(agent, session.data, wish);
  return { id: session.data.sessionId, costUsd: 0 };
}

async function chooseModel(
  agent: AgentProcess,
  session: z.infer<typeof sessionSchema>,
  wish: ModelWish,
): Promise<void> {
  const { sessionId, configOptions, models } = session;
  const option = configOptions.find((entry) => entry?.category === "model" || entry?.id === "model");
  const offered = option?.options.map(({ value }) => value) ?? models?.availableModels.map(({ modelId }) => modelId);
  const model = wish.asked ?? wish.usual.find((id) => offered?.includes(id));
  if (!model) return;
  if (!offered?.length) {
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
}

/** Some providers have hundreds, so those like the one asked for come first. */
function listModels(offered: string[], asked: string): string {
  const words = asked.toLowerCase().split(/\W+/);
  const likeness = (id: string): number => words.filter((word) => id.toLowerCase().includes(word)).length;
  const listed = offered.toSorted((a, b) => likeness(b) - likeness(a)).slice(0, MODELS_LISTED);
  const rest = offered.length - listed.length;
  return `Give --model one of: ${listed.join(", ")}${rest ? ` and ${rest} more` : ""}.`;
}
