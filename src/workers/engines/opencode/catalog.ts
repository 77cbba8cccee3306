import { existsSync, readFileSync } from "node:fs";
import { visit } from "jsonc-parser";

export interface CatalogEntry {
  /** The variables from which OpenCode takes this provider's key and settings. */
  env: string[];
  /** Addresses or bare hosts. `${NAME}` stands for a variable. */
  endpoints: string[];
}

/** OpenCode's own service, which has free models and so works without a login. */
export const HOUSE_PROVIDER = "opencode";

/** OpenCode's catalog has no address for most of these, and a new install has no catalog file at all. */
const WELL_KNOWN: Record<string, CatalogEntry> = {
  [HOUSE_PROVIDER]: { env: ["OPENCODE_API_KEY"], endpoints: ["opencode.ai"] },
  anthropic: { env: ["ANTHROPIC_API_KEY"], endpoints: ["api.anthropic.com"] },
  openai: { env: ["OPENAI_API_KEY"], endpoints: ["api.openai.com"] },
  google: {
    env: ["GOOGLE_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY", "GEMINI_API_KEY"],
    endpoints: ["generativelanguage.googleapis.com"],
  },
  "github-copilot": { env: ["GITHUB_TOKEN"], endpoints: ["*.githubcopilot.com"] },
  openrouter: { env: ["OPENROUTER_API_KEY"], endpoints: ["openrouter.ai"] },
  deepseek: { env: ["DEEPSEEK_API_KEY"], endpoints: ["api.deepseek.com"] },
  xai: { env: ["XAI_API_KEY"], endpoints: ["api.x.ai"] },
  groq: { env: ["GROQ_API_KEY"], endpoints: ["api.groq.com"] },
  mistral: { env: ["MISTRAL_API_KEY"], endpoints: ["api.mistral.ai"] },
  cerebras: { env: ["CEREBRAS_API_KEY"], endpoints: ["api.cerebras.ai"] },
  cohere: { env: ["COHERE_API_KEY"], endpoints: ["api.cohere.com"] },
  deepinfra: { env: ["DEEPINFRA_API_KEY"], endpoints: ["api.deepinfra.com"] },
  togetherai: { env: ["TOGETHER_API_KEY"], endpoints: ["api.together.xyz"] },
  perplexity: { env: ["PERPLEXITY_API_KEY"], endpoints: ["api.perplexity.ai"] },
  vercel: { env: ["AI_GATEWAY_API_KEY"], endpoints: ["ai-gateway.vercel.sh"] },
  azure: { env: ["AZURE_RESOURCE_NAME", "AZURE_API_KEY"], endpoints: [`\${AZURE_RESOURCE_NAME}.openai.azure.com`] },
  "amazon-bedrock": {
    env: ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "AWS_REGION", "AWS_BEARER_TOKEN_BEDROCK"],
    endpoints: [`bedrock-runtime.\${AWS_REGION}.amazonaws.com`],
  },
};

/** A subscription is served, and its tokens are refreshed, elsewhere than the provider's API. */
export const OAUTH_HOSTS: Record<string, string[]> = {
  openai: ["chatgpt.com", "auth.openai.com"],
};

export function readCatalog(file: string): Map<string, CatalogEntry> {
  const catalog = new Map(Object.entries(structuredClone(WELL_KNOWN)));
  if (!existsSync(file)) return catalog;
  // The file is megabytes of models. Walking it, one byte a character, keeps them out of the driver's memory.
  visit(readFileSync(file, "latin1"), {
    onObjectBegin: (_offset, _length, _line, _column, path) => path().length < 2,
    // Without this handler the parser would skip everything after the first object that is declined.
    onObjectEnd: () => {},
    onLiteralValue: (value: unknown, _offset, _length, _line, _column, path) => {
      const [id, field] = path();
      if (typeof id !== "string" || typeof value !== "string") return;
      const entry = catalog.get(id) ?? { env: [], endpoints: [] };
      if (field === "env") entry.env.push(value);
      if (field === "api") entry.endpoints.push(value);
      catalog.set(id, entry);
    },
  });
  return catalog;
}
