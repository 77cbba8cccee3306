import { z } from "zod";
import { hostOf } from "../access.ts";
import { variablesIn } from "../user-settings.ts";
import { type CatalogEntry, HOUSE_PROVIDER, OAUTH_HOSTS } from "./catalog.ts";
import type { ModelConfig } from "./user-config.ts";

/** OpenCode's auth.json: an entry for each provider. */
export const loginSchema = z.record(z.string(), z.object({ type: z.string(), enterpriseUrl: z.string().optional() }));

export interface Provider {
  id: string;
  hosts: string[];
  /** The user's variables that belong to it. */
  env: Record<string, string>;
}

export interface ProviderSources {
  config: ModelConfig;
  login: z.infer<typeof loginSchema>;
  catalog: Map<string, CatalogEntry>;
  /** As `provider/model`: the one asked for, or else the one last picked in OpenCode. */
  model: string | undefined;
}

/** The providers that the user is logged in to, has configured or has a key for. */
export function providersInUse(sources: ProviderSources): Provider[] {
  const { config, login, catalog, model } = sources;
  const named = new Set([
    ...Object.keys(login),
    ...Object.keys(config.provider ?? {}),
    ...(config.enabled_providers ?? []),
    ...[model, config.model, config.small_model].flatMap((id) => id?.split("/", 1) ?? []),
  ]);
  // GITHUB_TOKEN, HF_TOKEN or AWS keys open much more than a model, so being set is not enough for them.
  const keyed = [...catalog]
    .filter(([, entry]) => entry.env.some((name) => name.endsWith("_API_KEY") && process.env[name]))
    .map(([id]) => id);
  const isEnabled = (id: string): boolean =>
    (config.enabled_providers?.includes(id) ?? true) && !config.disabled_providers?.includes(id);
  const ids = [...new Set([...named, ...keyed])].filter(isEnabled);
  return (ids.length ? ids : [HOUSE_PROVIDER].filter(isEnabled)).map((id) => describeProvider(id, sources));
}

function describeProvider(id: string, { config, login, catalog }: ProviderSources): Provider {
  const settings = config.provider?.[id];
  const entry = login[id];
  const hasOwnKey = Boolean(entry || settings?.options?.apiKey);
  const names = (settings?.env ?? catalog.get(id)?.env ?? []).filter((name) => !(hasOwnKey && /KEY|TOKEN/.test(name)));
  const env = variablesIn(names, process.env);

  const ownAddress = settings?.options?.baseURL || settings?.options?.endpoint || settings?.api;
  const endpoints = [
    ...(ownAddress ? [ownAddress] : (catalog.get(id)?.endpoints ?? [])),
    ...Object.values(settings?.models ?? {}).flatMap((model) => model.provider?.api ?? []),
    ...(entry?.type === "oauth" ? (OAUTH_HOSTS[id] ?? []) : []),
    ...(entry?.enterpriseUrl ? hostOf(entry.enterpriseUrl).map((host) => `copilot-api.${host}`) : []),
    // An organisation's login is filed under the address that serves its settings.
    ...(entry?.type === "wellknown" ? [id] : []),
  ];
  const filled = (endpoint: string): string =>
    endpoint.replace(/\$\{(\w+)\}/g, (reference, name: string) => env[name] ?? reference);
  return { id, env, hosts: endpoints.map(filled).flatMap(hostOf) };
}
