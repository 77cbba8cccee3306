// An instant ACP agent without dependencies, for --engine-command: node scripted-agent.mjs /abs/behaviour.mjs
//
// The behaviour module's default export plays each turn. It may write files, never settle, exit, or throw
// (a JSON-RPC error, with the error's `data`, and its `code` if that is a number):
//   async ({ cwd, prompt, turn, session, model, mode, meta, say, tool, update, ask }) => void | { stopReason, usage }
// `turn` counts from 0 in each session. `say(text)` and `tool(title, path?)` report progress, `update(object)` sends any
// session update, `ask(method, params)` resolves to the client's whole reply. `usage` is ACP's: `{ totalTokens }`.
// Optional exports: `models`, a list of ids to advertise (as a config option, or the older way if `olderModels` is
// exported too), and `before(method)`, awaited ahead of each message.
import { randomUUID } from "node:crypto";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

const behaviour = await import(pathToFileURL(process.argv[2]).href);
const sessions = new Map();
const asked = new Map();

function send(message) {
  process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
}

function configOptions({ model }) {
  if (!behaviour.models || behaviour.olderModels) return [];
  const options = behaviour.models.map((value) => ({ value, name: value }));
  return [{ id: "model", name: "Model", category: "model", type: "select", currentValue: model, options }];
}

async function prompt({ sessionId, prompt: blocks }) {
  const state = sessions.get(sessionId);
  const update = (fields) => send({ method: "session/update", params: { sessionId, update: fields } });
  const cancelled = new Promise((resolve) => {
    state.cancel = () => resolve({ stopReason: "cancelled" });
  });
  const played = behaviour.default({
    cwd: state.cwd,
    prompt: blocks.map((block) => block.text).join(""),
    turn: state.turns++,
    session: sessionId,
    model: state.model,
    mode: state.mode,
    meta: state.meta,
    update,
    say: (text) => update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } }),
    tool: (title, path) =>
      update({ sessionUpdate: "tool_call", toolCallId: randomUUID(), title, locations: path ? [{ path }] : [] }),
    ask: (method, params) =>
      new Promise((resolve) => {
        const id = randomUUID();
        asked.set(id, resolve);
        send({ id, method, params: { sessionId, ...params } });
      }),
  });
  const { stopReason = "end_turn", usage } = (await Promise.race([played, cancelled])) ?? {};
  return { stopReason, usage: usage && { inputTokens: 0, outputTokens: 0, ...usage } };
}

const methods = {
  initialize: () => ({ protocolVersion: 1, agentCapabilities: {} }),
  "session/new": ({ cwd, _meta }) => {
    const sessionId = randomUUID();
    sessions.set(sessionId, { cwd, meta: _meta, turns: 0, model: behaviour.models?.[0] });
    const models = behaviour.olderModels && { availableModels: behaviour.models.map((modelId) => ({ modelId })) };
    return { sessionId, configOptions: configOptions(sessions.get(sessionId)), models };
  },
  "session/set_model": ({ sessionId, modelId }) => Object.assign(sessions.get(sessionId), { model: modelId }) && {},
  "session/set_mode": ({ sessionId, modeId }) => Object.assign(sessions.get(sessionId), { mode: modeId }) && {},
  "session/set_config_option": ({ sessionId, value }) => ({
    configOptions: configOptions(Object.assign(sessions.get(sessionId), { model: value })),
  }),
  "session/prompt": prompt,
  "session/cancel": ({ sessionId }) => sessions.get(sessionId).cancel?.(),
};

async function receive(line) {
  const message = JSON.parse(line);
  const { id, method, params } = message;
  if (!method) return asked.get(id)?.(message);
  try {
    await behaviour.before?.(method);
    if (!methods[method]) throw Object.assign(new Error("Method not found"), { code: -32601 });
    const result = await methods[method](params);
    if (id !== undefined) send({ id, result });
  } catch (error) {
    const code = typeof error.code === "number" ? error.code : -32603;
    if (id !== undefined) send({ id, error: { code, message: error.message, data: error.data } });
  }
}

createInterface({ input: process.stdin }).on("line", receive);
