import { mkdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { messageOf, PawlError } from "../base/pawl-error.ts";
import { type Container, programInImage } from "./container.ts";
import { alsoTrusting, minimalEnvironment, scopeSettings } from "./environment.ts";
import type { Fence } from "./fence.ts";
import { findProgram, isExecutable, realPaths } from "./paths.ts";
import type { RegistryRelay } from "./registry-relay.ts";
import type { ConfinedProcess, Confinement, Isolation, Places, RegistryLogin, Sandbox } from "./sandbox.ts";
import { supervise } from "./supervise.ts";
import { Views } from "./view.ts";
import { MARK_VARIABLE, Warden } from "./warden.ts";

export interface Enclosure {
  isolation: Isolation;
  fence: Fence;
  container?: Container;
}

/** Runs processes on this machine, each behind a fence, and sees to it that they all end. */
export class LocalSandbox implements Sandbox {
  readonly isolation: Isolation;
  readonly image: string | undefined;
  readonly #enclosure: Enclosure;
  readonly #views: Views;
  readonly #env: Record<string, string>;
  readonly #live = new Set<Promise<ConfinedProcess>>();
  #relay: Promise<RegistryRelay> | undefined;
  #warden: Warden | undefined;
  #started = 0;
  #closed = false;

  constructor(enclosure: Enclosure, places: Places) {
    this.isolation = enclosure.isolation;
    this.image = enclosure.container?.image;
    this.#enclosure = enclosure;
    this.#views = new Views(places);
    this.#env = minimalEnvironment(realPaths(places.hidden));
  }

  lend(logins: RegistryLogin[]): void {
    if (logins.length === 0) return;
    this.#relay = import("./registry-relay.ts").then(({ RegistryRelay }) => new RegistryRelay(logins));
  }

  spawn(argv: string[], confinement: Confinement): Promise<ConfinedProcess> {
    const starting = this.#start(argv, confinement);
    const forget = (): boolean => this.#live.delete(starting);
    this.#live.add(starting);
    starting.then((child) => child.exited).then(forget, forget);
    return starting;
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.allSettled([...this.#live].map(async (starting) => (await starting).kill()));
    (await this.#relay)?.close();
    await this.#warden?.dismiss();
  }

  async #start([name = "", ...words]: string[], asked: Confinement): Promise<ConfinedProcess> {
    if (this.#closed) throw new Error("This sandbox is closed.");
    const { fence, container } = this.#enclosure;
    const inImage = container && programInImage(container, name);
    const argv = [inImage ?? locate(name, asked.cwd, asked.env.PATH ?? this.#env.PATH), ...words];
    this.#warden ??= new Warden(container?.runtime);
    const warden = this.#warden;
    const number = ++this.#started;
    const temp = join(warden.directory, String(number));
    mkdirSync(temp);
    const env = { ...this.#env, TMPDIR: temp, ...asked.env, [MARK_VARIABLE]: `${warden.id}.${number}.` };
    const lent = await this.#relay;
    const relay = lent && asked.hosts.some((host) => lent.serves(host)) ? lent : null;
    const authority = await relay?.authority();
    Object.assign(env, scopeSettings(env, temp), authority && alsoTrusting(authority, env, temp));
    const confinement = { ...asked, writable: [...asked.writable, temp], env };
    const fenced = await fence({ argv, confinement, views: this.#views, relay, stem: temp });
    try {
      return await supervise(fenced, confinement, warden, temp);
    } catch (error) {
      throw new PawlError(
        "spawn-failed",
        `Could not start ${name} in ${asked.cwd}: ${messageOf(error)}`,
        "Check that the folder exists and that the program runs, then run `pawl resume`.",
      );
    }
  }
}

/** The user's own PATH comes second: it may lead into the workspace, where an engine can be installed. */
function locate(name: string, cwd: string, searchPath: string | undefined): string {
  const found = name.includes("/") ? resolve(cwd, name) : (findProgram(name, searchPath) ?? findProgram(name));
  if (found !== null && isExecutable(found)) return found;
  throw new PawlError(
    "program-not-found",
    `There is no program called ${name}.`,
    `Install ${name}, or put it on PATH.`,
  );
}
