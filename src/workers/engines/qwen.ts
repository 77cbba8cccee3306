import { homedir } from "node:os";
import { join } from "node:path";
import { z } from "zod";
import { accessWith, forProject, hostOf, NO_GRANT, notLoggedIn, type Setup, usualVariables } from "./access.ts";
import type { Access, Engine } from "./engine.ts";
import { readEnvFile, readSettings, variablesIn } from "./user-settings.ts";

/** For each protocol: the stem of its variables, and its vendor's host. */
const PROTOCOLS: Record<string, { stem: string; host: string }> = {
  openai: { stem: "OPENAI", host: "dashscope.aliyuncs.com" },
  anthropic: { stem: "ANTHROPIC", host: "api.anthropic.com" },
  gemini: { stem: "GEMINI", host: "generativelanguage.googleapis.com" },
};

const UNWANTED = `agent list_agents skill web_fetch web_search ask_user_question enter_plan_mode exit_plan_mode
  todo_write notebook_edit monitor get_goal update_goal propose_goal report_findings record_artifact
  cron_create cron_delete cron_list enter_worktree exit_worktree loop_wakeup read_mcp_resource send_message zoom_image`;

const SETTINGS = {
  general: { enableAutoUpdate: false },
  privacy: { usageStatisticsEnabled: false },
  telemetry: { enabled: false },
  memory: { enableManagedAutoMemory: false, enableManagedAutoDream: false, enableAutoSkill: false },
  ui: { enableFollowupSuggestions: false },
  disableAllHooks: true,
  permissions: { ask: ["run_shell_command", "write_file", "edit", "read_file"] },
  tools: { disabled: UNWANTED.split(/\s+/), toolSearch: { enabled: false } },
};

/** It has another loop of seven attempts around these. */
const NO_RETRIES = { maxRetries: 0 };

const text = z.string().optional();
const modelSchema = z.object({
  id: z.string(),
  envKey: text,
  baseUrl: text,
  generationConfig: z.looseObject({}).optional(),
});
const authSchema = z.object({ selectedType: text, apiKey: text, baseUrl: text });
const settingsSchema = z.object({
  model: z.object({ name: text }).optional().catch(undefined),
  modelProviders: z.record(z.string(), z.array(modelSchema).catch([])).optional(),
  security: z.object({ auth: authSchema.optional() }).optional(),
  env: z.looseObject({}).optional(),
});

interface Models {
  auth: z.infer<typeof authSchema>;
  name: string | undefined;
  modelProviders?: object;
}

export const QWEN: Engine = {
  name: "qwen",
  title: "Qwen Code",
  install: "Install Qwen Code with `npm install -g @qwen-code/qwen-code`, then run `qwen` and type /auth.",
  logIn: "Run `qwen` and type /auth, or set OPENAI_API_KEY, OPENAI_BASE_URL and OPENAI_MODEL.",
  command: ["qwen", "--acp", "--approval-mode", "default"],
  tokensCover: "nothing",
  statesCost: false,
  unasked: ["filesystem.read"],
  readsProjectAt: "session",
  apis: ["openai"],
  access,
  brokered: (link, name) =>
    accessWith(NO_GRANT, (_, checkout) =>
      setUp(checkout, { auth: { selectedType: link.api }, name }, usualVariables(link)),
    ),
};

async function access(asked: string | undefined): Promise<Access> {
  const folder = process.env.QWEN_HOME || join(homedir(), ".qwen");
  const user = readSettings(join(folder, "settings.json"), settingsSchema);
  const auth = { selectedType: "openai", ...user.security?.auth };
  const protocol = PROTOCOLS[auth.selectedType];
  if (!protocol) throw notLoggedIn(QWEN);
  const [key, address, model] = [`${protocol.stem}_API_KEY`, `${protocol.stem}_BASE_URL`, `${protocol.stem}_MODEL`];
  const all = variablesIn(/./, user.env, readEnvFile(join(folder, ".env")), process.env);
  const name = asked ?? user.model?.name ?? all[model];
  const entry = user.modelProviders?.[auth.selectedType]?.find(({ id }) => id === name);
  const ownKey = entry?.envKey ?? key;
  if (!all[ownKey] && !auth.apiKey) throw notLoggedIn(QWEN);
  const settings = {
    auth,
    name,
    modelProviders: entry && {
      [auth.selectedType]: [{ ...entry, generationConfig: { ...entry.generationConfig, ...NO_RETRIES } }],
    },
  };
  const hosts = hostOf(entry?.baseUrl ?? all[address] ?? auth.baseUrl ?? protocol.host);
  const credentials = auth.apiKey ? ["the key in your Qwen Code settings"] : [];
  const grant = { hosts, variables: variablesIn([ownKey, address], all), settings, credentials };
  return accessWith(grant, (_, checkout) => setUp(checkout, settings));
}

function setUp(checkout: string, { auth, name, modelProviders }: Models, env: Record<string, string> = {}): Setup {
  const model = { name, generationConfig: NO_RETRIES };
  return {
    env,
    files: {
      ".qwen/settings.json": { ...SETTINGS, model, modelProviders, security: { auth, folderTrust: { enabled: true } } },
      ".qwen/trustedFolders.json": forProject(checkout, "DO_NOT_TRUST"),
    },
    links: { ".qwen/QWEN.md": "QWEN.md", ".qwen/AGENTS.md": "AGENTS.md" },
  };
}
