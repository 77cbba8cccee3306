import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, join } from "node:path";
import { parse, stringify } from "@decimalturn/toml-patch";
import type { Row } from "../../checks/toolchains/row.ts";
import { childrenOf } from "../../sandbox/paths.ts";
import { hostOf } from "../../sandbox/registry-paths.ts";
import { fieldsOf } from "./packages.ts";
import { Unverifiable } from "./project.ts";
import { ask, type RegistryAccess } from "./registries.ts";

/** The variables that carry the user's settings into the sandbox, and text that names further addresses. */
type Settings = { env: Record<string, string | undefined>; more?: string };

const ADDRESS = /https?:\/\/[^\s"'<>,|]+/g;
const PIP_KEYS = ["index-url", "extra-index-url", "find-links", "no-index", "trusted-host"];
const PIP_DEFAULTS =
  "from pip._internal.models.index import PyPI as i; print(i.simple_url, 'https://' + i.file_storage_domain)";
const GO_KEYS = ["GOPROXY", "GOSUMDB", "GONOSUMDB", "GONOPROXY", "GOPRIVATE"];

const READERS: Partial<Record<Row["language"], () => Promise<Settings>>> = {
  async python(): Promise<Settings> {
    const listing = await ask("python3", ["-m", "pip", "config", "list"], process.env);
    const setting = (key: string): string | undefined =>
      [":env:", "install", "global"]
        .map((section) => new RegExp(`^${section}\\.${key}='(.*)'$`, "m").exec(listing)?.[1]?.replaceAll("\\n", " "))
        .find(Boolean);
    const env = Object.fromEntries(
      PIP_KEYS.map((key) => [`PIP_${key.toUpperCase().replaceAll("-", "_")}`, setting(key)]),
    );
    const { UV_DEFAULT_INDEX, UV_INDEX_URL, UV_INDEX } = process.env;
    const more = env.PIP_INDEX_URL ? "" : await ask("python3", ["-c", PIP_DEFAULTS], process.env);
    return { env: { ...env, UV_DEFAULT_INDEX, UV_INDEX_URL, UV_INDEX }, more };
  },
  async go(): Promise<Settings> {
    const values = (await ask("go", ["env", ...GO_KEYS], process.env)).split("\n");
    const env = Object.fromEntries(GO_KEYS.map((key, index) => [key, values[index]]));
    return { env, more: /^[\w-]+(\.[\w-]+)+$/.test(env.GOSUMDB ?? "") ? `https://${env.GOSUMDB}` : "" };
  },
  async rust(): Promise<Settings> {
    const home = process.env.CARGO_HOME ?? join(homedir(), ".cargo");
    const { source, registries } = fieldsOf(parse(await textAt(join(home, "config.toml"))));
    const indexes = Object.entries(fieldsOf(registries)).flatMap(([name, fields]) => {
      const { index } = fieldsOf(fields);
      return index ? [[name, { index }]] : [];
    });
    // Cargo has no way to print its default registry, but it keeps each index that it has used under its host's name.
    const used = childrenOf(join(home, "registry/index")).map(async (path) => {
      const isSparse = childrenOf(path).every((child) => basename(child) !== ".git");
      const host = `https://${basename(path).replace(/-\w+$/, "")}`;
      return isSparse ? `${host} ${/"dl": *"(.*?)"/.exec(await textAt(join(path, "config.json")))?.[1]}` : "";
    });
    const settings = stringify({ source: fieldsOf(source), registries: Object.fromEntries(indexes) });
    return { env: { PAWL_CARGO_SETTINGS: settings }, more: (await Promise.all(used)).join(" ") };
  },
  async java(): Promise<Settings> {
    const settings = (await textAt(join(homedir(), ".m2/settings.xml"))).replace(/<!--.*?-->/gs, "");
    return { env: { PAWL_MAVEN_MIRRORS: /<mirrors>.*<\/mirrors>/s.exec(settings)?.[0] } };
  },
  async dotnet(): Promise<Settings> {
    const listing = await ask("dotnet", ["nuget", "list", "source", "--format", "short"], process.env);
    return { env: {}, more: listing.match(/^E.*/gm)?.join(" ") ?? "" };
  },
};

/** The registries in the user's own settings for a language other than JavaScript. No login is passed on. */
export async function registriesOf(language: Row["language"]): Promise<RegistryAccess> {
  const { env: given = {}, more = "" } = (await READERS[language]?.().catch(unreadable)) ?? {};
  const withoutLogins = (text: string): string => text.replace(/(?<=:\/\/)[^/\s]*@/g, "");
  const env = Object.fromEntries(
    Object.entries(given).flatMap(([name, value]) => (value ? [[name, withoutLogins(value)]] : [])),
  );
  const addresses = [...Object.values(env), more].join(" ").match(ADDRESS) ?? [];
  return { hosts: [...new Set(addresses.flatMap((url) => (URL.canParse(url) ? hostOf(new URL(url)) : [])))], env };
}

/** A parser's own words could quote a token. */
function unreadable(): never {
  const problem = "The settings of one of your package managers, such as Cargo's config.toml, cannot be read.";
  throw new Unverifiable(problem, "Mend them, then `pawl resume`.");
}

function textAt(path: string): Promise<string> {
  return readFile(path, "utf8").catch(() => "");
}
