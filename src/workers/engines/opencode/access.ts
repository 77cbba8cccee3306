import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { parse } from "jsonc-parser";
import { z } from "zod";
import type { Access, Furnishing } from "../engine.ts";
import { HOUSE_PROVIDER, readCatalog } from "./catalog.ts";
import { furnishHome } from "./home.ts";
import { type Login, LoginCopy, readLogin } from "./login.ts";
import { placesIn } from "./places.ts";
import { type Provider, providersInUse } from "./providers.ts";
import { type ModelConfig, readModelConfig } from "./user-config.ts";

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
    const switches = await furnishHome(home, checkout, {
      ...config,
      provider: Object.fromEntries(Object.entries(config.provider ?? {}).filter(([id]) => ids.includes(id))),
      // Otherwise a free model, on a host that the job cannot reach, could be picked as the default.
      disabled_providers: [
        ...(config.disabled_providers ?? []),
        ...(ids.includes(HOUSE_PROVIDER) ? [] : [HOUSE_PROVIDER]),
      ],
    });
    const copy = new LoginCopy(user.login, own.login, ids);
    return {
      env: Object.assign({}, ...providers.map((provider) => provider.env), switches),
      usualModels,
      saveLogin: () => copy.save(),
      renewLogin: () => copy.renew(),
    };
  }

  const hosts = [...new Set(providers.flatMap((provider) => provider.hosts))];
  return { credential: describeCredentials(providers, login, config), hosts, furnish };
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
