import { badInput } from "../base/pawl-error.ts";
import { withAdapters } from "../runs/confines.ts";
import type { Home } from "../runs/home.ts";
import { type Arrangements, enginesIn } from "../runs/setup.ts";
import { adapterNeeded, describeEngine, ENGINES, findEngines, installAdapter } from "../workers/engines/engines.ts";
import { atTerminal, plain, print } from "./output.ts";
import type { WorkOptions } from "./work-options.ts";

/** The engine that the options name, or else the best one on PATH. */
export async function engineNamed({ engine, engineCommand }: WorkOptions): Promise<string | undefined> {
  return engineCommand === undefined ? (engine?.trim().toLowerCase() ?? (await findEngines())[0]) : "command";
}

export async function offerAttached(options: WorkOptions): Promise<"attached"> {
  const none = `No engine was found on PATH (Pawl looked for ${[...new Set(ENGINES.map(({ title }) => title))].join(", ")}).`;
  if (
    await agreed(
      options,
      `${none}\nRun attached, so that an agent you already use does the work through \`pawl next\`?`,
    )
  )
    return "attached";
  const fix =
    "Add `--engine attached` to have an agent that you already use do the work, or name an ACP agent with --engine-command. `pawl doctor` says how to install each engine.";
  throw badInput("no-engine", none, fix);
}

export async function offerAdapters(home: Home, arrangements: Arrangements, options: WorkOptions): Promise<void> {
  for (const engine of enginesIn(arrangements).map((choice) => withAdapters(choice, home))) {
    const adapter = adapterNeeded(engine);
    if (!adapter) continue;
    const needs = `${(await describeEngine(engine)).title} needs the ACP adapter ${adapter.package} (${adapter.megabytes} MB).`;
    if (!options.installAdapter && !(await agreed(options, `${needs}\nInstall it into Pawl's home?`))) {
      throw badInput(
        "adapter-missing",
        needs,
        "Add --install-adapter, and Pawl installs it into its own home with npm.",
      );
    }
    home.ensure();
    await installAdapter(engine, (text) => print([plain(text)], process.stderr));
  }
}

async function agreed(options: WorkOptions, question: string): Promise<boolean> {
  return atTerminal(options) && (await import("./prompt.ts")).agree(question).catch(() => false);
}
