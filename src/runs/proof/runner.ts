import { existsSync } from "node:fs";
import { mkdir, mkdtemp } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { finished } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import type { CommandOutcome } from "../../checks/result.ts";
import { countTests } from "../../checks/test-counts.ts";
import { realPaths } from "../../sandbox/paths.ts";
import type { Sandbox } from "../../sandbox/sandbox.ts";
import { excerpt } from "./excerpt.ts";
import { removeFolder } from "./folders.ts";
import type { RegistryAccess } from "./registries.ts";

export interface Command {
  /** The one folder that it may write. */
  root: string;
  /** Where it starts, relative to `root`. */
  directory: string;
  command: string;
  /** Without this it has no network. */
  access?: RegistryAccess;
}

const KEPT_HEAD = 256 * 1024;
const KEPT_TAIL = 1024 * 1024;
const DRAIN_MS = 1000;

const PRELUDE = 'exec 2>&1; PATH="$PWD/node_modules/.bin:$PATH"';

const ENV = {
  CI: "true",
  NO_COLOR: "1",
  HUSKY: "0",
  npm_config_audit: "false",
  npm_config_fund: "false",
  npm_config_update_notifier: "false",
  npm_config_fetch_retry_mintimeout: "1000",
  npm_config_fetch_retry_maxtimeout: "5000",
  YARN_ENABLE_TELEMETRY: "0",
  // Plug'n'Play would leave the dependencies in a cache that the checkout cannot see.
  YARN_NODE_LINKER: "node-modules",
};

/** Left alone, pnpm fetches another version of itself, or installs again, in a command that has no network. */
const PNPM_ENV = {
  npm_config_manage_package_manager_versions: "false",
  pnpm_config_manage_package_manager_versions: "false",
  pnpm_config_verify_deps_before_run: "false",
};

/** Runs one command line at a time in the sandbox, with a HOME that no other command has used. */
export class Runner {
  readonly limitMs: number;
  readonly #sandbox: Sandbox;
  readonly #scratchDir: string;

  constructor(sandbox: Sandbox, scratchDir: string, limitMs: number) {
    this.#sandbox = sandbox;
    this.#scratchDir = scratchDir;
    this.limitMs = limitMs;
  }

  /** The exit code is null where the time ran out. Throws the signal's reason once that aborts. */
  async run({ root, directory, command, access }: Command, signal: AbortSignal): Promise<CommandOutcome> {
    signal.throwIfAborted();
    await mkdir(this.#scratchDir, { recursive: true });
    const home = await mkdtemp(join(this.#scratchDir, "home-"));
    const corepack = corepackHome();
    try {
      const child = await this.#sandbox.spawn(["/bin/sh", "-c", `${PRELUDE}\n${command}`], {
        cwd: join(root, directory),
        writable: [root, home],
        readable: corepack === null ? [] : [corepack],
        hosts: access?.hosts ?? [],
        env: {
          ...ENV,
          ...(command.includes("pnpm") && PNPM_ENV),
          ...(corepack !== null && { COREPACK_HOME: corepack }),
          ...access?.env,
          HOME: home,
        },
      });
      const transcript = new Transcript();
      const streams = [child.stdout, child.stderr];
      for (const stream of streams) stream.setEncoding("utf8").on("data", (text: string) => transcript.add(text));
      child.stdin.end();

      let late = false;
      const stop = (): void => void child.kill();
      const timer = setTimeout(() => {
        late = true;
        stop();
      }, this.limitMs);
      signal.addEventListener("abort", stop);
      if (signal.aborted) stop();
      const { code } = await child.exited;
      clearTimeout(timer);
      signal.removeEventListener("abort", stop);
      // With no fence, a process that got away could hold the output open for ever.
      await Promise.race([
        Promise.allSettled(streams.map((stream) => finished(stream))),
        sleep(DRAIN_MS, null, { ref: false }),
      ]);
      for (const stream of streams) stream.destroy();
      signal.throwIfAborted();

      const exitCode = late ? null : (code ?? 128);
      const counts = countTests(transcript.text());
      const output = excerpt(transcript.text(), [...realPaths([root]), root], exitCode !== 0 || Boolean(counts.failed));
      return { command, directory, exitCode, ...counts, output };
    } finally {
      await removeFolder(home);
    }
  }
}

/** Holds the beginning and the end of any amount of output. */
class Transcript {
  #head = "";
  #tail = "";

  add(text: string): void {
    if (this.#head.length < KEPT_HEAD) this.#head += text;
    else this.#tail += text;
    if (this.#tail.length > 2 * KEPT_TAIL) this.#tail = `\n…\n${this.#tail.slice(-KEPT_TAIL)}`;
  }

  text(): string {
    return this.#head + this.#tail;
  }
}

/** Where Corepack keeps the package managers that the user has already fetched. */
function corepackHome(): string | null {
  const path =
    process.env.COREPACK_HOME ?? join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "node/corepack");
  return existsSync(path) ? path : null;
}
