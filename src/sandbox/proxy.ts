import { randomBytes } from "node:crypto";
import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import type { Socket } from "node:net";
import { refusalOf } from "./refusal.ts";
import type { RegistryRelay } from "./registry-relay.ts";
import type { Confinement } from "./sandbox.ts";

export interface HostProxy {
  /** Null where it listens on a unix socket. */
  port: number | null;
  token: string | undefined;
  close(): void;
}

/**
 * One process's only way out; null if it needs none. It lives in Pawl's own process, so no bridge outlives that.
 * Without a socket path it listens on loopback, where other programs could find it, and so asks for a token.
 */
export async function startProxy(
  { hosts, forbids, onRefused }: Pick<Confinement, "hosts" | "forbids" | "onRefused">,
  relay: RegistryRelay | null,
  socketPath: string | null,
): Promise<HostProxy | null> {
  if (hosts.length === 0 && onRefused === undefined) return null;
  const [{ createServer }, { createHttpProxyServer }, { matchesDomainPatternWithPort }, names, guard] =
    await Promise.all([
      import("node:http"),
      import("@anthropic-ai/sandbox-runtime/dist/sandbox/http-proxy.js"),
      import("@anthropic-ai/sandbox-runtime/dist/sandbox/domain-pattern.js"),
      import("@anthropic-ai/sandbox-runtime/dist/sandbox/parent-proxy.js"),
      import("@anthropic-ai/sandbox-runtime/dist/sandbox/resolved-address-guard.js"),
    ]);
  const token = socketPath === null ? randomBytes(16).toString("hex") : undefined;

  function judge(spelled: string, port: number): { host: string; admitted: boolean; forbidden: boolean } | null {
    const name = names.isValidHost(spelled) ? names.canonicalizeHost(spelled) : undefined;
    if (name === undefined) return null;
    const host = names.formatAuthority(name, port, 0);
    const forbidden = forbids?.(host) ?? false;
    const listed = hosts.some((entry) => matchesDomainPatternWithPort(name, port, entry));
    return { host, admitted: listed && !forbidden, forbidden };
  }

  /** The library refuses again whatever is not admitted. This only comes first, to say why and to find a registry. */
  function route(request: IncomingMessage, target: string): { refusal?: string; registry?: string } {
    if (!URL.canParse(target) || (token !== undefined && !presents(request, token))) return {};
    const { hostname, port, protocol } = new URL(target);
    const verdict = judge(names.stripBrackets(hostname), Number(port || (protocol === "https:" ? 443 : 80)));
    if (verdict === null) return {};
    const { host, admitted, forbidden } = verdict;
    if (admitted) return hosts.includes(host) || hosts.includes("*") ? { registry: host } : {};
    onRefused?.(host);
    const { problem, fix } = refusalOf(host, forbidden);
    return { refusal: `${problem} ${fix}` };
  }

  const forwarder = createHttpProxyServer({
    filter: (port, host) => judge(host, port)?.admitted ?? false,
    parentProxy: names.resolveParentProxy(undefined),
    lookupFor: guard.createResolvedAddressGuard({ allowedDomains: hosts }).lookupFor,
    proxyAuthToken: token,
  });
  // Many clients show only the status line of a refusal, so the reason is there too.
  const server = createServer((request, response) => {
    const { refusal, registry } = route(request, request.url ?? "");
    if (refusal) response.writeHead(403, refusal).end(refusal);
    else if (registry && relay?.serves(registry)) relay.answer(registry, request, response);
    else forwarder.emit("request", request, response);
  });
  server.on("connect", (request, socket, head) => {
    socket.on("error", () => socket.destroy());
    const { refusal, registry } = route(request, `http://${request.url}`);
    if (refusal) socket.end(`HTTP/1.1 403 ${refusal}\r\nConnection: close\r\n\r\n${refusal}`);
    else if (registry && relay?.serves(registry)) relay.tunnel(registry, socket, head);
    else forwarder.emit("connect", request, socket, head);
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

function presents({ headers }: IncomingMessage, token: string): boolean {
  const credentials = Buffer.from(headers["proxy-authorization"]?.split(" ")[1] ?? "", "base64");
  return credentials.toString().endsWith(`:${token}`);
}
