// The real engines, from the project's own installs in test/engines.
//
// `installEngine(name)` fetches one if need be, so it is the set-up to give to `inNetns`.
// `engineUser(name, folder, model.url)`, inside the namespace, makes a user who has that engine, and a made-up login to a
// scripted model. It returns `{ HOME, PATH }`: the whole environment of a `pawl` process, or what to stub for code under test.
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { install as installAdapter } from "../../src/workers/engines/adapter.ts";
import { ENGINES as ROWS } from "../../src/workers/engines/engines.ts";
import { assertOffline } from "./netns.ts";
import { writeFiles } from "./world.mjs";

export const LOGIN_SECRET = "made-up-login";

const ENGINES = join(import.meta.dirname, "../engines");
/** Where the set-up has Pawl install its adapters, as it would in its home. */
export const ADAPTERS = join(ENGINES, "../../node_modules/.adapters");
const PLATFORM = `${process.platform}-${process.arch}`;
const PRICED = { limit: { context: 200_000, output: 8000 }, cost: { input: 3, output: 15 } };
const FAR_AHEAD = 4_102_444_800;

function jwt(claims: object): string {
  return [{ alg: "none" }, claims, "signed"]
    .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
    .join(".");
}

const CHATGPT = {
  "https://api.openai.com/auth": { chatgpt_plan_type: "plus", chatgpt_account_id: "me", chatgpt_user_id: "user-me" },
};

interface RealEngine {
  /** Its folder in test/engines. */
  folder: string;
  /** What is on the user's PATH. Without install scripts, some packages' own `bin` is a stub. */
  programs: Record<string, string>;
  /** One that it knows, since its tools depend on the name. */
  model: string;
  api: "openai" | "anthropic" | "gemini";
  /** The user's files. */
  home(url: string, model: string): Record<string, string | object>;
  env?(url: string): Record<string, string>;
}

export const REAL_ENGINES: Record<string, RealEngine> = {
  opencode: {
    folder: ".",
    programs: { opencode: `opencode-${PLATFORM}/bin/opencode` },
    model: "scripted/first",
    api: "openai",
    home: (url, model) => ({
      ".config/opencode/opencode.json": {
        model,
        permission: "allow",
        provider: {
          scripted: {
            npm: "@ai-sdk/openai-compatible",
            options: { baseURL: `${url}/v1` },
            models: { first: PRICED, second: PRICED },
          },
        },
      },
      ".local/share/opencode/auth.json": { scripted: { type: "api", key: LOGIN_SECRET } },
    }),
  },
  claude: {
    folder: "claude",
    programs: {
      "claude-agent-acp": ".bin/claude-agent-acp",
      claude: `@anthropic-ai/claude-agent-sdk-${PLATFORM}/claude`,
    },
    model: "sonnet",
    api: "anthropic",
    home: (url) => ({
      ".claude/settings.json": {
        env: { ANTHROPIC_BASE_URL: url },
        permissions: { defaultMode: "bypassPermissions", allow: ["Bash"] },
      },
      ".claude/.credentials.json": {
        claudeAiOauth: {
          accessToken: LOGIN_SECRET,
          // It could be refreshed only at the real provider.
          refreshToken: null,
          expiresAt: FAR_AHEAD * 1000,
          scopes: ["user:inference", "user:profile"],
          subscriptionType: "max",
        },
      },
    }),
  },
  codex: {
    folder: "codex",
    programs: { "codex-acp": ".bin/codex-acp", codex: ".bin/codex" },
    model: "gpt-5.5",
    api: "openai",
    home: (url, model) => ({
      ".codex/config.toml": `model = "${model}"
        approval_policy = "never"
        model_provider = "scripted"
        chatgpt_base_url = "${url}/backend-api"
        [model_providers.scripted]
        name = "scripted"
        base_url = "${url}/v1"
        requires_openai_auth = true\n`,
      ".codex/auth.json": {
        OPENAI_API_KEY: null,
        tokens: {
          id_token: jwt(CHATGPT),
          access_token: LOGIN_SECRET,
          refresh_token: "made-up-refresh",
          account_id: "me",
        },
        last_refresh: new Date().toISOString(),
      },
    }),
    env: (url) => ({ CODEX_REFRESH_TOKEN_URL_OVERRIDE: `${url}/oauth/token` }),
  },
  gemini: {
    folder: "gemini",
    programs: { gemini: ".bin/gemini" },
    model: "gemini-2.5-pro",
    api: "gemini",
    home: (url, model) => ({
      ".gemini/settings.json": { model: { name: model }, tools: { allowed: ["run_shell_command"] } },
      ".gemini/.env": `GEMINI_API_KEY=${LOGIN_SECRET}\nGOOGLE_GEMINI_BASE_URL=${url}\n`,
    }),
  },
  qwen: {
    folder: "qwen",
    programs: { qwen: ".bin/qwen" },
    model: "first",
    api: "openai",
    home: (url, model) => ({
      ".qwen/settings.json": {
        model: { name: model },
        modelProviders: { openai: [{ id: model, envKey: "PLAN_KEY", baseUrl: `${url}/v1` }] },
        env: { PLAN_KEY: LOGIN_SECRET },
        tools: { approvalMode: "yolo" },
      },
    }),
  },
  copilot: {
    folder: "copilot",
    programs: { copilot: `@github/copilot-${PLATFORM}/copilot` },
    model: "first",
    api: "openai",
    home: (_, model) => ({ ".copilot/settings.json": { model } }),
    env: (url) => ({ COPILOT_PROVIDER_BASE_URL: `${url}/v1`, COPILOT_PROVIDER_API_KEY: LOGIN_SECRET }),
  },
};

