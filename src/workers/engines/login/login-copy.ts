import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { realPath } from "../../../sandbox/paths.ts";
import { readUnlinked, replaceFile } from "./private-file.ts";
import { type LoginStore, tableIn } from "./stores.ts";
import { secretsIn, type Table, withRefreshed } from "./tokens.ts";

/** The waits add up to more than `stale`, after which the lock of a killed process is taken over. */
const LOCKING = { realpath: false, stale: 5000, retries: { retries: 60, minTimeout: 20, maxTimeout: 250 } };

/** One engine's login, and how a job gets it. */
export interface Login {
  store: LoginStore;
  /** Where the engine looks for it, below HOME. */
  file: string;
  /** The part that a job gets, if not all. */
  share?(login: Table): Table;
  /** The names, at any depth, of the values that a refresh replaces. */
  tokens: string[];
  /** For a file that is not JSON. */
  format?: { encode(login: Table): Uint8Array; decode(bytes: Uint8Array): Table | undefined };
}

/** Providers retire a refresh token once it is used, so a new one must reach the user's own login and the other seats. */
export class LoginCopy {
  /** Grows as tokens are refreshed. */
  readonly #secrets: string[];
  readonly #login: Login;
  readonly #file: string;
  /** What the copy held when it was last compared. */
  #known: Table = {};
  #queue: Promise<unknown> = Promise.resolve();

  constructor(login: Login, home: string, secrets: string[]) {
    this.#login = login;
    this.#file = join(home, login.file);
    this.#secrets = secrets;
    mkdirSync(dirname(this.#file), { recursive: true });
  }

  save(): Promise<void> {
    return this.#inOrder(async () => {
      const { store, tokens, format } = this.#login;
      const bytes = readUnlinked(this.#file);
      const copy = (bytes && (format?.decode ?? tableIn)(bytes)) ?? {};
      const refreshed = withRefreshed(this.#known, this.#known, copy, tokens);
      if (isDeepStrictEqual(refreshed, this.#known)) return;
      await whileLocked(store.path, async () => {
        const own = await store.read();
        const merged = own && withRefreshed(own, this.#known, copy, tokens);
        if (merged && !isDeepStrictEqual(merged, own)) await store.write(merged);
      });
      this.#know(refreshed);
    });
  }

  renew(): Promise<void> {
    return this.#inOrder(async () => {
      const { store, share, format } = this.#login;
      const own = await store.read();
      const login = own && (share?.(own) ?? own);
      const folder = dirname(this.#file);
      if (!login || isDeepStrictEqual(login, this.#known) || realPath(folder) !== folder) return;
      replaceFile(this.#file, format?.encode(login) ?? JSON.stringify(login));
      this.#know(login);
    });
  }

  #know(login: Table): void {
    this.#known = login;
    this.#secrets.push(...secretsIn(login).filter((secret) => !this.#secrets.includes(secret)));
  }

  #inOrder(step: () => Promise<void>): Promise<void> {
    const done = this.#queue.then(step);
    this.#queue = done.catch(() => {});
    return done;
  }
}

async function whileLocked(path: string, step: () => Promise<void>): Promise<void> {
  const { default: lockfile } = await import("proper-lockfile");
  mkdirSync(dirname(path), { recursive: true });
  // The library would throw outside any promise. Releasing a lost lock rejects instead.
  const release = await lockfile.lock(`${path}.pawl`, { ...LOCKING, onCompromised: () => {} });
  await step().finally(release);
}
