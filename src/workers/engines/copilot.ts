import { homedir } from "node:os";
import { join } from "node:path";
import { z } from "zod";
import { accessWith, hostOf, NO_GRANT, notLoggedIn, type Setup } from "./access.ts";
import type { Access, Engine } from "./engine.ts";
import { readKeychain } from "./login/stores.ts";
import { readSettings, variablesIn } from "./user-settings.ts";

const FLAGS = [
  "--no-auto-update",
  "--disable-builtin-mcps",
  "--disable-client-telemetry",
  "--no-ask-user",
  "--no-remote",
];
const TOOLS = ["bash", "read_bash", "stop_bash", "view", "create", "edit", "apply_patch", "grep", "rg", "glob"];

const settingsSchema = z.object({ model: z.string().optional() });
const stateSchema = z.object({
  lastLoggedInUser: z.object({ host: z.string(), login: z.string() }).nullish(),
  copilotTokens: z.record(z.string(), z.string()).optional(),
});

export const COPILOT: Engine = {
  name: "copilot",
  title: "Copilot CLI",
  install: "Install Copilot CLI with `npm install -g @github/copilot`, then log in with `copilot login`.",
  logIn: "Log in with `copilot login`, or set COPILOT_GITHUB_TOKEN.",
  command: ["copilot", "--acp", ...FLAGS, `--available-tools=${TOOLS.join(",")}`],
  tokensCover: "conversation",
  statesCost: false,
  unasked: ["filesystem.read"],
  readsProjectAt: "session",
  // Over ACP, these run in spite of `disableAllHooks`, and in a folder that it does not trust.
  obeys: [{ path: ".github/hooks" }],
  apis: ["openai", "anthropic"],
  access,
  brokered: ({ api, url, token }, model) =>
    accessWith(NO_GRANT, () =>
      setUp(model, {
        COPILOT_PROVIDER_TYPE: api,
        COPILOT_PROVIDER_BASE_URL: api === "openai" ? `${url}/v1` : url,
        COPILOT_PROVIDER_API_KEY: token,
        COPILOT_OFFLINE: "true",
      }),
    ),
  // Its notices follow one another without a line break.
  providerErrorIn: (words) =>
    /Error: (Failed to get response from the AI model|Execution failed|Auth\w+ (failed|error))/.test(words),
};

async function access(asked: string | undefined): Promise<Access> {
  const folder = process.env.COPILOT_HOME || join(homedir(), ".copilot");
  const model = asked || process.env.COPILOT_MODEL || readSettings(join(folder, "settings.json"), settingsSchema).model;
  const provider = variablesIn(/^COPILOT_PROVIDER_(?!API_KEY_COMMAND)/, process.env);
  if (provider.COPILOT_PROVIDER_BASE_URL) {
    const grant = { hosts: hostOf(provider.COPILOT_PROVIDER_BASE_URL), variables: provider };
    return accessWith(grant, () => setUp(model, { COPILOT_OFFLINE: "true" }));
  }
  // GH_TOKEN and GITHUB_TOKEN would do too, but they are set for other purposes.
  const { lastLoggedInUser: user, copilotTokens } = readSettings(join(folder, "config.json"), stateSchema);
  const account = `${user?.host}:${user?.login}`;
  const token =
    process.env.COPILOT_GITHUB_TOKEN ||
    (user && (copilotTokens?.[account] ?? (await readKeychain({ service: "copilot-cli", account }))));
  if (!token) throw notLoggedIn(COPILOT);
  const [site = "github.com"] = hostOf(user?.host ?? "");
  const hosts = [`api.${site}`, site === "github.com" ? "*.githubcopilot.com" : `copilot-api.${site}`];
  return accessWith({ hosts, variables: { COPILOT_GITHUB_TOKEN: token, GH_HOST: site } }, () => setUp(model, {}));
}

function setUp(model: string | undefined, env: Record<string, string>): Setup {
  return {
    env: { ...env, ...(model && { COPILOT_MODEL: model }) },
    files: { ".copilot/settings.json": { disableAllHooks: true } },
  };
}