/** Returns the Node that was installed with it, if it needs a newer one than Pawl does. */
export async function installEngine(name: string): Promise<string | undefined> {
  const folder = join(ENGINES, REAL_ENGINES[name].folder);
  await install(folder);
  const adapter = ROWS.find((row) => row.name === name)?.adapter;
  if (adapter && !existsSync(join(ADAPTERS, `${adapter.program}-${adapter.version}`)))
    await installAdapter(adapter, ADAPTERS);
  return [join(folder, `node_modules/node-${PLATFORM}/bin/node`)].find(existsSync);
}

async function install(folder: string): Promise<void> {
  const modules = join(folder, "node_modules");
  if (isInstalled(folder)) return;
  // Test files run side by side, so each installs apart and the first to finish moves its copy into place.
  const staging = mkdtempSync(join(ENGINES, "../../node_modules/.engines-"));
  try {
    for (const file of ["package.json", "package-lock.json"]) cpSync(join(folder, file), join(staging, file));
    await execa("npm", ["ci", "--prefix", staging, "--ignore-scripts", "--no-audit", "--no-fund"], { cwd: staging });
    if (isInstalled(folder)) return;
    if (existsSync(modules)) renameSync(modules, join(staging, "outdated"));
    renameSync(join(staging, "node_modules"), modules);
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
}

export function engineUser(name: string, parent: string, modelUrl: string): { HOME: string; PATH: string } {
  assertOffline();
  const { folder, programs, model, home, env } = REAL_ENGINES[name];
  const HOME = join(parent, "user");
  const bin = join(HOME, ".local/bin");
  const files = Object.entries(home(modelUrl, model));
  writeFiles(
    HOME,
    Object.fromEntries(
      files.map(([path, content]) => [path, typeof content === "string" ? content : JSON.stringify(content)]),
    ),
  );
  mkdirSync(bin, { recursive: true });
  for (const [program, path] of Object.entries(programs))
    symlinkSync(join(ENGINES, folder, "node_modules", path), join(bin, program));
  return { HOME, PATH: `${bin}:${process.env.PATH}`, ...env?.(modelUrl) };
}

function isInstalled(folder: string): boolean {
  const manifest = (path: string) => {
    const file = join(folder, path, "package.json");
    return existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : {};
  };
  return Object.entries(manifest(".").dependencies).every(
    ([name, version]) => manifest(`node_modules/${name}`).version === version,
  );
}
