import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { z } from "zod";
import { textOf } from "../../../base/text.ts";
import { isTable } from "../login/tokens.ts";
import { parseJsonc, settingsIn } from "../user-settings.ts";

const endpoint = z.string().optional();

const providerSchema = z.looseObject({
  api: endpoint,
  env: z.array(z.string()).optional(),
  options: z.looseObject({ baseURL: endpoint, endpoint, apiKey: z.string().optional() }).optional(),
  models: z.record(z.string(), z.looseObject({ provider: z.looseObject({ api: endpoint }).optional() })).optional(),
});

/** Parsing drops every other key: plugins, MCP servers, commands, agents and permissions stay outside. */
const modelConfigSchema = z.object({
  model: z.string().optional(),
  small_model: z.string().optional(),
  provider: z.record(z.string(), providerSchema).optional(),
  enabled_providers: z.array(z.string()).optional(),
  disabled_providers: z.array(z.string()).optional(),
});

export type ModelConfig = z.infer<typeof modelConfigSchema>;

/** The provider and model settings of the user's own config, merged in OpenCode's order, with references filled in. */
export function readModelConfig(configDir: string): ModelConfig {
  const { OPENCODE_CONFIG, OPENCODE_CONFIG_DIR, OPENCODE_CONFIG_CONTENT } = process.env;
  const pair = (folder?: string): string[] => (folder ? [`${folder}/opencode.json`, `${folder}/opencode.jsonc`] : []);
  const layers = [
    join(configDir, "config.json"),
    ...pair(configDir),
    ...(OPENCODE_CONFIG ? [OPENCODE_CONFIG] : []),
    ...pair(join(homedir(), ".opencode")),
    ...pair(OPENCODE_CONFIG_DIR),
  ]
    .filter((file) => existsSync(file))
    .map((file) => readLayer(file, dirname(file), () => textOf(readFileSync(file))));
  if (OPENCODE_CONFIG_CONTENT) layers.push(readLayer("OPENCODE_CONFIG_CONTENT", ".", () => OPENCODE_CONFIG_CONTENT));
  return modelConfigSchema.parse(layers.reduce(merge, {}));
}

function readLayer(source: string, folder: string, read: () => string): ModelConfig {
  return settingsIn(source, () => {
    // OpenCode fills in variables before it parses, so one may stand outside a string.
    const text = read().replace(/\{env:([^}]+)\}/g, (_, name: string) => process.env[name] ?? "");
    return JSON.parse(JSON.stringify(modelConfigSchema.parse(parseJsonc(text))), (_, item: unknown) =>
      typeof item === "string" ? fillInFiles(item, folder) : item,
    );
  });
}

function fillInFiles(text: string, folder: string): string {
  return text.replace(/\{file:([^}]+)\}/g, (_, path: string) =>
    readFileSync(path.startsWith("~/") ? join(homedir(), path.slice(2)) : resolve(folder, path), "utf8").trim(),
  );
}

function merge(base: unknown, over: unknown): unknown {
  if (!isTable(base) || !isTable(over)) return over;
  const merged = Object.entries(over).map(([key, value]) => [key, merge(base[key], value)]);
  return { ...base, ...Object.fromEntries(merged) };
}
