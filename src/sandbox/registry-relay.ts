import { Agent, createServer, type IncomingMessage, request, type ServerResponse } from "node:http";
import { isIP } from "node:net";
import { type Duplex, pipeline } from "node:stream";
import { connect, type SecureContext, TLSSocket } from "node:tls";
import * as network from "@anthropic-ai/sandbox-runtime/dist/sandbox/parent-proxy.js";
import { hostOf, loginFor } from "./registry-paths.ts";
import type { RegistryLogin } from "./sandbox.ts";

/** No other header goes with a login, and no query: some frameworks let those replace the method or the path. */
const READ_HEADERS = /^(accept(-encoding)?|if-none-match|if-modified-since|user-agent)$/;

interface Registry {
  origin: URL;
  logins: RegistryLogin[];
  agent: Agent;
  /** What the relay shows to a process in place of the registry's own certificate. */
  identity?: SecureContext;
}

/**
 * Stands in for registries that need a login, at their own addresses, and adds the login where a package is read.
 * A package manager sees no other address, so lockfiles and archive links need no rewriting.
 */
export class RegistryRelay {
  readonly #registries = new Map<string, Registry>();
  #authority: Promise<string | null> | undefined;

  constructor(logins: RegistryLogin[]) {
    for (const login of logins) {
      const origin = new URL("/", login.url);
      const registry = this.#registries.get(hostOf(origin)) ?? { origin, logins: [], agent: agentFor(origin, login) };
      registry.logins.push(login);
      this.#registries.set(hostOf(origin), registry);
    }
  }

  serves(host: string): boolean {
    return this.#registries.has(host);
  }

  /** The certificate that a process must trust, if any registry uses TLS. Its key is never stored. */
  authority(): Promise<string | null> {
    this.#authority ??= this.#certify();
    return this.#authority;
  }

  /** Takes over a CONNECT. */
  tunnel(host: string, socket: Duplex, head: Buffer): void {
    const secureContext = this.#registries.get(host)?.identity;
    socket.write("HTTP/1.1 200 Connection Established\r\n\r\n");
    socket.unshift(head);
    const inside = secureContext ? new TLSSocket(socket, { isServer: true, secureContext }) : socket;
    inside.on("error", () => socket.destroy());
    createServer((asked, response) => this.answer(host, asked, response)).emit("connection", inside);
  }

  /** Whatever the request names, it goes to this registry alone. A redirect is the process's to follow. */
  answer(host: string, asked: IncomingMessage, response: ServerResponse): void {
    const registry = this.#registries.get(host);
    const { method = "GET", url = "/" } = asked;
    if (!registry || !URL.canParse(url, registry.origin.href)) return void response.writeHead(400).end();
    const { pathname, search } = new URL(url, registry.origin);
    const login = loginFor(registry.logins, method, pathname);
    const given = network.stripHopByHop(asked.headers);
    const kept = login ? Object.entries(given).filter(([name]) => READ_HEADERS.test(name)) : Object.entries(given);
    const headers = { ...Object.fromEntries(kept), ...(login && { authorization: login.authorization }) };
    const path = login ? pathname : pathname + search;
    const sent = request({ agent: registry.agent, method, path, headers: { ...headers, host: registry.origin.host } });
    sent.on("response", (reply) => {
      const { statusCode: status = 502 } = reply;
      if (login && status >= 400) {
        // A registry's complaint may quote the credential.
        reply.resume();
        return fail(response, status, `${host} answered ${status} to the login in the user's own settings.`);
      }
      const shown = network.stripHopByHop(reply.headers);
      if (login) delete shown["set-cookie"];
      if (network.relayResponseHead(response, reply, shown)) pipeline(reply, response, () => {});
    });
    sent.on("error", ({ message }) => fail(response, 502, `Pawl could not reach ${host}: ${message}`));
    response.on("close", () => response.writableFinished || sent.destroy());
    if (login) sent.end();
    else asked.pipe(sent);
  }

  close(): void {
    for (const { agent } of this.#registries.values()) agent.destroy();
  }

  async #certify(): Promise<string | null> {
    const secure = [...this.#registries.values()].filter(({ origin }) => origin.protocol === "https:");
    if (secure.length === 0) return null;
    const { newAuthority } = await import("./authority.ts");
    const { certificate, identityOf } = newAuthority();
    for (const registry of secure) registry.identity = identityOf(network.stripBrackets(registry.origin.hostname));
    return certificate;
  }
}

function fail(response: ServerResponse, status: number, error: string): void {
  if (response.headersSent) response.destroy();
  else response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify({ error }));
}

/** Connects to one registry, through the user's own proxy if they have one, and checks its certificate. */
function agentFor(origin: URL, { ca }: RegistryLogin): Agent {
  const isHttps = origin.protocol === "https:";
  const host = network.stripBrackets(origin.hostname);
  const port = Number(origin.port || (isHttps ? 443 : 80));
  const parent = network.resolveParentProxy(undefined);
  const via =
    parent && !network.shouldBypassParentProxy(parent, host) && network.selectParentProxyUrl(parent, { isHttps });
  const createConnection = (_: unknown, done: (error: Error | null, socket?: Duplex) => void): void => {
    (via ? network.connectViaParentProxy(via, host, port) : network.dialDirect(host, port, undefined)).then(
      (socket) => done(null, isHttps ? connect({ socket, host, ca, servername: isIP(host) ? "" : host }) : socket),
      done,
    );
  };
  return Object.assign(new Agent({ keepAlive: true }), { createConnection });
}
