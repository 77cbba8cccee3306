import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync, statSync } from "node:fs";
import { mkdir, readFile, rename, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { digestOfValue } from "../../base/digest.ts";
import { findProgram } from "../../sandbox/paths.ts";
import { hostOf } from "../../sandbox/registry-paths.ts";
import type { RegistryLogin } from "../../sandbox/sandbox.ts";
import { registryLogins } from "./logins.ts";
import { fieldsOf } from "./packages.ts";

/** What a confined process needs to use the user's package registries. It holds no token. */
export interface RegistryAccess {
  hosts: string[];
  env: Record<string, string>;
}

interface Remembered {
  stamp: string;
  /** The settings files that npm said it reads, strongest first. */
  sources: string[];
  access: RegistryAccess;
}

const PNPM_SETTINGS = [".config/pnpm/rc", "Library/Preferences/pnpm/rc"];
const USER_SETTINGS = [".npmrc", ".yarnrc", ".yarnrc.yml", ...PNPM_SETTINGS];
const SETTING_VARIABLE = /^(p?npm_config|yarn|corepack)_(.*registry.*|userconfig|globalconfig|cafile|nodedir)$/i;

/** The user's registries, with those that their settings name only by a login. In an image, Node has its own headers. */
export async function userRegistries(
  cacheDir: string,
  inImage: boolean,
): Promise<{ access: RegistryAccess; logins: RegistryLogin[] }> {
  const { access, sources } = await registrySettings(cacheDir);
  const { npm_config_nodedir: _, ...portable } = access.env;
  const files = [...sources].reverse().concat(PNPM_SETTINGS.map((path) => join(homedir(), path)));
  const logins = await registryLogins(files, Object.values(access.env), access.env.npm_config_cafile);
  const hosts = [...new Set([...access.hosts, ...logins.map(({ url }) => hostOf(new URL(url)))])];
  return { access: { hosts, env: inImage ? portable : withHeaders(access.env) }, logins };
}

/**
 * Asks the user's package managers, away from any project, so that no project's settings add a host.
 * The answer is kept in `cacheDir` until a settings file, a variable or one of the programs changes.
 */
async function registrySettings(cacheDir: string): Promise<Omit<Remembered, "stamp">> {
  const file = join(cacheDir, "registries.json");
  const env = await userEnvironment();
  const known = parsed(await readFile(file, "utf8").catch(() => "")) as Partial<Remembered>;
  const { access: remembered, sources: read = [] } = known;
  if (remembered && known.stamp === stampOf(env, read)) return { access: remembered, sources: read };

  const [listing, ...others] = await Promise.all([
    ask("npm", ["config", "list", "--json"], env),
    ask("pnpm", ["config", "get", "registry"], env),
    ask("yarn", ["config", "get", "registry"], env),
    ask("yarn", ["config", "get", "npmRegistryServer"], env),
  ]);
  const settings = parsed(listing);
  const access = accessFrom(settings, others);
  const sources = [settings.userconfig, settings.globalconfig].filter((path) => typeof path === "string");
  if (listing !== "") {
    const draft = `${file}.${randomUUID()}`;
    await mkdir(cacheDir, { recursive: true });
    await writeFile(draft, JSON.stringify({ stamp: stampOf(env, sources), sources, access } satisfies Remembered));
    await rename(draft, file);
  }
  return { access, sources };
}

function accessFrom(settings: Record<string, unknown>, [pnpm, ...yarn]: string[]): RegistryAccess {
  const named: [string, unknown][] = [
    ...Object.entries(settings)
      .filter(([key]) => /^(@[^:]+:)?registry$/.test(key))
      .map(([key, value]): [string, unknown] => [`npm_config_${key}`, value]),
    ["COREPACK_NPM_REGISTRY", settings.registry],
    ["pnpm_config_registry", pnpm],
    ...yarn.map((value): [string, unknown] => ["YARN_NPM_REGISTRY_SERVER", value]),
  ];
  const hosts = new Set<string>();
  const env: Record<string, string> = {};
  for (const [name, value] of named) {
    if (typeof value !== "string" || !/^https?:/.test(value) || !URL.canParse(value)) continue;
    const url = new URL(value);
    hosts.add(hostOf(url));
    env[name] = `${url.origin}${url.pathname}`.replace(/\/$/, "");
  }
  for (const key of ["cafile", "nodedir"]) {
    if (typeof settings[key] === "string") env[`npm_config_${key}`] = settings[key];
  }
  return { hosts: [...hosts], env };
}

/** Native addons would otherwise download Node's headers, from a host that is no registry. */
function withHeaders(env: Record<string, string>): Record<string, string> {
  const prefix = dirname(dirname(process.execPath));
  return existsSync(join(prefix, "include/node/node.h")) ? { npm_config_nodedir: prefix, ...env } : env;
}

/** `npm run` and `npx` export the settings of the project they start in. Those are not the user's. */
async function userEnvironment(): Promise<NodeJS.ProcessEnv> {
  const project = process.env.npm_config_local_prefix ?? process.env.INIT_CWD ?? homedir();
  const inProject = project === homedir() ? "" : await readFile(join(project, ".npmrc"), "utf8").catch(() => "");
  const isProjects = (name: string): boolean =>
    /^p?npm_config_/.test(name) && SETTING_VARIABLE.test(name) && inProject.includes(/[a-z]+$/.exec(name)?.[0] ?? name);
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !isProjects(name)));
}

function stampOf(env: NodeJS.ProcessEnv, sources: string[]): string {
  const programs = ["npm", "pnpm", "yarn"].flatMap((name) => findProgram(name) ?? []);
  const files = [...programs, ...sources, ...USER_SETTINGS.map((path) => join(homedir(), path))];
  return digestOfValue([
    Object.entries(env).filter(([name]) => SETTING_VARIABLE.test(name)),
    files.map((path) => [path, existsSync(path) && statSync(path).ctimeMs]),
  ]);
}

/** Empty where the program is missing or has no answer. */
export function ask(name: string, words: string[], env: NodeJS.ProcessEnv): Promise<string> {
  const program = findProgram(name);
  if (program === null) return Promise.resolve("");
  const options = { cwd: "/", env: { ...env, COREPACK_ENABLE_NETWORK: "0" }, timeout: 20_000 };
  return new Promise((resolve) => execFile(program, words, options, (error, out) => resolve(error ? "" : out.trim())));
}

function parsed(text: string): Record<string, unknown> {
  try {
    return fieldsOf(JSON.parse(text));
  } catch {
    return {};
  }
}
