import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { parse } from "ini";
import { textOf } from "../../base/text.ts";
import type { RegistryLogin } from "../../sandbox/sandbox.ts";
import { fieldsOf } from "./packages.ts";

type Settings = Record<string, unknown>;

const LOGIN_KEY = /^(\/\/.+?)\/?:(?:_authToken|_auth|_password)$/;

/**
 * The logins in the user's own npm and Yarn settings. They are read anew each time and never stored.
 * `npmFiles` go from weakest to strongest. A login names no scheme, so it is https unless one of `registries` says not.
 */
export async function registryLogins(
  npmFiles: string[],
  registries: string[],
  cafile?: string,
): Promise<RegistryLogin[]> {
  const variables = Object.entries(process.env).flatMap(([name, value]) =>
    /^npm_config_\/\//i.test(name) ? [[name.slice("npm_config_".length), value]] : [],
  );
  const files = await Promise.all(npmFiles.map(async (file) => parse(await textAt(file))));
  const npm: Settings = Object.assign({}, ...files, Object.fromEntries(variables));
  const found = [...npmLogins(npm), ...(await yarnLogins(await textAt(join(homedir(), ".yarnrc.yml"))))];
  const ca = cafile === undefined ? "" : await textAt(cafile);
  return found.flatMap(([address, authorization]) => {
    const bare = address.replace(/^https?:/, "").replace(/\/?$/, "/");
    const isPlain = [address, ...registries].some((url) => `${url}/`.startsWith(`http:${/^\/\/[^/]*\//.exec(bare)}`));
    const url = `${isPlain ? "http" : "https"}:${bare}`;
    return authorization && URL.canParse(url) ? { url, authorization, ...(ca && { ca }) } : [];
  });
}

function npmLogins(settings: Settings): [string, string | undefined][] {
  return Object.keys(settings).flatMap((key): [string, string | undefined][] => {
    const url = /(^|:)registry$/.test(key) ? URL.parse(expanded(settings[key])) : null;
    if (url?.password)
      return [[url.origin + url.pathname, basic(decodeURIComponent(`${url.username}:${url.password}`))]];
    const address = LOGIN_KEY.exec(key)?.[1];
    if (address === undefined) return [];
    const field = (name: string): string => expanded(settings[`${address}/:${name}`] ?? settings[`${address}:${name}`]);
    const password = Buffer.from(field("_password"), "base64").toString();
    const pair = password ? `${field("username")}:${password}` : Buffer.from(field("_auth"), "base64").toString();
    return [[address, field("_authToken") ? `Bearer ${field("_authToken")}` : basic(pair)]];
  });
}

async function yarnLogins(text: string): Promise<[string, string | undefined][]> {
  if (!text.includes("npmAuth")) return [];
  const { parseDocument } = await import("yaml");
  const settings = fieldsOf(parseDocument(text).toJS());
  const named = Object.entries(fieldsOf(settings.npmRegistries)).map(([npmRegistryServer, fields]) => ({
    ...fieldsOf(fields),
    npmRegistryServer,
  }));
  const sections: Settings[] = [settings, ...Object.values(fieldsOf(settings.npmScopes)).map(fieldsOf), ...named];
  return sections.map(({ npmRegistryServer = settings.npmRegistryServer, npmAuthToken, npmAuthIdent }) => {
    const [token, ident] = [expanded(npmAuthToken), expanded(npmAuthIdent)];
    const pair = ident.includes(":") ? ident : Buffer.from(ident, "base64").toString();
    return [expanded(npmRegistryServer), token ? `Bearer ${token}` : basic(pair)];
  });
}

function basic(pair: string): string | undefined {
  return pair === "" ? undefined : `Basic ${Buffer.from(pair).toString("base64")}`;
}

/** Both programs fill in `${NAME}`. */
function expanded(value: unknown): string {
  const fill = (_: string, name: string, otherwise = ""): string => process.env[name] ?? otherwise;
  return String(value ?? "")
    .replace(/\$\{(\w+)(?:\?|:?-([^}]*))?\}/g, fill)
    .trim();
}

function textAt(file: string): Promise<string> {
  return readFile(file).then(textOf, () => "");
}
