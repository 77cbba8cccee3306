import { existsSync } from "node:fs";
import { cp, mkdir, readFile, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { parse } from "jsonc-parser";
import { z } from "zod";
import type { Access, Furnishing } from "../engine.ts";
import { HOUSE_PROVIDER, readCatalog } from "./catalog.ts";
import { type Login, LoginCopy, readLogin } from "./login.ts";
import { placesIn } from "./places.ts";
import { type Provider, providersInUse } from "./providers.ts";
import { type ModelConfig, readModelConfig } from "./user-config.ts";

const SWITCHES = {
  // A project's opencode.json or .opencode folder could send the login elsewhere, or run code beside it.
  OPENCODE_DISABLE_PROJECT_CONFIG: "1",
  // No outside plugins. The built-in ones stay: they are what logs in to a subscription.
  OPENCODE_PURE: "1",
  OPENCODE_DISABLE_EXTERNAL_SKILLS: "1",
  OPENCODE_DISABLE_AUTOUPDATE: "1",
  OPENCODE_DISABLE_MODELS_FETCH: "1",
  OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
  // Its file index and watcher would go stale, as the checkout is reset while it is paused.
  OPENCODE_DISABLE_FFF: "1",
  OPENCODE_EXPERIMENTAL_DISABLE_FILEWATCHER: "1",
};

const SETTINGS = {
  $schema: "https://opencode.ai/config.json",
  autoupdate: false,
  share: "disabled",
  snapshot: false,
  formatter: false,
  lsp: false,
  agent: { title: { disable: true } },
  // A subagent (`task`) reports neither progress nor cost, and nobody is there to answer a `question`.
  permission: { edit: "ask", bash: "ask", task: "deny", question: "deny", skill: "deny" },
};

const recentSchema = z.object({ recent: z.array(z.object({ providerID: z.string(), modelID: z.string() })) });

export async function openCodeAccess(model: string | undefined): Promise<Access> {
  const user = placesIn(homedir(), process.env);
  const config = readModelConfig(user.config);
  const login = readLogin(user.login) ?? {};
  const recent = recentSchema.safeParse(parse(await readFile(user.recentModels, "utf8").catch(() => ""))).data?.recent;
  // Over ACP, OpenCode would not go back to the model last picked in it.
  const usualModels = config.model ? [] : (recent ?? []).map((entry) => `${entry.providerID}/${entry.modelID}`);
  const providers = providersInUse({
    config,
    login,
    catalog: readCatalog(user.catalog),
    model: model ?? usualModels[0],
  });
  const ids = providers.map((provider) => provider.id);

  async function furnish(home: string, checkout: string): Promise<Furnishing> {
    const own = placesIn(home);
    await writeConfig(own.config, {
      ...config,
      ...SETTINGS,
      provider: Object.fromEntries(Object.entries(config.provider ?? {}).filter(([id]) => ids.includes(id))),
      // Otherwise a free model, on a host that the job cannot reach, could be picked as the default.
      disabled_providers: [
        ...(config.disabled_providers ?? []),
        ...(ids.includes(HOUSE_PROVIDER) ? [] : [HOUSE_PROVIDER]),
      ],
      // Switching off the project's config also switches off its instructions.
      instructions: [join(checkout, "AGENTS.md"), join(checkout, "CLAUDE.md")],
    });
    for (const file of ["catalog", "ripgrep"] as const) {
      if (existsSync(user[file])) await cp(user[file], own[file], { dereference: true });
    }
    const copy = new LoginCopy(user.login, own.login, ids);
    return {
      env: Object.assign({}, ...providers.map((provider) => provider.env), SWITCHES),
      usualModels,
      saveLogin: () => copy.save(),
      renewLogin: () => copy.renew(),
    };
  }

  const hosts = [...new Set(providers.flatMap((provider) => provider.hosts))];
  return { credential: describeCredentials(providers, login, config), hosts, furnish };
}

async function writeConfig(folder: string, config: object): Promise<void> {
  // OpenCode has a second plugin loader that heeds neither switch (https://github.com/anomalyco/opencode/issues/49836).
  // It imports one module at a time, in the background and from this folder first, so one that never ends stops it.
  await mkdir(join(folder, "plugins"), { recursive: true });
  await writeFile(join(folder, "plugins/hold.js"), "await new Promise(() => {});\nexport {};\n");
  // At every start OpenCode downloads its plugin library into this folder, unless it seems to be there.
  await mkdir(join(folder, "node_modules"), { recursive: true });
  const lock = { packages: { "": { dependencies: { "@opencode-ai/plugin": "*" } } } };
  await writeFile(join(folder, "package-lock.json"), JSON.stringify(lock));
  await writeFile(join(folder, "opencode.json"), JSON.stringify(config), { mode: 0o600 });
}

function describeCredentials(providers: Provider[], login: Login, config: ModelConfig): string | null {
  const ids = providers.map((provider) => provider.id);
  const loggedIn = ids.filter((id) => login[id]);
  const configured = ids.filter((id) => config.provider?.[id]?.options);
  const parts = [
    loggedIn.length ? `your OpenCode login (${loggedIn.join(", ")})` : [],
    configured.length ? `your OpenCode provider settings (${configured.join(", ")})` : [],
    [...new Set(providers.flatMap((provider) => Object.keys(provider.env)))],
  ];
  return parts.flat().join(", ") || null;
}
