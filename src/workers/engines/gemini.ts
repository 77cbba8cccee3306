import { homedir } from "node:os";
import { join } from "node:path";
import { z } from "zod";
import { accessWith, hostOf, NO_GRANT, notLoggedIn, type Setup, usualVariables } from "./access.ts";
import type { Access, Engine } from "./engine.ts";
import { fileStore, readKeychain, tableIn } from "./login/stores.ts";
import { readEnvFile, readSettings, variablesIn } from "./user-settings.ts";

const API_KEY = "gemini-api-key";
const GOOGLE_ACCOUNT = "oauth-personal";

/** For each way to log in: its key, where it is served, and the variable that moves that. */
const WAYS: Record<string, { key?: string; hosts: string[]; address: string }> = {
  [API_KEY]: { key: "GEMINI_API_KEY", hosts: ["generativelanguage.googleapis.com"], address: "GOOGLE_GEMINI_BASE_URL" },
  "vertex-ai": { key: "GOOGLE_API_KEY", hosts: ["aiplatform.googleapis.com"], address: "GOOGLE_VERTEX_BASE_URL" },
  [GOOGLE_ACCOUNT]: { hosts: ["cloudcode-pa.googleapis.com"], address: "CODE_ASSIST_ENDPOINT" },
};

const SETTINGS = {
  general: {
    enableAutoUpdate: false,
    enableAutoUpdateNotification: false,
    maxAttempts: 2,
    plan: { enabled: false },
    topicUpdateNarration: false,
  },
  privacy: { usageStatisticsEnabled: false },
  telemetry: { enabled: false },
  advanced: { ignoreLocalEnv: true },
  context: { fileName: ["GEMINI.md", "AGENTS.md"] },
  experimental: { enableAgents: false },
  skills: { enabled: false },
  hooksConfig: { enabled: false },
  tools: {
    exclude: ["google_web_search", "web_fetch", "invoke_agent", "activate_skill", "write_todos"],
    shell: { enableInteractiveShell: false },
  },
};

/** Without a pattern, it would not ask for commands that it takes to be harmless. */
const ASKING_RULE = `[[rule]]
toolName = ["run_shell_command", "write_file", "replace", "read_file"]
argsPattern = "."
decision = "ask_user"
priority = 999
`;

const settingsSchema = z.object({
  model: z.object({ name: z.string().optional() }).optional().catch(undefined),
  security: z.object({ auth: z.object({ selectedType: z.string().optional() }).optional() }).optional(),
});
const storedKeySchema = z.object({ token: z.object({ accessToken: z.string() }) });

export const GEMINI: Engine = {
  name: "gemini",
  title: "Gemini CLI",
  install: "Install Gemini CLI with `npm install -g @google/gemini-cli`, then run `gemini` to log in.",
  logIn: "Run `gemini` and sign in with Google, or set GEMINI_API_KEY.",
  command: ["gemini", "--acp"],
  tokensCover: "turn",
  statesCost: false,
  unasked: ["filesystem.read"],
  readsProjectAt: "session",
  apis: ["gemini"],
  access,
  brokered: (link, model) => accessWith(NO_GRANT, () => setUp(API_KEY, model, usualVariables(link))),
  // Its requests hold no input. A shell call's title is the command itself, and not words of the model's.
  actionsOf: ({ kind, title }) => (kind === "execute" && title ? [{ scope: "commands", subject: title }] : undefined),
};

async function access(asked: string | undefined): Promise<Access> {
  const folder = join(process.env.GEMINI_CLI_HOME || homedir(), ".gemini");
  const user = readSettings(join(folder, "settings.json"), settingsSchema);
  const all = variablesIn(/^(GEMINI|GOOGLE|CODE_ASSIST)_/, readEnvFile(join(folder, ".env")), process.env);
  const type = user.security?.auth?.selectedType ?? (all.GEMINI_API_KEY ? API_KEY : GOOGLE_ACCOUNT);
  const way = WAYS[type];
  if (!way) throw notLoggedIn(GEMINI);
  const address = all[way.address];
  const hosts = address ? hostOf(address) : way.hosts;
  const variables = variablesIn([way.address, "GOOGLE_CLOUD_PROJECT"], all);
  const setUpAsUser = (): Setup => setUp(type, asked ?? all.GEMINI_MODEL ?? user.model?.name);

  if (way.key) {
    const key = all[way.key] ?? (await storedKey());
    if (!key) throw notLoggedIn(GEMINI);
    return accessWith({ hosts, variables: { ...variables, [way.key]: key } }, setUpAsUser);
  }
  const store = fileStore(join(folder, "oauth_creds.json"));
  if (!(await store.read())) throw notLoggedIn(GEMINI);
  const login = {
    store,
    file: ".gemini/oauth_creds.json",
    tokens: ["access_token", "refresh_token", "id_token", "expiry_date"],
  };
  const credentials = ["your Gemini CLI login (a Google Cloud token)"];
  return accessWith({ hosts: [...hosts, "oauth2.googleapis.com"], variables, login, credentials }, setUpAsUser);
}

async function storedKey(): Promise<string | undefined> {
  const text = await readKeychain({ service: "gemini-cli-api-key", account: "default-api-key" });
  return storedKeySchema.safeParse(tableIn(text)).data?.token.accessToken;
}

function setUp(selectedType: string, model: string | undefined, env: Record<string, string> = {}): Setup {
  return {
    // In a folder that it does not trust, it loads none of the project's settings, hooks or servers.
    env: { ...env, GEMINI_CLI_TRUST_WORKSPACE: "false", GEMINI_CLI_NO_RELAUNCH: "true", NO_BROWSER: "true" },
    files: {
      ".gemini/settings.json": {
        ...SETTINGS,
        model: { name: model, disableLoopDetection: true },
        security: { auth: { selectedType } },
      },
      ".gemini/policies/pawl.toml": ASKING_RULE,
    },
    links: { ".gemini/GEMINI.md": "GEMINI.md", ".gemini/AGENTS.md": "AGENTS.md" },
  };
}
