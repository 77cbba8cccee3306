import { randomBytes } from "node:crypto";
import { once } from "node:events";
import type { Socket } from "node:net";

export interface HostProxy {
  /** Null where it listens on a unix socket. */
  port: number | null;
  token: string | undefined;
  close(): void;
}

/**
 * One process's only way out. It lives in Pawl's own process, so there is no bridge to outlive it.
 * Without a socket path it listens on loopback, where other programs could find it, and so asks for a token.
 */
export async function startProxy(hosts: string[], socketPath: string | null): Promise<HostProxy> {
  const [{ createHttpProxyServer }, { matchesDomainPatternWithPort }, parent, { createResolvedAddressGuard }] =
    await Promise.all([
      import("@anthropic-ai/sandbox-runtime/dist/sandbox/http-proxy.js"),
      import("@anthropic-ai/sandbox-runtime/dist/sandbox/domain-pattern.js"),
      import("@anthropic-ai/sandbox-runtime/dist/sandbox/parent-proxy.js"),
      import("@anthropic-ai/sandbox-runtime/dist/sandbox/resolved-address-guard.js"),
    ]);
  const token = socketPath === null ? randomBytes(16).toString("hex") : undefined;
  const server = createHttpProxyServer({
    filter(port, host) {
      const name = parent.isValidHost(host) ? parent.canonicalizeHost(host) : undefined;
      return name !== undefined && hosts.some((entry) => matchesDomainPatternWithPort(name, port, entry));
    },
    parentProxy: parent.resolveParentProxy(undefined),
    lookupFor: createResolvedAddressGuard({ allowedDomains: hosts }).lookupFor,
    proxyAuthToken: token,
  });
  const connections = new Set<Socket>();
  server.on("connection", (socket) => {
    connections.add(socket);
    socket.once("close", () => connections.delete(socket));
  });
  server.listen(socketPath === null ? { host: "127.0.0.1", port: 0 } : { path: socketPath }).unref();
  await once(server, "listening");
  const address = server.address();
  return {
    port: typeof address === "object" && address !== null ? address.port : null,
    token,
    close(): void {
      server.close();
      for (const socket of connections) socket.destroy();
    },
  };
}
