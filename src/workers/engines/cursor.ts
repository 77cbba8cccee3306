import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { findProgram, realPaths } from "../../sandbox/paths.ts";
import { accessWith, notLoggedIn, refuseBroker, type Setup } from "./access.ts";
import type { Access, Engine } from "./engine.ts";
import { fileStore, type LoginStore, readKeychain, writeKeychain } from "./login/stores.ts";
import { variablesIn } from "./user-settings.ts";

const PROGRAM = "cursor-agent";
const HOSTS = ["*.cursor.sh"];
const LOGIN_FILE = process.platform === "darwin" ? ".cursor/auth.json" : ".config/cursor/auth.json";
const KEYCHAIN = Object.entries({
  accessToken: { service: "cursor-access-token", account: "cursor-user" },
  refreshToken: { service: "cursor-refresh-token", account: "cursor-user" },
});

const SETTINGS = {
  version: 1,
  editor: { vimMode: false },
  approvalMode: "allowlist",
  permissions: { allow: [], deny: [] },
  sandbox: { mode: "disabled" },
  // HTTP/2 does not pass the sandbox's proxy.
  network: { useHttp1ForAgent: true },
};

export const CURSOR: Engine = {
  name: "cursor",
  title: "Cursor",
  install: "Install Cursor's CLI from https://cursor.com/cli, then log in with `cursor-agent login`.",
  logIn: "Log in with `cursor-agent login`, or set CURSOR_API_KEY.",
  command: [PROGRAM, "--disable-auto-update", "--disable-project-configs", "acp"],
  tokensCover: "nothing",
  statesCost: false,
  unasked: ["commands", "filesystem.read", "filesystem.write", "mcp"],
  readsProjectAt: "session",
  obeys: [
    { path: ".cursor/hooks.json" },
    { path: ".claude/settings.json", key: "hooks" },
    { path: ".claude/settings.local.json", key: "hooks" },
  ],
  apis: [],
  access,
  brokered: () => refuseBroker(CURSOR),
};

async function access(): Promise<Access> {
  const variables = variablesIn(["CURSOR_API_KEY", "CURSOR_AUTH_TOKEN"], process.env);
  if (Object.keys(variables).length) return accessWith({ hosts: HOSTS, variables }, setUp);
  const moved = process.platform !== "darwin" && process.env.XDG_CONFIG_HOME;
  const path = moved ? join(moved, "cursor/auth.json") : join(homedir(), LOGIN_FILE);
  for (const store of [keychainStore(path), fileStore(path)]) {
    const login = { store, file: LOGIN_FILE, tokens: KEYCHAIN.map(([name]) => name) };
    if (await store.read()) return accessWith({ hosts: HOSTS, login, credentials: ["your Cursor login"] }, setUp);
  }
  throw notLoggedIn(CURSOR);
}

/** Each token is an item of its own. */
function keychainStore(path: string): LoginStore {
  return {
    path,
    read: async () => {
      const tokens = await Promise.all(KEYCHAIN.map(async ([name, item]) => [name, await readKeychain(item)]));
      return tokens.every(([, token]) => token) ? Object.fromEntries(tokens) : undefined;
    },
    write: async (login) => {
      for (const [name, item] of KEYCHAIN) await writeKeychain(item, String(login[name]));
    },
  };
}

function setUp(home: string): Setup {
  return {
    env: { AGENT_CLI_CREDENTIAL_STORE: "file", CURSOR_CONFIG_DIR: join(home, ".cursor") },
    files: { ".cursor/cli-config.json": SETTINGS },
    // The program is a script that starts the files beside it.
    readable: realPaths([findProgram(PROGRAM) ?? PROGRAM])
      .map((file) => dirname(file))
      .filter((folder) => folder.includes(`/${PROGRAM}/versions/`) || folder.includes("/Caskroom/")),
  };
}
