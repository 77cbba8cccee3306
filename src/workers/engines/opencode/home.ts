import { existsSync } from "node:fs";
import { cp } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import type { Setup } from "../access.ts";
import { placesIn } from "./places.ts";
import type { ModelConfig } from "./user-config.ts";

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
  permission: {
    edit: "ask",
    bash: "ask",
    webfetch: "deny",
    websearch: "deny",
    todowrite: "deny",
    task: "deny",
    question: "deny",
    skill: "deny",
  },
};

const CONFIG = placesIn("").config;

const FILES = {
  // OpenCode has a second plugin loader that heeds neither switch (https://github.com/anomalyco/opencode/issues/49836).
  // It imports one module at a time, in the background and from this folder first, so one that never ends stops it.
  [`${CONFIG}/plugins/hold.js`]: "await new Promise(() => {});\nexport {};\n",
  // At every start OpenCode downloads its plugin library into this folder, unless it seems to be there.
  [`${CONFIG}/node_modules/.keep`]: "",
  [`${CONFIG}/package-lock.json`]: { packages: { "": { dependencies: { "@opencode-ai/plugin": "*" } } } },
};

export async function setUp(home: string, checkout: string, models: ModelConfig): Promise<Setup> {
  const [user, own] = [placesIn(homedir(), process.env), placesIn(home)];
  for (const file of ["catalog", "ripgrep"] as const) {
    if (existsSync(user[file])) await cp(user[file], own[file], { dereference: true });
  }
  // Switching off the project's config also switches off its instructions.
  const instructions = [join(checkout, "AGENTS.md"), join(checkout, "CLAUDE.md")];
  return { env: SWITCHES, files: { ...FILES, [`${CONFIG}/opencode.json`]: { ...models, ...SETTINGS, instructions } } };
}
