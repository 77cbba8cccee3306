import { homedir, userInfo } from "node:os";
import { join } from "node:path";
import { z } from "zod";
import { digestOf } from "../../base/digest.ts";
import { accessWith, hostOf, NO_GRANT, notLoggedIn, type Setup, usualVariables } from "./access.ts";
import type { Access, Engine } from "./engine.ts";
import type { Login } from "./login/login-copy.ts";
import { keychainOrFile, readKeychain } from "./login/stores.ts";
import { pick } from "./login/tokens.ts";
import { readSettings, variablesIn } from "./user-settings.ts";

const OWN_VARIABLES = /^(ANTHROPIC_(?!ADMIN)\w+|CLAUDE_CODE_(OAUTH_TOKEN|USE_BEDROCK))$/;
const KEYS = ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CODE_USE_BEDROCK"];
const BEDROCK_VARIABLES = /^AWS_(REGION|ACCESS_KEY_ID|SECRET_ACCESS_KEY|SESSION_TOKEN|BEARER_TOKEN_BEDROCK)$/;

const SWITCHES = {
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  CLAUDE_CODE_DISABLE_AUTO_MEMORY: "1",
  CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1",
  CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS: "1",
  ENABLE_CLAUDEAI_MCP_SERVERS: "false",
  // It would retry a dead login for minutes, in silence. Pawl does the long waits.
  CLAUDE_CODE_MAX_RETRIES: "2",
};

const OPTIONS = {
  // A conversation that has a title gets none from a model.
  title: "Pawl",
  tools: ["Bash", "Read", "Write", "Edit"],
  settingSources: ["user"],
  strictMcpConfig: true,
  allowDangerouslySkipPermissions: false,
  // Given here, where a job cannot edit them. A rule that asks beats any that allows.
  settings: { disableAllHooks: true, permissions: { ask: ["Bash", "Read", "Write", "Edit"] } },
};

const settingsSchema = z.object({
  model: z.string().optional(),
  effortLevel: z.string().optional(),
  env: z.looseObject({}).optional(),
});

export const CLAUDE: Engine = {
  name: "claude",
  title: "Claude Code",
  install: "Install Claude Code with `npm install -g @anthropic-ai/claude-code`, then log in with `claude auth login`.",
  logIn: "Log in with `claude auth login`, or set ANTHROPIC_API_KEY.",
  command: ["claude-agent-acp"],
  adapter: {
    package: "@agentclientprotocol/claude-agent-acp",
    version: "0.117.1",
    megabytes: 85,
    program: "claude",
    variable: "CLAUDE_CODE_EXECUTABLE",
  },
  tokensCover: "turn",
  statesCost: true,
  unasked: [],
  readsProjectAt: "session",
  apis: ["anthropic"],
  session: { meta: { claudeCode: { options: OPTIONS } }, mode: "default" },
  access,
  brokered: (link, model) => accessWith(NO_GRANT, (home) => setUp(home, { model }, usualVariables(link))),
};

async function access(asked: string | undefined): Promise<Access> {
  const moved = process.env.CLAUDE_CONFIG_DIR;
  const folder = moved || join(homedir(), ".claude");
  const { env, ...usual } = readSettings(join(folder, "settings.json"), settingsSchema);
  const own = variablesIn(OWN_VARIABLES, process.env, env);
  const variables = { ...own, ...(own.CLAUDE_CODE_USE_BEDROCK && variablesIn(BEDROCK_VARIABLES, process.env, env)) };
  const hosts = hostOf(
    own.CLAUDE_CODE_USE_BEDROCK
      ? (own.ANTHROPIC_BEDROCK_BASE_URL ?? `bedrock-runtime.${variables.AWS_REGION ?? "us-east-1"}.amazonaws.com`)
      : (own.ANTHROPIC_BASE_URL ?? "api.anthropic.com"),
  );
  const setUpAsUser = (home: string): Setup => setUp(home, { ...usual, model: asked ?? usual.model });
  if (KEYS.some((name) => own[name])) return accessWith({ hosts, variables }, setUpAsUser);

  const account = process.env.USER || userInfo().username;
  const suffix = moved ? `-${digestOf(moved.normalize()).slice(0, 8)}` : "";
  const credentials = ["your Claude Code login"];
  const item = { service: `Claude Code-credentials${suffix}`, account };
  const store = await keychainOrFile(item, join(folder, ".credentials.json"));
  if ((await store.read())?.claudeAiOauth) {
    const login: Login = {
      store,
      file: ".claude/.credentials.json",
      // The same file holds the user's logins to MCP servers.
      share: (all) => pick(all, ["claudeAiOauth"]),
      tokens: ["accessToken", "refreshToken", "expiresAt", "refreshTokenExpiresAt"],
    };
    return accessWith({ hosts: [...hosts, "platform.claude.com"], variables, login, credentials }, setUpAsUser);
  }

  // Logging in with a Console account leaves a key.
  const state = z.object({ primaryApiKey: z.string().optional() });
  const key =
    (await readKeychain({ service: `Claude Code${suffix}`, account })) ??
    readSettings(join(moved || homedir(), ".claude.json"), state).primaryApiKey;
  if (!key) throw notLoggedIn(CLAUDE);
  return accessWith({ hosts, variables: { ...variables, ANTHROPIC_API_KEY: key } }, setUpAsUser);
}

function setUp(home: string, settings: { model?: string }, env: Record<string, string> = {}): Setup {
  return {
    // With a folder of its own it also looks for a Keychain item of its own, and never for the user's.
    env: { ...env, ...SWITCHES, CLAUDE_CONFIG_DIR: join(home, ".claude") },
    files: { ".claude/settings.json": { ...settings, permissions: { defaultMode: "default" } } },
    links: { ".claude/CLAUDE.md": "CLAUDE.md", ".claude/rules/AGENTS.md": "AGENTS.md" },
  };
}
