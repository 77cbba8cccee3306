import type { Access, BrokerLink, ProviderApi } from "./engine.ts";

export function withoutLogin(furnish: Access["furnish"]): Access {
  return { credential: null, hosts: [], furnish };
}

/** The variables from which each vendor's own client library takes its address and key. */
export function usualVariables({ api, url, token }: BrokerLink): Record<string, string> {
  const variables: Record<ProviderApi, Record<string, string>> = {
    openai: { OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: token },
    anthropic: { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: token },
    gemini: { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: token },
  };
  return variables[api];
}
