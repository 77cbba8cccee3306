import type { ProviderApi } from "../engines/engine.ts";

interface Route {
  /** Matches the method and the path, as in `POST /v1/messages`. */
  line: RegExp;
  /** False for a request that runs no model. */
  infers: boolean;
  /** Its streams state no usage unless they are asked to. */
  asksForUsage?: true;
}

export interface Api {
  url: string;
  /** Where its key is usually kept. */
  variable: string;
  /** The start of its paths, where its clients expect that in their base URL instead. */
  pathInUrl: string;
  keyHeader(key: string): Record<string, string>;
  /** All that a job may ask for. Files, batches, stored responses and the account itself are out of reach. */
  routes: Route[];
}

export const APIS: Record<ProviderApi, Api> = {
  openai: {
    url: "https://api.openai.com/v1",
    variable: "OPENAI_API_KEY",
    pathInUrl: "/v1",
    keyHeader: (key) => ({ authorization: `Bearer ${key}` }),
    routes: [
      { line: /^POST \/v1\/chat\/completions$/, infers: true, asksForUsage: true },
      { line: /^POST \/v1\/responses(\/compact)?$/, infers: true },
      { line: /^(POST \/v1\/responses\/input_tokens|GET \/v1\/models)$/, infers: false },
    ],
  },
  anthropic: {
    url: "https://api.anthropic.com",
    variable: "ANTHROPIC_API_KEY",
    pathInUrl: "",
    keyHeader: (key) => ({ "x-api-key": key }),
    routes: [
      { line: /^POST \/v1\/messages$/, infers: true },
      { line: /^(POST \/v1\/messages\/count_tokens|GET \/v1\/models)$/, infers: false },
    ],
  },
  gemini: {
    url: "https://generativelanguage.googleapis.com",
    variable: "GEMINI_API_KEY",
    pathInUrl: "",
    keyHeader: (key) => ({ "x-goog-api-key": key }),
    routes: [
      { line: /^POST \/v1(beta)?\/models\/[\w.-]+:(streamG|g)enerateContent$/, infers: true },
      { line: /^(POST \/v1(beta)?\/models\/[\w.-]+:countTokens|GET \/v1(beta)?\/models)$/, infers: false },
    ],
  },
};
