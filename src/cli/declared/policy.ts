import { SURFACES } from "../../policy/layer.ts";
import { oneOf } from "../values.ts";
import { type Declaration, option } from "./declaration.ts";

const each = (text: string, earlier: string[] = []): string[] => [...earlier, text];

export const POLICY: Declaration[] = [
  {
    usage: "policy [explain] [command...]",
    help: 'show the rules, or a verdict: explain "git push -f"',
    takesCommandLine: true,
    options: [
      option("--read <path>", "explain reading this file", each),
      option("--write <path>", "explain writing this file", each),
      option("--mcp <@server/tool>", "explain calling this tool", each),
      option("--host <host>", "explain reaching this host", each),
      option("--engine <name>", "explain using this engine", each),
      option("--isolation <kind>", "explain running with this isolation", each),
      option("--capability <name>", "explain using this capability", each),
      option("--surface <name>", `${SURFACES.join(", ")} (default: run)`, oneOf(SURFACES)),
    ],
    load: async () => (await import("../commands/policy.ts")).policy,
  },
];
