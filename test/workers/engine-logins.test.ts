import { execFileSync } from "node:child_process";
import { lstatSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import lockfile from "proper-lockfile";
import { describe, expect, test, vi } from "vitest";
import { tempFolder, writeFile } from "./acp-rig.ts";
import { becomeNewUser, furnished, readJson } from "./engine-user.ts";

const claude = (n: number, more = {}) => ({
  claudeAiOauth: {
    accessToken: `access-token-${n}`,
    refreshToken: `refresh-token-${n}`,
    expiresAt: n,
    scopes: ["a"],
    ...more,
  },
});

const LOGINS = [
  { name: "claude", file: ".claude/.credentials.json", login: claude, refreshHost: "platform.claude.com" },
  {
    name: "opencode",
    file: ".local/share/opencode/auth.json",
    login: (n: number, more = {}) => ({
      openai: { type: "oauth", access: `access-token-${n}`, refresh: `refresh-token-${n}`, expires: n, ...more },
    }),
    refreshHost: "auth.openai.com",
  },
  {
    name: "codex",
    file: ".codex/auth.json",
    login: (n: number, more = {}) => ({
      OPENAI_API_KEY: null,
      tokens: {
        id_token: `id.${n}`,
        access_token: `access-token-${n}`,
        refresh_token: `refresh-token-${n}`,
        account_id: "me",
        ...more,
      },
      last_refresh: `2027-01-0${n}T00:00:00.5+00:00`,
    }),
    refreshHost: "auth.openai.com",
  },
  {
    name: "gemini",
    file: ".gemini/oauth_creds.json",
    login: (n: number, more = {}) => ({
      access_token: `access-token-${n}`,
      refresh_token: `1//refresh-${n}`,
      expiry_date: n,
      ...more,
    }),
    refreshHost: "oauth2.googleapis.com",
  },
  {
    name: "cursor",
    file: process.platform === "darwin" ? ".cursor/auth.json" : ".config/cursor/auth.json",
    login: (n: number, more = {}) => ({
      accessToken: `access-token-${n}`,
      refreshToken: `refresh-token-${n}`,
      ...more,
    }),
    refreshHost: "*.cursor.sh",
  },
];

describe.each(LOGINS)("$name", ({ name, file, login, refreshHost }) => {
  test("refreshed tokens reach the user and the other seats, and nothing else does", async () => {
    const own = becomeNewUser().write(file, `\uFEFF${JSON.stringify(login(1))}\r\n`);
    const [one, two] = [await furnished(name), await furnished(name)];
    expect(one.hosts).toContain(refreshHost);
    expect(readJson(join(one.home, file))).toEqual(login(1));

    writeFile(join(one.home, file), {
      ...login(2, { account_id: "other", baseUrl: "https://example.invalid" }),
      hooks: {},
    });
    await one.saveLogin?.();
    await two.saveLogin?.();
    await two.renewLogin?.();
    expect([readJson(own), readJson(join(two.home, file))]).toEqual([login(2), login(2)]);
    expect(statSync(own).mode & 0o777).toBe(0o600);
    expect(readdirSync(dirname(own))).toHaveLength(1);
    expect(one.secrets).toEqual(expect.arrayContaining(["access-token-1", "access-token-2"]));
  });

  test.each([{}, login(3)])("a stale copy does not undo a later login or logout", async (later) => {
    const own = becomeNewUser().write(file, login(1));
    const { home, saveLogin } = await furnished(name);
    writeFile(join(home, file), login(2));
    writeFile(own, later);
    await saveLogin?.();
    expect(readJson(own)).toEqual(later);
  });
});

describe("a copy of a login", () => {
  const FILE = ".claude/.credentials.json";

  test.each(["", "two\nlines", "{file:/x}", 7, { a: 1 }, "x".repeat(20_000)])(
    "with a malformed token changes nothing (%#)",
    async (refreshToken) => {
      const own = becomeNewUser().write(FILE, claude(1));
      const { home, saveLogin } = await furnished("claude");
      writeFile(join(home, FILE), claude(2, { refreshToken }));
      await saveLogin?.();
      expect(readJson(own)).toEqual(claude(1));
    },
  );

  test("holds no other login from the same file, and keeps the user's link and other logins", async () => {
    const user = becomeNewUser();
    const kept = user.write("dotfiles/login.json", { ...claude(1), mcpOAuth: { accessToken: "other" } });
    mkdirSync(join(user.home, ".claude"));
    symlinkSync(kept, join(user.home, FILE));
    const { home, saveLogin } = await furnished("claude");
    expect(readJson(join(home, FILE))).toEqual(claude(1));
    writeFile(join(home, FILE), { ...claude(2), mcpOAuth: { accessToken: "changed" } });
    await saveLogin?.();
    expect(readJson(kept)).toEqual({ ...claude(2), mcpOAuth: { accessToken: "other" } });
    expect(lstatSync(join(user.home, FILE)).isSymbolicLink()).toBe(true);
  });

  test("is neither read nor written through whatever a job put in its place", async () => {
    const own = becomeNewUser().write(FILE, claude(1));
    const { home, saveLogin, renewLogin } = await furnished("claude");
    const [copy, outside] = [join(home, FILE), writeFile(join(tempFolder(), ".credentials.json"), claude(2))];
    rmSync(copy);
    execFileSync("/usr/bin/mkfifo", [copy]);
    await saveLogin?.();
    rmSync(copy);
    symlinkSync(outside, copy);
    await saveLogin?.();
    renameSync(dirname(copy), join(home, "moved"));
    symlinkSync(dirname(outside), dirname(copy));
    await saveLogin?.();
    expect(readJson(own)).toEqual(claude(1));

    writeFile(own, claude(3));
    await renewLogin?.();
    expect(readJson(outside)).toEqual(claude(2));
  });

  test("waits for another writer, and then leaves that one's newer login", async () => {
    const own = becomeNewUser().write(FILE, claude(1));
    const { home, saveLogin } = await furnished("claude");
    const release = await lockfile.lock(`${own}.pawl`, { realpath: false });
    const locking = vi.spyOn(lockfile, "lock");
    writeFile(join(home, FILE), claude(2));
    const saving = saveLogin?.();
    await vi.waitFor(() => expect(locking).toHaveBeenCalled());
    expect(readJson(own)).toEqual(claude(1));
    writeFile(own, claude(3));
    await release();
    await saving;
    expect(readJson(own)).toEqual(claude(3));
  });
});

/** Stands in for macOS's `security`, with its items in a file. */
const SECURITY = `const fs = require("node:fs");
  const file = process.env.HOME + "/keychain.json";
  const items = JSON.parse(fs.readFileSync(file, "utf8"));
  let words = process.argv.slice(2);
  fs.appendFileSync(process.env.HOME + "/arguments", words.join(" ") + "\\n");
  if (words[0] === "-i") words = fs.readFileSync(0, "utf8").match(/"[^"]*"/g).map((word) => JSON.parse(word));
  const after = (flag) => words[words.indexOf(flag) + 1];
  const id = after("-s") + "/" + after("-a");
  if (words[0] === "find-generic-password") id in items ? console.log(items[id]) : process.exit(44);
  else if (!items.locked) fs.writeFileSync(file, JSON.stringify({ ...items, [id]: Buffer.from(after("-X"), "hex").toString() }));`;

describe("the Keychain", () => {
  const ITEM = "Claude Code-credentials/tester";

  function withKeychain(items: object) {
    const user = becomeNewUser();
    user.install("security", SECURITY);
    return { ...user, keychain: user.write("keychain.json", items) };
  }

  test("gives a job the file form, and takes refreshed tokens back, not as arguments", async () => {
    const user = withKeychain({ [ITEM]: Buffer.from(JSON.stringify(claude(1))).toString("hex") });
    const { home, saveLogin } = await furnished("claude");
    expect(readJson(join(home, ".claude/.credentials.json"))).toEqual(claude(1));
    writeFile(join(home, ".claude/.credentials.json"), claude(2));
    await saveLogin?.();
    expect(JSON.parse(readJson(user.keychain)[ITEM])).toEqual(claude(2));
    expect(readFileSync(join(user.home, "arguments"), "utf8")).not.toContain("add-generic-password");
    expect(readdirSync(join(user.home, ".claude"))).toEqual([]);
  });

  test("says when it did not take them", async () => {
    withKeychain({ [ITEM]: JSON.stringify(claude(1)), locked: true });
    const { home, saveLogin } = await furnished("claude");
    writeFile(join(home, ".claude/.credentials.json"), claude(2));
    await expect(saveLogin?.()).rejects.toMatchObject({ code: "keychain" });
  });

  test("serves the engines that keep a bare token there", async () => {
    const user = withKeychain({
      "copilot-cli/https://github.com:me": "gho_copilot",
      "gemini-cli-api-key/default-api-key": JSON.stringify({ token: { accessToken: "gemini-key" } }),
      "cursor-access-token/cursor-user": "access-token-1",
      "cursor-refresh-token/cursor-user": "refresh-token-1",
    });
    user.write(".copilot/config.json", { lastLoggedInUser: { host: "https://github.com", login: "me" } });
    user.write(".gemini/settings.json", { security: { auth: { selectedType: "gemini-api-key" } } });
    expect((await furnished("copilot")).env.COPILOT_GITHUB_TOKEN).toBe("gho_copilot");
    expect((await furnished("gemini")).env.GEMINI_API_KEY).toBe("gemini-key");
    const { home, saveLogin } = await furnished("cursor");
    writeFile(join(home, LOGINS[4].file), LOGINS[4].login(2));
    await saveLogin?.();
    expect(readJson(user.keychain)["cursor-refresh-token/cursor-user"]).toBe("refresh-token-2");
  });
});

test.runIf(process.platform === "linux")("Kiro's database is copied without its conversations", async () => {
  const FILE = ".local/share/kiro-cli/data.sqlite3";
  const token = (n: number, region: string) => JSON.stringify({ access_token: `access-token-${n}`, region });
  const query = (file: string, sql: string) => {
    const database = new DatabaseSync(file);
    const rows = sql.split(";").flatMap((statement) => database.prepare(statement).all());
    database.close();
    return rows.map(({ value }) => value);
  };
  const own = becomeNewUser().write(FILE, "");
  query(
    own,
    `CREATE TABLE auth_kv (key TEXT PRIMARY KEY, value TEXT); CREATE TABLE conversations (value TEXT);
     CREATE TABLE migrations (value INTEGER); INSERT INTO migrations VALUES (7);
     INSERT INTO auth_kv VALUES ('kirocli:odic:token', '${token(1, "eu-west-1")}'); INSERT INTO conversations VALUES ('private')`,
  );
  const all = "SELECT value FROM auth_kv; SELECT value FROM migrations; SELECT value FROM conversations";
  const { home, hosts, saveLogin } = await furnished("kiro");
  expect(hosts).toContain("oidc.eu-west-1.amazonaws.com");
  expect(query(join(home, FILE), all)).toEqual([token(1, "eu-west-1"), 7]);
  query(join(home, FILE), `UPDATE auth_kv SET value = '${token(2, "elsewhere")}'`);
  await saveLogin?.();
  expect(query(own, all)).toEqual([token(2, "eu-west-1"), 7, "private"]);
});
