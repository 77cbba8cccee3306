import * as http from "node:http";
import * as https from "node:https";
import { pipeline, type Readable, type Transform } from "node:stream";
import { createBrotliDecompress, createUnzip } from "node:zlib";
import {
  resolveParentProxy,
  selectParentProxyUrl,
  shouldBypassParentProxy,
  stripHopByHop,
} from "@anthropic-ai/sandbox-runtime/dist/sandbox/parent-proxy.js";
import { HttpsProxyAgent } from "https-proxy-agent";
import { createRedactor, type Redactor } from "../../base/redact.ts";
import { describeSecretReference } from "../../base/secret-reference.ts";
import { APIS, type Api } from "./apis.ts";
import type { ProviderRequest } from "./request.ts";
import type { ResolvedBroker } from "./resolve.ts";

/** Besides the framing and the token, whatever would pick another account, method or path. */
const NOT_SENT =
  /^(host|expect|range|cookie|authorization|content-(length|encoding)|(x-(goog-)?)?api-key|openai-(organization|project)|x-goog-user-project|forwarded|x-(forwarded-.*|(http-)?method.*|(original|rewrite)-url))$/;
const NOT_RETURNED = /^(content-(length|encoding)|set-cookie|location|alt-svc)$/;
/** Providers drop an unused connection after a minute or so, and a request that crosses with that is lost. */
const SPARE_CONNECTION_MS = 30_000;
const DECODERS = new Map<string, () => Transform>([
  ["gzip", createUnzip],
  ["deflate", createUnzip],
  ["br", createBrotliDecompress],
]);

/** What the provider said, decompressed and with the key taken out. */
export interface Reply {
  status: number;
  headers: Record<string, string>;
  body: AsyncIterable<string>;
}

/** The one provider, and the only holder of its key. */
export class Upstream {
  readonly host: string;
  /** What to do when the provider refuses the key. */
  readonly keyCure: string;
  readonly #url: string;
  readonly #api: Api;
  readonly #key: string;
  /** Shapes are left alone: a model may well write an example of a key into the source. */
  readonly #scrubber: Redactor;
  readonly #agent: http.Agent;

  constructor({ api, url, key: reference }: ResolvedBroker, key: string) {
    this.host = new URL(url).host;
    this.keyCure = `Put a key that ${this.host} accepts at ${describeSecretReference(reference)}.`;
    this.#url = url;
    this.#api = APIS[api];
    this.#key = key;
    this.#scrubber = createRedactor([key], { shapes: false });
    this.#agent = agentFor(new URL(url));
  }

  holdsKey(text: string): boolean {
    return text.trim() === this.#key || this.#scrubber.redact(text) !== text;
  }

  /** Node's client follows no redirect. */
  async send({ method, path, headers, body }: ProviderRequest, signal: AbortSignal): Promise<Reply> {
    const url = this.#url + path.slice(this.#api.pathInUrl.length);
    const sent = {
      ...Object.fromEntries(endToEnd(headers, NOT_SENT)),
      ...this.#api.keyHeader(this.#key),
      // A compressor holds small events back.
      "accept-encoding": "identity",
    };
    const response = await new Promise<http.IncomingMessage>((resolve, reject) => {
      const { request } = url.startsWith("https:") ? https : http;
      request(url, { method, headers: sent, agent: this.#agent, signal }, resolve).on("error", reject).end(body);
    });
    const key = this.#key.toLowerCase();
    const returned = endToEnd(response.headers, NOT_RETURNED).filter(
      ([name, value]) => !this.holdsKey(value) && !this.holdsKey(name.replace(key, this.#key)),
    );
    const scrubbed = this.#scrubbed(decoded(response));
    return { status: response.statusCode ?? 0, headers: Object.fromEntries(returned), body: scrubbed };
  }

  close(): void {
    this.#agent.destroy();
  }

  async *#scrubbed(body: Readable): AsyncGenerator<string> {
    const scrubbing = this.#scrubber.stream();
    for await (const chunk of body.setEncoding("utf8")) yield scrubbing.push(chunk);
    yield scrubbing.end();
  }
}

/** The same reading of the user's proxy variables as the sandbox has. Plain http is only ever loopback. */
function agentFor({ protocol, hostname }: URL): http.Agent {
  const options = { keepAlive: true, timeout: SPARE_CONNECTION_MS };
  if (protocol === "http:") return new http.Agent(options);
  const settings = resolveParentProxy();
  const proxy =
    settings && !shouldBypassParentProxy(settings, hostname) && selectParentProxyUrl(settings, { isHttps: true });
  return proxy ? new HttpsProxyAgent(proxy, options) : new https.Agent(options);
}

function endToEnd(headers: http.IncomingHttpHeaders, dropped: RegExp): [string, string][] {
  return Object.entries(stripHopByHop(headers)).flatMap(([name, value]): [string, string][] =>
    dropped.test(name) ? [] : [[name, String(value)]],
  );
}

/** What cannot be read cannot be searched for the key, and so is not passed on. */
function decoded(response: http.IncomingMessage): Readable {
  const encoding = response.headers["content-encoding"]?.toLowerCase() ?? "identity";
  if (encoding === "identity") return response;
  const decoder = DECODERS.get(encoding);
  // A fault on either side shows where the decoder is read.
  if (decoder) return pipeline(response, decoder(), () => {});
  response.destroy();
  throw new Error("its answer is compressed in a way that Pawl cannot read");
}
