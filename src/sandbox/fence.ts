import type { Confinement } from "./sandbox.ts";
import type { View } from "./view.ts";

export interface FenceRequest {
  argv: string[];
  /** With the whole environment, not only the caller's part. */
  confinement: Confinement;
  view: View;
  /** A short path of this process's own, in a folder that none of them can write. The fence may add to its name. */
  stem: string;
}

export interface Fenced {
  /** Runs the request's command inside the fence. */
  argv: string[];
  /** Called once the process has ended. */
  release(): void;
}

/** One way to confine a process. */
export type Fence = (request: FenceRequest) => Promise<Fenced>;

/** The granted hosts that are ports on this machine's loopback, which clients do not send to a proxy. */
export function loopbackPorts(hosts: string[]): { host: string; port: number }[] {
  return hosts.flatMap((entry) => {
    const [, host, port] = /^(localhost|127\.0\.0\.1):(\d+)$/.exec(entry) ?? [];
    return host === undefined ? [] : [{ host, port: Number(port) }];
  });
}
