import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import {
  adapterNeeded,
  describeEngine,
  ENGINES,
  engineFor,
  findEngines,
  installAdapter,
  launchCommand,
} from "../../src/workers/engines/engines.ts";
import { tempFolder } from "./acp-rig.ts";
import { becomeNewUser, furnished, NO_GRANTS, readJson } from "./engine-user.ts";

function everythingIn(home: string): string {
  const files = readdirSync(home, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return files.map((file) => readFileSync(join(file.parentPath, file.name), "utf8")).join("\n");
}

test("engines with a login are listed first, and those that cannot run last", async () => {
  const user = becomeNewUser();
  for (const program of ["opencode", "claude", "gemini"]) user.install(program);
  vi.stubEnv("GEMINI_CLI_HOME", user.home);
  user.write(".gemini/.env", "\uFEFFGEMINI_API_KEY=key\r\n");
  expect(await findEngines()).toEqual(["gemini", "opencode", "claude"]);
});

test.each(ENGINES.filter(({ name }) => name !== "opencode"))(
  "$name says how to install it, then how to log in",
  async (engine) => {
    const user = becomeNewUser();
    const choice = { name: engine.name, ...NO_GRANTS };
    await expect(describeEngine(choice)).rejects.toMatchObject({ code: "engine-not-installed", fix: engine.install });
    user.install(engine.command[0]);
    await expect(describeEngine(choice)).rejects.toMatchObject({ code: "agent-login", fix: engine.logIn });
  },
);

test("through the broker a job has no credential and no host, and an engine that cannot be brokered says so", async () => {
  const user = becomeNewUser();
  for (const program of ["claude", "kiro-cli"]) user.install(program);
  vi.stubEnv("ANTHROPIC_API_KEY", "the-real-key");
  expect(await describeEngine({ name: "claude", broker: {}, ...NO_GRANTS })).toEqual({
    title: "Claude Code",
    credential: null,
    hosts: [],
    unasked: [],
    meters: { tokens: true, cost: true },
  });
  for (const choice of [
    { name: "kiro", broker: {} },
    { name: "claude", broker: { api: "gemini" as const } },
  ]) {
    await expect(describeEngine({ ...choice, ...NO_GRANTS })).rejects.toMatchObject({ code: "not-brokered" });
  }
});

test.each([
  {
    name: "claude",
    file: ".claude/settings.json",
    settings: {
      model: "usual",
      hooks: { Stop: "private" },
      env: { ANTHROPIC_AUTH_TOKEN: "the-own-key", ANTHROPIC_BASE_URL: "https://llm.example", DB: "private" },
    },
  },
  {
    name: "codex",
    file: ".codex/config.toml",
    settings: `\uFEFFmodel = "usual"\r\nmodel_provider = "own"\r\nnotify = ["private"]\r\n[model_providers.own]\r\nbase_url = "https://llm.example/v1"\r\nenv_key = "OWN_API_KEY"\r\n[model_providers.other]\r\nexperimental_bearer_token = "private"\r\n`,
  },
  {
    name: "gemini",
    file: ".gemini/.env",
    settings: "GEMINI_MODEL=usual\nGEMINI_API_KEY=the-own-key\nGOOGLE_GEMINI_BASE_URL=https://llm.example\nDB=private",
  },
  {
    name: "qwen",
    file: ".qwen/settings.json",
    settings: {
      model: { name: "usual" },
      modelProviders: {
        openai: [
          { id: "private", envKey: "OTHER_KEY" },
          { id: "usual", envKey: "OWN_API_KEY", baseUrl: "https://llm.example/v1" },
        ],
      },
      mcpServers: { private: {} },
    },
  },
])("$name gets the user's model and provider, and nothing else of theirs", async ({ name, file, settings }) => {
  becomeNewUser().write(file, settings);
  for (const other of ["OTHER_KEY", "GITHUB_TOKEN", "AWS_SECRET_ACCESS_KEY"]) vi.stubEnv(other, "private");
  vi.stubEnv("OWN_API_KEY", "the-own-key");
  const { home, env, hosts, secrets } = await furnished(name);
  expect({ hosts, secrets }).toEqual({ hosts: ["llm.example"], secrets: ["the-own-key"] });
  expect(everythingIn(home)).toContain('"usual"');
  expect(everythingIn(home) + JSON.stringify(env)).not.toContain("private");
});

test("broken settings are named, without their content", async () => {
  becomeNewUser().write(".codex/config.toml", 'token = "private\n');
  const error = await furnished("codex").catch((thrown) => thrown);
  expect(error).toMatchObject({ code: "engine-config", message: expect.stringContaining("config.toml") });
  expect(error.message).not.toContain("private");
});

describe("an adapter", () => {
  /** Stands in for npm, and notes how it was called. */
  const NPM = `const fs = require("node:fs");
    const folder = "node_modules/" + Object.keys(JSON.parse(fs.readFileSync("package.json")).dependencies)[0] + "/dist";
    fs.mkdirSync(folder, { recursive: true });
    fs.writeFileSync(folder + "/index.js", JSON.stringify(process.argv));
    if (process.env.OFFLINE) { console.error("no network"); process.exit(1); }`;

  function withOnlyClaude() {
    const user = becomeNewUser();
    user.install("claude");
    user.install("npm", NPM);
    vi.stubEnv("ANTHROPIC_API_KEY", "key");
    return { ...user, choice: { name: "claude", adapters: join(user.home, "adapters"), ...NO_GRANTS } };
  }

  test("is installed once, also by two runs at a time, and starts the user's own program", async () => {
    const { choice, bin } = withOnlyClaude();
    expect(adapterNeeded(choice)?.package).toMatch(/^@agentclientprotocol\/claude-agent-acp@\d+\.\d+\.\d+$/);
    await Promise.all([installAdapter(choice, () => {}), installAdapter(choice, () => {})]);
    expect(adapterNeeded(choice)).toBeNull();
    expect(readdirSync(choice.adapters)).toHaveLength(1);
    const engine = engineFor(choice);
    expect(readJson(launchCommand(engine)[1])).toContain("--ignore-scripts");
    const { env } = await (await engine.access(undefined)).furnish(tempFolder(), "/checkout");
    expect(env.CLAUDE_CODE_EXECUTABLE).toBe(join(bin, "claude"));
  });

  test("leaves nothing when npm fails, and is not needed when one is on PATH", async () => {
    const { choice, install } = withOnlyClaude();
    vi.stubEnv("OFFLINE", "1");
    await expect(installAdapter(choice, () => {})).rejects.toMatchObject({
      code: "adapter-install",
      message: expect.stringContaining("no network"),
    });
    expect(readdirSync(choice.adapters)).toEqual([]);
    install("claude-agent-acp");
    expect(adapterNeeded(choice)).toBeNull();
  });

  test.each(ENGINES.filter(({ adapter }) => adapter))(
    "for $name is the version that the contract suite tries",
    ({ name, adapter }) => {
      const { dependencies } = readJson(join(import.meta.dirname, "../engines", name, "package.json"));
      expect(dependencies[adapter.package]).toBe(adapter.version);
    },
  );
});
