import { homedir } from "node:os";
import { join } from "node:path";
import { accessWith, notLoggedIn, refuseBroker, type Setup } from "../access.ts";
import type { Access, Engine } from "../engine.ts";
import { isTable } from "../login/tokens.ts";
import { variablesIn } from "../user-settings.ts";

const DATA = process.platform === "darwin" ? "Library/Application Support" : ".local/share";
const DATABASE = "kiro-cli/data.sqlite3";
const AGENT = "pawl-job";

const HOSTS = [
  "prod.us-east-1.auth.desktop.kiro.dev",
  ...["us-east-1", "eu-central-1"].flatMap((region) => [
    `runtime.${region}.kiro.dev`,
    `management.${region}.kiro.dev`,
    `q.${region}.amazonaws.com`,
  ]),
];

const SETUP: Setup = {
  files: {
    ".kiro/settings/cli.json": { "telemetry.enabled": false, "app.disableAutoupdates": true },
    ".kiro/settings/permissions.yaml": {
      rules: ["shell", "fs_write", "mcp"].map((capability) => ({ capability, effect: "ask" })),
    },
    // An agent of Pawl's own has no hooks, trusts no tool and takes no servers from the project.
    [`.kiro/agents/${AGENT}.json`]: {
      name: AGENT,
      tools: ["read", "write", "shell"],
      resources: ["file://AGENTS.md", "file://.kiro/steering/**/*.md"],
      includeMcpJson: false,
    },
  },
};

export const KIRO: Engine = {
  name: "kiro",
  title: "Kiro CLI",
  install: "Install Kiro CLI from https://kiro.dev/cli, then log in with `kiro-cli login`.",
  logIn: "Log in with `kiro-cli login`, or set KIRO_API_KEY.",
  command: ["kiro-cli", "acp", "--agent-engine=v3", "--auth-method=cli"],
  tokensCover: "nothing",
  statesCost: false,
  unasked: ["commands", "filesystem.read", "filesystem.write", "mcp"],
  readsProjectAt: "session",
  obeys: ["json", "md"].map((extension) => ({ path: `.kiro/agents/${AGENT}.${extension}` })),
  apis: [],
  session: { meta: { kiro: { modeId: AGENT } } },
  access,
  brokered: () => refuseBroker(KIRO),
};

export const KIRO_V2: Engine = {
  ...KIRO,
  name: "kiro-v2",
  title: "Kiro CLI (V2)",
  command: ["kiro-cli", "acp", "--agent-engine", "v2", "--agent", AGENT],
  session: undefined,
};

async function access(): Promise<Access> {
  const variables = variablesIn(["KIRO_API_KEY"], process.env);
  if (variables.KIRO_API_KEY) return accessWith({ hosts: HOSTS, variables }, () => SETUP);
  const { databaseLogin } = await import("./database.ts");
  const data = (process.platform !== "darwin" && process.env.XDG_DATA_HOME) || join(homedir(), DATA);
  const login = databaseLogin(join(data, DATABASE), join(DATA, DATABASE));
  const entries = Object.entries((await login.store.read()) ?? {});
  if (!entries.some(([key]) => key.endsWith(":token"))) throw notLoggedIn(KIRO);
  // An AWS account's tokens are refreshed in its own region.
  const regions = entries.flatMap(([, entry]) => (isTable(entry) && /^[a-z\d-]+$/.exec(`${entry.region ?? ""}`)) || []);
  const hosts = [...HOSTS, ...regions.map((region) => `oidc.${region}.amazonaws.com`)];
  return accessWith({ hosts, login, credentials: ["your Kiro login"] }, () => SETUP);
}
