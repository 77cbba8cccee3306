import { readdirSync } from "node:fs";
import { join } from "node:path";
import type { Row } from "../../checks/toolchains/row.ts";
import { rowRoots } from "../../checks/toolchains.ts";
import type { Sandbox } from "../../sandbox/sandbox.ts";
import type { Redacting } from "../grants/lender.ts";
import { registriesOf } from "./other-registries.ts";
import { type RegistryAccess, userRegistries } from "./registries.ts";

type Language = Row["language"] | "node";

/** The user's registries, looked up once for each language that a run meets. */
export class RegistryBook {
  readonly #cacheDir: string;
  readonly #sandbox: Sandbox;
  readonly #redactor: Redacting;
  readonly #known = new Map<Language, Promise<RegistryAccess>>();

  constructor(cacheDir: string, sandbox: Sandbox, redactor: Redacting) {
    this.#cacheDir = cacheDir;
    this.#sandbox = sandbox;
    this.#redactor = redactor;
  }

  /** npm's, and those of the languages met so far or seen in `workspace`. A check reports settings that cannot be read. */
  async all(workspace: string): Promise<RegistryAccess> {
    const seen = rowRoots(filesNear(workspace, 3)).map(({ row }) => row.language);
    await Promise.allSettled(seen.map((language) => this.#lookUp(language)));
    return this.of(["node", ...this.#known.keys()]);
  }

  async of(languages: Language[]): Promise<RegistryAccess> {
    const found = await Promise.all(languages.map((language) => this.#lookUp(language)));
    const hosts = [...new Set(found.flatMap((access) => access.hosts))];
    return { hosts, env: Object.assign({}, ...found.map(({ env }) => env)) };
  }

  #lookUp(language: Language): Promise<RegistryAccess> {
    const access = this.#known.get(language) ?? (language === "node" ? this.#npm() : registriesOf(language));
    this.#known.set(language, access);
    access.catch(() => this.#known.delete(language));
    return access;
  }

  async #npm(): Promise<RegistryAccess> {
    const { access, logins } = await userRegistries(this.#cacheDir, this.#sandbox.image !== undefined);
    for (const { authorization } of logins) this.#redactor.add(authorization.replace(/^\w+ /, ""));
    this.#sandbox.lend(logins);
    return access;
  }
}

/** An engine is started before any checkout is furnished, so the workspace's upper folders have to tell. */
function filesNear(folder: string, depth: number): string[] {
  try {
    return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
      if (!entry.isDirectory()) return entry.name;
      if (depth === 1 || /^(?:\.|node_modules$|venv$|target$)/.test(entry.name)) return [];
      return filesNear(join(folder, entry.name), depth - 1).map((path) => `${entry.name}/${path}`);
    });
  } catch {
    return [];
  }
}
