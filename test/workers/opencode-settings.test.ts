import { join } from "node:path";
import { beforeEach, describe, expect, test, vi } from "vitest";
import { type Places, placesIn } from "../../src/workers/engines/opencode/places.ts";
import { writeFile } from "./acp-rig.ts";
import { becomeNewUser, furnished, readJson as read } from "./engine-user.ts";

const OAUTH = { type: "oauth", access: "a1", refresh: "r1", expires: 1, accountId: "me" };
const KEY = { type: "api", key: "k" };

let user: Places;

beforeEach(() => {
  user = placesIn(becomeNewUser().home);
});

async function seat(model?: string) {
  const job = await furnished("opencode", model);
  return { ...job, own: placesIn(job.home) };
}

describe("what a job gets", () => {
  test("the provider and model settings, merged and filled in, and nothing else", async () => {
    vi.stubEnv("TEAM", "blue");
    writeFile(join(user.config, "key.txt"), 'se"cret\n');
    writeFile(join(user.config, "opencode.json"), {
      model: "old/m",
      provider: { corp: { npm: "sdk" } },
      plugin: ["p"],
    });
    writeFile(
      join(user.config, "opencode.jsonc"),
      `{ // mine
        "model": "corp/m",
        "provider": { "corp": { "options": {
          "baseURL": "https://llm.corp.example:8443/v1", "apiKey": "{file:key.txt}", "headers": { "team": "{env:TEAM}" },
        } }, "local": { "options": { "baseURL": "http://localhost:11434/v1" } } },
        "mcp": { "db": { "headers": { "token": "{file:missing.txt}" } } },
      }`,
    );
    const { own, hosts, env } = await seat();
    const config = read(join(own.config, "opencode.json"));
    expect(config).toMatchObject({ model: "corp/m", share: "disabled", disabled_providers: ["opencode"] });
    expect(config.provider.corp).toMatchObject({
      npm: "sdk",
      options: { apiKey: 'se"cret', headers: { team: "blue" } },
    });
    expect(config).not.toHaveProperty("plugin");
    expect(config).not.toHaveProperty("mcp");
    expect(hosts).toEqual(["llm.corp.example", "localhost:11434"]);
    expect(env).not.toHaveProperty("TEAM");
  });

  test("provider keys, but a general token only for a provider that the user named", async () => {
    writeFile(user.catalog, {
      other: { env: ["OTHER_API_KEY"], models: { m: { modalities: { input: ["text"] } } } },
      acme: { env: ["ACME_API_KEY"], api: "https://api.acme.example/v1", models: { m: { api: "x" } } },
    });
    for (const name of ["ACME_API_KEY", "GITHUB_TOKEN", "AWS_SECRET_ACCESS_KEY", "STRIPE_API_KEY"])
      vi.stubEnv(name, "k");
    const { hosts, credential, env } = await seat();
    expect({ hosts, credential }).toEqual({ hosts: ["api.acme.example"], credential: "ACME_API_KEY" });
    expect(Object.keys(env).filter((name) => !name.startsWith("OPENCODE_"))).toEqual(["ACME_API_KEY"]);
    expect((await seat("github-copilot/m")).env).toHaveProperty("GITHUB_TOKEN");
  });

  test("the logins of enabled providers, with their hosts", async () => {
    vi.stubEnv("GITHUB_TOKEN", "k");
    writeFile(user.login, { openai: OAUTH, "github-copilot": OAUTH, groq: KEY });
    writeFile(join(user.config, "opencode.json"), { disabled_providers: ["groq"] });
    const { own, hosts, credential } = await seat();
    expect(read(own.login)).toEqual({ openai: OAUTH, "github-copilot": OAUTH });
    expect(hosts).toEqual(["api.openai.com", "chatgpt.com", "auth.openai.com", "*.githubcopilot.com"]);
    expect(credential).toBe("your OpenCode login (openai, github-copilot)");
  });

  test("OpenCode's own service where there is no login", async () => {
    expect(await seat()).toMatchObject({ credential: null, hosts: ["opencode.ai"] });
  });

  test("broken settings are named with their line", async () => {
    writeFile(join(user.config, "opencode.json"), '{\n"model": }');
    await expect(seat()).rejects.toMatchObject({ code: "engine-config", message: expect.stringContaining("line 2") });
  });
});
