import type { Readable, Writable } from "node:stream";

export type Isolation = "sandbox" | "container" | "trusted-host";

export interface ContainerChoice {
  /** Pinned by digest: `name@sha256:…`, or a local image's `sha256:…`. */
  image: string;
  /** The program: `podman`, `docker`, or the path of either. By default the first of them on PATH. */
  runtime?: string;
}

export interface Places {
  /** No process may read these unless its confinement opens a part of them. */
  hidden: string[];
  /** Every process may read these, also inside a hidden place. */
  readable: string[];
}

/** The user's credential for one package registry. It stays in Pawl's process. */
export interface RegistryLogin {
  /** Ends in a slash. */
  url: string;
  /** The value of the Authorization header. */
  authorization: string;
  /** The only certificates to trust for it, where the user's settings name some. */
  ca?: string;
}

/** All that one process, and whatever it starts, may touch. */
export interface Confinement {
  cwd: string;
  /** The only places it can write. They are readable too, even inside a hidden place. */
  writable: string[];
  /** Places it can read although they lie inside a hidden one. */
  readable: string[];
  /** Hosts it can reach, as `name`, `*.name` or `address:port`. */
  hosts: string[];
  /** Says no to a host that `hosts` lets through. It is given `host:port`. */
  forbids?(host: string): boolean;
  /** Hears of each `host:port` that was refused. */
  onRefused?(host: string): void;
  /** Added to a minimal environment. Nothing else of the user's reaches it. Must name a private HOME. */
  env: Record<string, string> & { HOME: string };
}

export interface ProcessExit {
  code: number | null;
  signal: string | null;
}

export interface ConfinedProcess {
  stdin: Writable;
  stdout: Readable;
  stderr: Readable;
  /** Never rejects. */
  exited: Promise<ProcessExit>;
  /** Ends the process and all that it started. */
  kill(): Promise<void>;
  /** Halts the process and all that it started, so that its files hold still while Pawl reads or writes them. */
  pause(): Promise<void>;
  resume(): Promise<void>;
}

export interface Sandbox {
  readonly isolation: Isolation;
  /** The image that processes run in, if they do. */
  readonly image?: string | undefined;
  /** From now on, a process with such a registry's `host:port` among its hosts reads packages there as the user. */
  lend(logins: RegistryLogin[]): void;
  spawn(argv: string[], confinement: Confinement): Promise<ConfinedProcess>;
  /** Ends every process that is left. */
  close(): Promise<void>;
}
