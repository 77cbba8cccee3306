import { homedir } from "node:os";
import { basename, delimiter, isAbsolute, join } from "node:path";
import { z } from "zod";
import { digestOf } from "../../base/digest.ts";
import { childrenOf, realPath } from "../../sandbox/paths.ts";
import { accessWith, forProject, type Grant, hostOf, NO_GRANT, notLoggedIn, type Setup } from "./access.ts";
import type { Access, Engine } from "./engine.ts";
import { fileStore, keychainOrFile } from "./login/stores.ts";
import { isTable, type Table } from "./login/tokens.ts";
import { readSettings, variablesIn } from "./user-settings.ts";

const REFRESH_ADDRESS = "CODEX_REFRESH_TOKEN_URL_OVERRIDE";

const UNWANTED = `apps browser_use computer_use daemon_auto_start goals hooks image_generation multi_agent plugins
  shell_snapshot tool_suggest unbounded_connection_retries`;

const SETTINGS = {
  check_for_update_on_startup: false,
  cli_auth_credentials_store: "file",
  web_search: "disabled",
  analytics: { enabled: false },
  feedback: { enabled: false },
  skills: { bundled: { enabled: false }, include_instructions: false },
  features: Object.fromEntries(UNWANTED.split(/\s+/).map((name) => [name, false])),
  // Its own sandbox cannot start inside Pawl's, and its ready-made mode without one never asks.
  approval_policy: "on-request",
  approvals_reviewer: "user",
  default_permissions: "pawl",
  permissions: { pawl: { filesystem: { ":root": "write" }, network: { enabled: true } } },
};

/** How the errors begin that its adapter passes on as the model's own words. */
const ERRORS = [
  "unexpected status ",
  "exceeded retry limit",
  "stream disconnected",
  "error sending request",
  "Your access token could not be refreshed",
  "Selected model is at capacity",
  "Fatal error: ",
];

const text = z.string().optional();
const texts = z.record(z.string(), z.string()).optional();
const providerSchema = z.object({
  name: text,
  base_url: text,
  env_key: text,
  wire_api: text,
  experimental_bearer_token: text,
  requires_openai_auth: z.boolean().optional(),
  query_params: texts,
  http_headers: texts,
  env_http_headers: texts,
});
const settingsSchema = z.object({
  model: text,
  model_reasoning_effort: text,
  model_provider: text,
  model_providers: z.record(z.string(), providerSchema).optional(),
  openai_base_url: text,
  chatgpt_base_url: text,
  cli_auth_credentials_store: text,
});

export const CODEX: Engine = {
  name: "codex",
  title: "Codex",
  install: "Install Codex with `npm install -g @openai/codex`, then log in with `codex login`.",
  logIn: "Log in with `codex login`, or set OPENAI_API_KEY.",
  command: ["codex-acp"],
  adapter: {
    package: "@agentclientprotocol/codex-acp",
    version: "2.14.1",
    megabytes: 20,
    node: "22.15",
    program: "codex",
    variable: "CODEX_PATH",
  },
  tokensCover: "turn",
  statesCost: false,
  unasked: ["commands", "filesystem.read", "filesystem.write"],
  readsProjectAt: "session",
  apis: ["openai"],
  // A conversation that has a title gets none from a model.
  session: { title: "Pawl" },
  access,
  brokered: ({ url, token }, model) => {
    const broker = { name: "broker", base_url: `${url}/v1`, env_key: "OPENAI_API_KEY" };
    const models = { model, model_provider: "broker", model_providers: { broker } };
    return accessWith(NO_GRANT, (_, checkout) => setUp(checkout, models, { OPENAI_API_KEY: token }));
  },
  providerErrorIn: (words) => ERRORS.some((start) => words.split("\n").some((line) => line.startsWith(start))),
};

async function access(asked: string | undefined): Promise<Access> {
  const { parse } = await import("@decimalturn/toml-patch");
  const folder = process.env.CODEX_HOME || join(homedir(), ".codex");
  const user = readSettings(join(folder, "config.toml"), settingsSchema, parse);
  const id = user.model_provider ?? "";
  const provider = user.model_providers?.[id];
  const settings = { ...user, model: asked ?? user.model, model_providers: provider && { [id]: provider } };
  const names = [REFRESH_ADDRESS, provider?.env_key ?? [], Object.values(provider?.env_http_headers ?? {})].flat();
  const address = provider?.base_url ?? user.openai_base_url;
  const grant: Grant = {
    hosts: hostOf(address ?? "api.openai.com"),
    variables: variablesIn(names, process.env),
    settings,
    credentials: provider ? [`your Codex provider settings (${id})`] : [],
  };
  const granting = (more: Partial<Grant>, env = {}): Access =>
    accessWith({ ...grant, ...more }, (_, checkout) => setUp(checkout, settings, env));
  if (provider && !provider.requires_openai_auth) return granting({});

  const file = join(folder, "auth.json");
  const item = { service: "Codex Auth", account: `cli|${digestOf(realPath(folder) ?? folder).slice(0, 16)}` };
  const store = /keyring|auto/.test(user.cli_auth_credentials_store ?? "")
    ? await keychainOrFile(item, file)
    : fileStore(file);
  const found = await store.read();
  if (found) {
    const subscription = [
      user.chatgpt_base_url ?? "chatgpt.com",
      process.env[REFRESH_ADDRESS] || "auth.openai.com",
      address ?? [],
    ].flat();
    return granting({
      login: { store, file: ".codex/auth.json", tokens: ["id_token", "access_token", "refresh_token", "last_refresh"] },
      credentials: ["your Codex login"],
      ...(isTable(found.tokens) && { hosts: subscription.flatMap(hostOf) }),
    });
  }
  const keys = variablesIn(["CODEX_API_KEY", "OPENAI_API_KEY"], process.env);
  if (!Object.keys(keys).length) throw notLoggedIn(CODEX);
  return granting({ variables: { ...grant.variables, ...keys } }, { DEFAULT_AUTH_REQUEST: '{"methodId":"api-key"}' });
}

async function setUp(checkout: string, models: Table, env: Record<string, string>): Promise<Setup> {
  const { stringify } = await import("@decimalturn/toml-patch");
  // The adapter would trust a project that is not named, and so load its settings, hooks and servers.
  const config = { ...models, ...SETTINGS, projects: forProject(checkout, { trust_level: "untrusted" }) };
  return {
    env: { ...env, NO_BROWSER: "1", INITIAL_AGENT_MODE: "permission-profile:pawl" },
    files: {
      ".codex/config.toml": stringify(JSON.parse(JSON.stringify(config))),
      ".codex/rules/pawl.rules": askingRule(),
    },
    links: { ".codex/AGENTS.md": "AGENTS.md" },
  };
}

/** Codex has no rule for all commands, so this one names every program on PATH. A shell among them covers any script. */
function askingRule(): string {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(isAbsolute);
  const programs = [...folders, "/bin", "/usr/bin"].flatMap(childrenOf).map((path) => basename(path));
  const names = [...new Set(programs)].filter((name) => /^[\w.+-]+$/.test(name));
  return `prefix_rule(pattern = [${JSON.stringify(names)}], decision = "prompt")\n`;
}
