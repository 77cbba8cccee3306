import { chmodSync, readFileSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { parseEnv } from "node:util";
import { PawlError } from "../../base/pawl-error.ts";
import { createRedactor, secretsAmong } from "../../base/redact.ts";
import { textOf } from "../../base/text.ts";
import { ancestorsOf } from "../../workspace/raw-path.ts";
import { writeDocument } from "../plain-files.ts";
import { isReachedDirectly, type Project, Unverifiable } from "../proof/project.ts";
import { type GrantedFile, grantedFiles } from "./granted-files.ts";
import type { Grants } from "./grants.ts";

export interface Redacting {
  add(secret: string): void;
  redact(text: string): string;
}

const MOST_SECRET_BYTES = 256 * 1024;
/** In a file of any format: a quoted value, or a long run such as a line of a key. */
const VALUES = /(?<=[:=] *["'])[^"'\n]+|(?<=: +)[^\s"']+|[\w+/=-]{20,}/g;

/** Hands what the user granted to checkouts and test commands, and takes it back. */
export class Lender {
  readonly #workspace: string;
  readonly #grants: Grants;
  readonly #redactor: Redacting;
  /** Knows every value in a secret file. Many are harmless and also in the source, so the run's redactor is spared them. */
  readonly #wary = createRedactor([]);

  constructor(workspace: string, grants: Grants, redactor: Redacting) {
    this.#workspace = workspace;
    this.#grants = grants;
    this.#redactor = redactor;
  }

  redact(text: string): string {
    return this.#wary.redact(this.#redactor.redact(text));
  }

  variables(): Record<string, string> {
    const granted = Object.entries(process.env).filter(([name]) => this.#grants.env.includes(name));
    const variables = Object.fromEntries(granted.map(([name, value = ""]) => [name, value]));
    for (const value of [...Object.values(variables), ...secretsAmong(variables)]) this.#redactor.add(value);
    return variables;
  }

  /** Copies in either the secret files or the others. The project's own files are never replaced. */
  async lend(project: Project, which: "secret" | "open"): Promise<void> {
    try {
      for (const { path, source, secret } of await this.#filesFor(project)) {
        if (secret !== (which === "secret")) continue;
        writeDocument(project.directory, path, readFileSync(source));
        chmodSync(join(project.directory, path), (statSync(source).mode & 0o755) | 0o600);
      }
    } catch (error) {
      if (!(error instanceof PawlError)) throw error;
      throw new Unverifiable(`A granted file could not be copied in: ${error.message}`, error.fix);
    }
  }

  async withdraw(project: Project): Promise<void> {
    // Where the files cannot be listed, none were lent.
    const files = await this.#filesFor(project).catch((error) =>
      error instanceof PawlError ? [] : Promise.reject(error),
    );
    for (const { path } of files) {
      if (!isReachedDirectly(project.directory, dirname(path))) continue;
      rmSync(join(project.directory, path), { recursive: true, force: true });
    }
  }

  async #filesFor({ files }: Project): Promise<GrantedFile[]> {
    if (this.#grants.files.length === 0) return [];
    const taken = new Set(files.flatMap((file) => [file, ...ancestorsOf(file)]));
    const granted = await grantedFiles(this.#workspace, this.#grants.files);
    for (const { source, secret } of granted) if (secret) this.#learn(source);
    return granted.filter(({ path }) => !taken.has(path));
  }

  #learn(file: string): void {
    if (statSync(file).size > MOST_SECRET_BYTES) return;
    const text = textOf(readFileSync(file)).replaceAll("\r\n", "\n");
    const settings = parseEnv(text) as Record<string, string>;
    for (const value of secretsAmong(settings)) this.#redactor.add(value);
    for (const value of [...Object.values(settings), ...(text.match(VALUES) ?? []), text]) this.#wary.add(value);
  }
}
