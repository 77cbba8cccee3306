import type { RegistryRelay } from "./registry-relay.ts";
import type { Confinement } from "./sandbox.ts";
import type { Views } from "./view.ts";

export interface FenceRequest {
  argv: string[];
  /** With the whole environment, not only the caller's part. */
  confinement: Confinement;
  views: Views;
  /** Set where the process may use a registry that needs a login. */
  relay: RegistryRelay | null;
  /** A short path of this process's own, in a folder that none of them can write. The fence may add to its name. */
  stem: string;
}

export interface Fenced {
  /** Runs the request's command inside the fence. */
  argv: string[];
  /** For `argv`, where that is not the confinement's own. */
  env?: NodeJS.ProcessEnv;
  /** Whether it writes one byte to its output once the fence stands, ahead of all that the command writes. */
  announces?: boolean;
  /** Called once the process has ended, which it was made to do if `killed`. */
  release(killed: boolean): Promise<void> | void;
}

/** Where the relay to the proxy listens inside every sandbox and container. */
export const RELAY_PORT = 3128;

/** What a process reaches without the proxy: its own servers, and granted ports. */
export const NO_PROXY = "localhost,127.0.0.1,::1,0.0.0.0";

/** One way to confine a process. */
export type Fence = (request: FenceRequest) => Promise<Fenced>;

/** The granted hosts that are ports on this machine's loopback, which clients do not send to a proxy. */
export function loopbackPorts(hosts: string[]): { host: string; port: number }[] {
  return hosts.flatMap((entry) => {
    const [, host, port] = /^(localhost|127\.0\.0\.1):(\d+)$/.exec(entry) ?? [];
    return host === undefined ? [] : [{ host, port: Number(port) }];
  });
}

/** The library listens on 1080 too, for SOCKS. */
export function isSandboxPort(port: number): boolean {
  return port === RELAY_PORT || port === 1080;
}
