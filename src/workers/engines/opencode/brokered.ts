import { homedir } from "node:os";
import type { Setup } from "../access.ts";
import type { BrokerLink } from "../engine.ts";
import { setUp } from "./home.ts";
import { placesIn } from "./places.ts";
import { readModelConfig } from "./user-config.ts";

/** OpenCode's provider for each API's own vendor, and the client for anyone else who serves that API. */
const PROVIDERS = {
  openai: { vendor: "openai", client: "@ai-sdk/openai-compatible", path: "/v1" },
  anthropic: { vendor: "anthropic", client: "@ai-sdk/anthropic", path: "/v1" },
  gemini: { vendor: "google", client: "@ai-sdk/google", path: "/v1beta" },
};

/** The broker stands in for the provider that the model names, as in `provider/model`, or else for the API's vendor. */
export function setUpBrokered(
  link: BrokerLink,
  asked: string | undefined,
  home: string,
  checkout: string,
): Promise<Setup> {
  const { vendor, client, path } = PROVIDERS[link.api];
  const user = readModelConfig(placesIn(homedir(), process.env).config);
  const [, id = vendor, model] = /^(?:([^/]+)\/)?(.+)$/.exec(asked ?? user.model ?? "") ?? [];
  // A model's other settings, such as its headers, can hold a key.
  const { limit, cost } = (model && user.provider?.[id]?.models?.[model]) || {};
  const provider = {
    ...(id !== vendor && { npm: client }),
    options: { baseURL: link.url + path, apiKey: link.token },
    models: model ? { [model]: { limit, cost } } : {},
  };
  const config = { model: model && `${id}/${model}`, enabled_providers: [id], provider: { [id]: provider } };
  return setUp(home, checkout, config);
}
