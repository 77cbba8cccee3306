import { Command } from "commander";
import packageJson from "../../package.json" with { type: "json" };
import type { ExitCode } from "../base/pawl-error.ts";
import { AGENT } from "./declared/agent.ts";
import { CHECK } from "./declared/check.ts";
import { DECIDE } from "./declared/decide.ts";
import { type Declaration, option } from "./declared/declaration.ts";
import { FENCE } from "./declared/fence.ts";
import { POLICY } from "./declared/policy.ts";
import { PROVE } from "./declared/prove.ts";
import { RUN } from "./declared/run.ts";

const GROUPS: Record<string, Declaration[]> = {
  "Run:": RUN,
  "Decide:": DECIDE,
  "Prove:": [...CHECK, ...PROVE],
  "Confine:": [...POLICY, ...FENCE],
  "Inside an agent:": AGENT,
};

const COMMON = [
  option("--json", "print one JSON value"),
  option("--workspace <dir>", "the project's folder (default: this one)"),
  option("--controller-root <dir>", "Pawl's home (default: $PAWL_HOME or ~/.pawl)"),
];

export function buildProgram(finished: (code: ExitCode) => void): Command {
  const program = new Command("pawl")
    .description("Takes a task through AI-DLC with your coding agent, and owns the checks, reviews and approvals.")
    .version(packageJson.version)
    .exitOverride()
    .configureOutput({ outputError: () => undefined })
    .addHelpText("after", '\nTo begin: pawl demo, or pawl run "<task>" in a project.');
  for (const [heading, declarations] of Object.entries(GROUPS)) {
    program.commandsGroup(heading);
    for (const { usage, help, options = [], takesCommandLine = false, load } of declarations) {
      const command = program.command(usage).description(help).allowUnknownOption(takesCommandLine);
      for (const one of [...options, ...COMMON]) command.addOption(one);
      command.action(async (...given) => finished(await (await load())(...(given as never[]))));
    }
  }
  return program;
}
