// Not execa: importing it costs more time and memory than a job's whole git work on a small repository.
import { spawn } from "node:child_process";
import { Readable } from "node:stream";
import { PawlError } from "../base/pawl-error.ts";
import type { RawPath } from "./raw-path.ts";

type Input = string | Uint8Array | Readable;

interface Settings {
  directory?: string;
  config?: Record<string, string>;
  env?: NodeJS.ProcessEnv;
}

export interface GitExit {
  code: number | null;
  stdout: Buffer;
  stderr: string;
}

export class GitError extends PawlError {
  constructor(command: string, exit: GitExit) {
    const detail = exit.stderr.trim().slice(0, 1000) || "it was stopped";
    super("git-failed", `git ${command} failed: ${detail}`, "Mend what git reports, then run the command again.");
  }
}

/** The git program, bound to a folder, settings and an environment. */
export class Git {
  readonly #settings: Required<Settings>;

  constructor(settings: Required<Settings>) {
    this.#settings = settings;
  }

  with({ directory, config, env }: Settings): Git {
    return new Git({
      directory: directory ?? this.#settings.directory,
      config: { ...this.#settings.config, ...config },
      env: { ...this.#settings.env, ...env },
    });
  }

  withIndex(index: string): Git {
    return this.with({ env: { GIT_INDEX_FILE: index } });
  }

  withWorkTree(directory: string): Git {
    return this.with({ directory, env: { GIT_WORK_TREE: directory } });
  }

  /** Leaves the exit code to the caller. */
  attempt(args: string[], input?: Input): Promise<GitExit> {
    const { directory, config, env } = this.#settings;
    const options = Object.entries(config).flatMap(([key, value]) => ["-c", `${key}=${value}`]);
    return new Promise((resolve, reject) => {
      const child = spawn("git", ["-C", directory, ...options, ...args], { cwd: "/", env });
      const stdout: Buffer[] = [];
      let stderr = "";
      child.on("error", (error: NodeJS.ErrnoException) => reject(error.code === "ENOENT" ? gitMissing() : error));
      child.on("close", (code) => resolve({ code, stdout: Buffer.concat(stdout), stderr }));
      child.stdout.on("data", (chunk: Buffer) => stdout.push(chunk));
      child.stderr.setEncoding("utf8").on("data", (chunk: string) => {
        stderr = (stderr + chunk).slice(-4000);
      });
      // A git that stops reading says why in its exit code.
      child.stdin.on("error", () => {});
      if (input instanceof Readable) input.on("error", reject).pipe(child.stdin);
      else child.stdin.end(input);
    });
  }

  async run(args: string[], input?: Input): Promise<Buffer> {
    const exit = await this.attempt(args, input);
    if (exit.code !== 0) throw new GitError(args[0] ?? "", exit);
    return exit.stdout;
  }

  async line(args: string[], input?: Input): Promise<string> {
    return (await this.run(args, input)).toString().replace(/\n$/, "");
  }

  /** For questions that git answers with a failure when there is no answer. */
  async lineOrNull(args: string[]): Promise<string | null> {
    const exit = await this.attempt(args);
    return exit.code === 0 ? exit.stdout.toString().replace(/\n$/, "") : null;
  }

  async records(args: string[]): Promise<RawPath[]> {
    return splitRecords(await this.run(args));
  }
}

export function splitRecords(output: Buffer): RawPath[] {
  const records = output.toString("latin1").split("\0");
  records.pop();
  return records;
}

export function joinRecords(records: RawPath[]): Buffer {
  return Buffer.from(records.length === 0 ? "" : `${records.join("\0")}\0`, "latin1");
}

function gitMissing(): PawlError {
  return new PawlError("git-missing", "git is not installed.", "Install git, then run the command again.");
}
