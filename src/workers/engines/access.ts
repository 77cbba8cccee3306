import { mkdir, symlink, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { badInput, PawlError } from "../../base/pawl-error.ts";
import { realPath } from "../../sandbox/paths.ts";
import type { Access, BrokerLink, Engine, Furnishing, ProviderApi } from "./engine.ts";
import { type Login, LoginCopy } from "./login/login-copy.ts";
import { secretsIn, type Table } from "./login/tokens.ts";

/** What an engine needs in order to run as Pawl wants it to. Paths lie below its HOME. */
export interface Setup extends Partial<Omit<Furnishing, "secrets" | "saveLogin" | "renewLogin">> {
  /** Text, or a value to write as JSON. */
  files?: Record<string, string | object>;
  /** Switching off a project's settings also switches off its instructions, so they are linked in as the user's own. */
  links?: Record<string, string>;
}

/** What a job gets of the user's. */
export interface Grant {
  hosts: string[];
  /** Keys, and the settings that go with them. */
  variables?: Record<string, string>;
  login?: Login;
  /** The provider settings that the setup passes on. They can hold keys. */
  settings?: Table;
  /** In words, what is secret apart from the variables. */
  credentials?: string[];
}

export const NO_GRANT: Grant = { hosts: [] };

export function accessWith(grant: Grant, setUp: (home: string, checkout: string) => Setup | Promise<Setup>): Access {
  const { hosts, variables = {}, login, settings, credentials = [] } = grant;
  const keys = Object.keys(variables).filter((name) => /KEY|TOKEN|SECRET|HEADERS/i.test(name));

  async function furnish(home: string, checkout: string): Promise<Furnishing> {
    const { files = {}, links = {}, env, ...rest } = await setUp(home, checkout);
    for (const path of Object.keys({ ...files, ...links })) await mkdir(dirname(join(home, path)), { recursive: true });
    for (const [path, content] of Object.entries(files)) {
      await writeFile(join(home, path), typeof content === "string" ? content : JSON.stringify(content), {
        mode: 0o600,
      });
    }
    for (const [path, target] of Object.entries(links)) await symlink(join(checkout, target), join(home, path));
    const secrets = secretsIn([variables, settings]);
    const furnishing = { ...rest, env: { ...variables, ...env }, secrets };
    if (!login) return furnishing;
    const copy = new LoginCopy(login, home, secrets);
    await copy.renew();
    return { ...furnishing, saveLogin: () => copy.save(), renewLogin: () => copy.renew() };
  }

  return { credential: [...credentials, ...keys].join(", ") || null, hosts: [...new Set(hosts)], furnish };
}

/** A setting for the checkout, under either path by which an engine may know it. */
export function forProject(checkout: string, setting: unknown): Table {
  return { [checkout]: setting, [realPath(checkout) ?? checkout]: setting };
}

export function notLoggedIn(engine: Engine): PawlError {
  return new PawlError("agent-login", `Pawl found no login for ${engine.title}.`, engine.logIn);
}

export function refuseBroker({ title, apis }: Engine): never {
  throw apis.length
    ? badInput("not-brokered", `${title} does not speak that API.`, `Use --provider-api ${apis.join(" or ")}.`)
    : badInput("not-brokered", `${title} works only with its own login.`, "Use --auth native, or another engine.");
}

/** The variables from which each vendor's own client library takes its address and key. */
export function usualVariables({ api, url, token }: BrokerLink): Record<string, string> {
  const variables: Record<ProviderApi, Record<string, string>> = {
    openai: { OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: token },
    anthropic: { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: token },
    gemini: { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: token },
  };
  return variables[api];
}

/** As the sandbox names it. None where the address is unusable. */
export function hostOf(endpoint: string): string[] {
  const url = URL.parse(endpoint.includes("://") ? endpoint : `https://${endpoint}`);
  if (!url?.hostname || url.hostname.includes("$")) return [];
  const isAddress = /^(localhost|[\d.]+|\[.*\])$/.test(url.hostname);
  return [isAddress ? `${url.hostname}:${url.port || (url.protocol === "http:" ? 80 : 443)}` : url.hostname];
}
