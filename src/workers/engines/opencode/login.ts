import { randomUUID } from "node:crypto";
import {
  closeSync,
  constants,
  fstatSync,
  mkdirSync,
  openSync,
  readFileSync,
  realpathSync,
  renameSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { realPath } from "../../../sandbox/paths.ts";

const MAX_LOGIN_BYTES = 1 << 20;

const loginSchema = z.record(z.string(), z.looseObject({ type: z.string(), enterpriseUrl: z.string().optional() }));
const tokensSchema = z.object({ access: z.string().min(1), refresh: z.string().min(1), expires: z.number() });

/** OpenCode's auth.json: an entry for each provider. */
export type Login = z.infer<typeof loginSchema>;

/** Nothing where the file is missing or malformed, which is how OpenCode takes it. */
export function readLogin(file: string): Login | undefined {
  let handle: number | undefined;
  try {
    // A job can put anything in place of its copy, such as a pipe that would block the read.
    handle = openSync(file, constants.O_RDONLY | constants.O_NONBLOCK);
    const stats = fstatSync(handle);
    if (!stats.isFile() || stats.size > MAX_LOGIN_BYTES) return undefined;
    const login: unknown = JSON.parse(readFileSync(handle, "utf8"));
    return loginSchema.safeParse(login).success ? (login as Login) : undefined;
  } catch {
    return undefined;
  } finally {
    if (handle !== undefined) closeSync(handle);
  }
}

/**
 * A seat's copy of the login. Providers retire a refresh token once it is used, so a new one must reach the user's own
 * file and the other seats. All of it is synchronous, so that two seats cannot interleave.
 */
export class LoginCopy {
  readonly #original: string;
  readonly #copy: string;
  readonly #providers: string[];
  /** What the copy held when it was last compared. */
  #known: Login = {};

  constructor(original: string, copy: string, providers: string[]) {
    mkdirSync(dirname(copy), { recursive: true });
    this.#original = original;
    this.#copy = copy;
    this.#providers = providers;
    this.renew();
  }

  save(): void {
    const copy = isUnlinked(this.#copy) ? readLogin(this.#copy) : undefined;
    for (const [id, known] of Object.entries(this.#known)) {
      const tokens = tokensSchema.safeParse(copy?.[id]).data;
      const refreshed = { ...known, ...tokens };
      if (known.type !== "oauth" || isDeepStrictEqual(refreshed, known)) continue;
      const original = readLogin(this.#original);
      // If the user has logged out or in again meanwhile, that stands.
      if (original && isDeepStrictEqual(original[id], known)) {
        replace(realpathSync(this.#original), { ...original, [id]: refreshed });
      }
      this.#known[id] = refreshed;
    }
  }

  renew(): void {
    const entries = Object.entries(readLogin(this.#original) ?? {});
    const login = Object.fromEntries(entries.filter(([id]) => this.#providers.includes(id)));
    if (isDeepStrictEqual(login, this.#known) || !isUnlinked(dirname(this.#copy))) return;
    replace(this.#copy, login);
    this.#known = login;
  }
}

/** A link made by a job would lead Pawl, which is not confined, out of the private HOME. */
function isUnlinked(path: string): boolean {
  return realPath(path) === path;
}

function replace(file: string, login: Login): void {
  const draft = `${file}.${randomUUID()}`;
  writeFileSync(draft, JSON.stringify(login, null, 2), { mode: 0o600, flag: "wx", flush: true });
  renameSync(draft, file);
}
