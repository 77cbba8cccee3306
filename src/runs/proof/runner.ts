import { existsSync } from "node:fs";
import { mkdir, mkdtemp, realpath } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { finished } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import type { LineHits } from "../../checks/reports/coverage.ts";
import type { CommandOutcome } from "../../checks/result.ts";
import { countReported } from "../../checks/test-counts.ts";
import { loopbackPorts } from "../../sandbox/fence.ts";
import { removeFolder } from "../../sandbox/folders.ts";
import type { Sandbox } from "../../sandbox/sandbox.ts";
import type { Evidence } from "../grants/hints.ts";
import { excerpt, withoutRoots } from "./excerpt.ts";
import type { RegistryAccess } from "./registries.ts";
import { askForReports, readReports } from "./reports.ts";
import { Transcript } from "./transcript.ts";

export interface Command {
  /** The one folder that it may write. */
  root: string;
  /** Where it starts, relative to `root`. */
  directory: string;
  command: string;
  /** Shell lines that go before it, and on no record. */
  prelude?: string[];
  /** The hosts that it can reach, and the variables that it gets. */
  access: RegistryAccess;
  /** Tests are asked for their results. Neither they nor an inspection is meant to use the network. */
  purpose?: "test" | "test with coverage" | "inspection";
}

export interface RunnerOptions {
  sandbox: Sandbox;
  scratchDir: string;
  limitMs: number;
  redact(text: string): string;
  forbids?: ((host: string) => boolean) | undefined;
}

const MOST_REFUSALS = 20;
const DRAIN_MS = 1000;

const PRELUDE = 'exec 2>&1; PATH="$PWD/node_modules/.bin:$PATH"';

/** With a proxy named, clients such as axios go round the mocks of a test suite that needs no network. */
const UNPROXIED = "unset HTTP_PROXY HTTPS_PROXY ALL_PROXY http_proxy https_proxy all_proxy";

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
  readonly #options: RunnerOptions;
  readonly #evidence = new WeakMap<CommandOutcome, Evidence>();
  readonly #hits = new WeakMap<CommandOutcome, LineHits>();

  constructor(options: RunnerOptions) {
    this.#options = options;
    this.limitMs = options.limitMs;
  }

  /** More than goes on record, for a command that failed. */
  evidenceOf(outcome: CommandOutcome): Evidence | undefined {
    return this.#evidence.get(outcome);
  }

  hitsOf(outcome: CommandOutcome): LineHits {
    return this.#hits.get(outcome) ?? new Map();
  }

  /** The exit code is null where the time ran out. Throws the signal's reason once that aborts. */
  async run(
    { root, directory, command, prelude = [], access, purpose }: Command,
    signal: AbortSignal,
  ): Promise<CommandOutcome> {
    signal.throwIfAborted();
    const { sandbox, scratchDir, redact, forbids } = this.#options;
    await mkdir(scratchDir, { recursive: true });
    const scratch = await realpath(await mkdtemp(join(scratchDir, "command-")));
    const [home, reports] = [join(scratch, "home"), join(scratch, "reports")];
    await Promise.all([mkdir(home), mkdir(reports)]);
    const isTest = purpose !== undefined && purpose !== "inspection";
    const switches = isTest ? await askForReports(reports, command, purpose === "test with coverage") : [];
    const { hosts, env } = access;
    const refused = new Set<string>();
    const onRefused = (host: string): unknown => refused.size < MOST_REFUSALS && refused.add(host);
    const onlyPorts = sandbox.isolation !== "trusted-host" && loopbackPorts(hosts).length === hosts.length;
    const script = [PRELUDE, ...(purpose && onlyPorts ? [UNPROXIED] : []), ...prelude, ...switches, command].join("\n");
    const corepack = corepackHome();
    try {
      const child = await sandbox.spawn(["/bin/sh", "-c", script], {
        cwd: join(root, directory),
        writable: [root, scratch],
        readable: corepack === null ? [] : [corepack],
        hosts,
        ...(hosts.length > 0 && { forbids, onRefused }),
        env: {
          ...ENV,
          ...(command.includes("pnpm") && PNPM_ENV),
          ...(corepack !== null && { COREPACK_HOME: corepack }),
          ...env,
          ...(isTest && { PAWL_REPORTS: reports }),
          ...(prelude.length > 0 && { PAWL_ROOT: root }),
          HOME: home,
        },
      });
      const transcript = new Transcript(redact);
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
      const place = { root: await realpath(root), directory };
      const { tests: found, hits, printed } = readReports(reports, isTest ? transcript.text() : "", place);
      transcript.add(printed);
      const counts = countReported(found, transcript.text());
      const tests = found?.map(({ id, file, status }) => ({
        id: redact(id),
        ...(file && { file: redact(file) }),
        status,
      }));
      const failed = exitCode !== 0 || Boolean(counts.failed || tests?.some(({ status }) => status === "error"));
      const text = withoutRoots(transcript.redacted(), [place.root, root]);
      const outcome = {
        command,
        directory,
        exitCode,
        ...counts,
        output: excerpt(text, failed),
        ...(tests && { tests }),
      };
      this.#hits.set(outcome, hits);
      if (failed)
        this.#evidence.set(outcome, {
          directory,
          output: text,
          refused: [...refused].map(redact),
        });
      return outcome;
    } finally {
      await removeFolder(scratch);
    }
  }
}

/** Where Corepack keeps the package managers that the user has already fetched. */
function corepackHome(): string | null {
  const path =
    process.env.COREPACK_HOME ?? join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "node/corepack");
  return existsSync(path) ? path : null;
}
