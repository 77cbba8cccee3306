import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from "node:http";
import { z } from "zod";
import type { Api } from "./apis.ts";
import { jsonIn } from "./reply-reader.ts";

const MAX_REQUEST_MB = 32;
const QUERY_KEPT = ["alt", "beta", "limit", "pageSize", "pageToken", "client_version"];

const bodySchema = z.looseObject({ stream_options: z.looseObject({}).nullish() });

/** An engine's request, found fit to forward. */
export interface ProviderRequest {
  method: string;
  /** With its query. */
  path: string;
  headers: IncomingHttpHeaders;
  body: Buffer | undefined;
  infers: boolean;
  hasTools: boolean;
}

/** An answer that the broker gives itself. */
export class Refusal extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }

  /** In a form that the clients of all the APIs can read. */
  send(response: ServerResponse): void {
    const error = { type: "pawl_broker", code: this.status, message: this.message };
    const headers = { "content-type": "application/json", "x-should-retry": String(this.status >= 500) };
    response.writeHead(this.status, headers).end(JSON.stringify({ type: "error", error }));
  }
}

export function tokensOf({ headers, url = "" }: IncomingMessage): string[] {
  const bearer = headers.authorization?.replace(/^Bearer /i, "");
  const inQuery = new URLSearchParams(url.split("?")[1]).get("key");
  return [bearer, headers["x-api-key"], headers["x-goog-api-key"], inQuery].filter((it) => typeof it === "string");
}

/** The path is matched as it was sent, so no spelling of it can lead elsewhere. */
export async function readRequest(incoming: IncomingMessage, api: Api): Promise<ProviderRequest> {
  const { method = "", url = "", headers } = incoming;
  const [pathname, search] = url.split("?");
  const route = api.routes.find(({ line }) => line.test(`${method} ${pathname}`));
  if (!route) throw new Refusal(404, "Pawl's broker forwards only requests for a model's answer.");
  const query = new URLSearchParams([...new URLSearchParams(search)].filter(([name]) => QUERY_KEPT.includes(name)));
  const request = { method, path: `${pathname}${query.size ? `?${query}` : ""}`, headers, infers: route.infers };
  if (method === "GET") return { ...request, body: undefined, hasTools: false };

  let body = await readBody(incoming);
  const json = bodySchema.safeParse(jsonIn(body.toString())).data;
  if (!json) throw new Refusal(400, "Pawl's broker forwards only a JSON object, uncompressed.");
  if (route.asksForUsage && json.stream && json.stream_options?.include_usage !== true) {
    body = Buffer.from(JSON.stringify({ ...json, stream_options: { ...json.stream_options, include_usage: true } }));
  }
  return { ...request, body, hasTools: Array.isArray(json.tools) && json.tools.length > 0 };
}

/** Reads on past the limit, keeping nothing, since a client that is still writing would not see the refusal. */
async function readBody(incoming: IncomingMessage): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let room = MAX_REQUEST_MB << 20;
  for await (const chunk of incoming as AsyncIterable<Buffer>) {
    room -= chunk.length;
    if (room >= 0) chunks.push(chunk);
  }
  if (room < 0) throw new Refusal(413, `Pawl's broker forwards requests of at most ${MAX_REQUEST_MB} MB.`);
  return Buffer.concat(chunks);
}
