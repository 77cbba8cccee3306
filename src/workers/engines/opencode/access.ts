import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { parse } from "jsonc-parser";
import { z } from "zod";
import { accessWith, type Grant } from "../access.ts";
import type { Access } from "../engine.ts";
import { fileStore } from "../login/stores.ts";
import { pick } from "../login/tokens.ts";
import { HOUSE_PROVIDER, readCatalog } from "./catalog.ts";
import { setUp } from "./home.ts";
import { placesIn } from "./places.ts";
import { loginSchema, providersInUse } from "./providers.ts";
import { readModelConfig } from "./user-config.ts";

const recentSchema = z.object({ recent: z.array(z.object({ providerID: z.string(), modelID: z.string() })) });

export async function openCodeAccess(model: string | undefined): Promise<Access> {
  const user = placesIn(homedir(), process.env);
  const config = readModelConfig(user.config);
  const store = fileStore(user.login);
  const login = loginSchema.safeParse(await store.read()).data ?? {};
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
  const settings = {
    ...config,
    provider: Object.fromEntries(Object.entries(config.provider ?? {}).filter(([id]) => ids.includes(id))),
    // Otherwise a free model, on a host that the job cannot reach, could be picked as the default.
    disabled_providers: [
      ...(config.disabled_providers ?? []),
      ...(ids.includes(HOUSE_PROVIDER) ? [] : [HOUSE_PROVIDER]),
    ],
  };
  const naming = (what: string, some: string[]): string[] =>
    some.length ? [`your OpenCode ${what} (${some.join(", ")})`] : [];
  const grant: Grant = {
    hosts: providers.flatMap((provider) => provider.hosts),
    variables: Object.assign({}, ...providers.map((provider) => provider.env)),
    login: {
      store,
      file: placesIn("").login,
      share: (all) => pick(all, ids),
      tokens: ["access", "refresh", "expires"],
    },
    settings,
    credentials: [
      ...naming(
        "login",
        ids.filter((id) => login[id]),
      ),
      ...naming(
        "provider settings",
        ids.filter((id) => config.provider?.[id]?.options),
      ),
    ],
  };
  return accessWith(grant, async (home, checkout) => ({ ...(await setUp(home, checkout, settings)), usualModels }));
}
