import type { Scope } from "./layer.ts";
import { commands } from "./shapes/commands.ts";
import { hosts, names, ranks, tools } from "./shapes/names.ts";
import { paths } from "./shapes/paths.ts";
import type { Shape } from "./shapes/shape.ts";

interface ScopeRow {
  shape: Shape;
  /** Names the act in a verdict: "Running `ls` is ...". */
  doing: string;
}

export const SCOPES: Record<Scope, ScopeRow> = {
  commands: { shape: commands, doing: "Running" },
  "filesystem.read": { shape: paths, doing: "Reading" },
  "filesystem.write": { shape: paths, doing: "Writing" },
  mcp: { shape: tools, doing: "Calling" },
  network: { shape: hosts, doing: "Reaching" },
  engines: { shape: names(), doing: "The engine" },
  isolation: { shape: ranks(["trusted-host", "sandbox", "container"]), doing: "The isolation" },
  capabilities: {
    shape: names(["unattended-approval", "native-login", "grants", "operations"]),
    doing: "The capability",
  },
};

export const SCOPE_NAMES = Object.keys(SCOPES) as Scope[];
