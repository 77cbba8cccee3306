import { existsSync } from "node:fs";
import { mkdir, mkdtemp, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { badInput, PawlError } from "../../base/pawl-error.ts";
import { findProgram } from "../../sandbox/paths.ts";
import type { Access, Adapter, Engine } from "./engine.ts";

/** The engine's own program is an optional dependency of its adapter, and the user has it already. */
const NPM_INSTALL = ["install", "--ignore-scripts", "--omit=optional", "--no-audit", "--no-fund", "--no-engine-strict"];
const INSTALL_TIMEOUT_MS = 600_000;

export function packageOf(adapter: Adapter): string {
  return `${adapter.package}@${adapter.version}`;
}

/** An adapter runs on the same Node as Pawl. */
export function requireNodeFor({ title, adapter }: Engine): void {
  if (!adapter?.node || process.versions.node.localeCompare(adapter.node, "en", { numeric: true }) >= 0) return;
  throw badInput(
    "node-too-old",
    `The ACP adapter for ${title} needs Node ${adapter.node} or later, and this is Node ${process.versions.node}.`,
    "Run Pawl on a newer Node, or choose another engine with --engine.",
  );
}

/** The engine as it runs through the adapter in Pawl's home, on the user's own program. Nothing if either is missing. */
export function throughOwnAdapter(engine: Engine, adapters: string | undefined): Engine | undefined {
  const { adapter } = engine;
  const program = adapter && findProgram(adapter.program);
  if (!program || !adapters || !existsSync(scriptIn(folderOf(adapter, adapters), adapter))) return undefined;
  const folder = folderOf(adapter, adapters);
  const adapted = (access: Access): Access => ({
    ...access,
    furnish: async (home, checkout) => {
      const { env, readable = [], ...rest } = await access.furnish(home, checkout);
      return { ...rest, env: { ...env, [adapter.variable]: program }, readable: [...readable, folder] };
    },
  });
  return {
    ...engine,
    command: [process.execPath, scriptIn(folder, adapter)],
    access: async (model) => adapted(await engine.access(model)),
    brokered: (link, model) => adapted(engine.brokered(link, model)),
  };
}

/** Whole or not at all, also when two runs install it at once. */
export async function install(adapter: Adapter, adapters: string | undefined): Promise<void> {
  const byHand = `npm install -g ${packageOf(adapter)}`;
  const npm = findProgram("npm");
  if (!npm || !adapters) throw badInput("adapter-install", "There is no npm to install the adapter with.", byHand);
  const folder = folderOf(adapter, adapters);
  await mkdir(adapters, { recursive: true, mode: 0o700 });
  const draft = await mkdtemp(join(adapters, ".draft-"));
  try {
    await writeFile(
      join(draft, "package.json"),
      JSON.stringify({ dependencies: { [adapter.package]: adapter.version } }),
    );
    const { execa } = await import("execa");
    const options = { cwd: draft, stdin: "ignore", reject: false, timeout: INSTALL_TIMEOUT_MS } as const;
    const { failed, stderr, shortMessage } = await execa(npm, [...NPM_INSTALL, "--prefix", draft], options);
    if (failed || !existsSync(scriptIn(draft, adapter))) {
      const words = stderr.split("\n").slice(0, 6).join("\n") || shortMessage || "it holds no program";
      const fix = `Try again, or install it yourself with \`${byHand}\`.`;
      throw new PawlError("adapter-install", `npm could not install ${packageOf(adapter)}: ${words}`, fix);
    }
    if (!existsSync(scriptIn(folder, adapter))) await rm(folder, { recursive: true, force: true });
    await rename(draft, folder).catch((error: unknown) => {
      if (!existsSync(scriptIn(folder, adapter))) throw error;
    });
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
}

function folderOf(adapter: Adapter, adapters: string): string {
  return join(adapters, `${adapter.program}-${adapter.version}`);
}

function scriptIn(folder: string, adapter: Adapter): string {
  return join(folder, "node_modules", adapter.package, "dist/index.js");
}
