import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

export const KEY = "real-key-0123456789";

export interface Received {
  url: string;
  headers: IncomingHttpHeaders;
  body: string;
}

export type Answer = (response: ServerResponse, received: Received) => unknown;

export const events = (...values: unknown[]): string =>
  values.map((value) => `data: ${JSON.stringify(value)}\n\n`).join("");

export const answer =
  (status: number, body: unknown, headers = {}): Answer =>
  (response) =>
    response
      .writeHead(status, headers)
      .end(typeof body === "string" || body instanceof Buffer ? body : JSON.stringify(body));

export const FINE = answer(200, events({ choices: [{ finish_reason: "stop" }], usage: { total_tokens: 7 } }));
export const refusal = (status: number, message: string, headers = {}): Answer =>
  answer(status, { error: { message } }, headers);

/** A provider on loopback that gives these answers in turn, and the last one ever after. */
export async function startProvider(
  ...answers: Answer[]
): Promise<{ url: string; received: Received[]; server: Server }> {
  const received: Received[] = [];
  const server = createServer(async (request, response) => {
    const one = { url: request.url ?? "", headers: request.headers, body: await text(request) };
    await (answers[received.push(one) - 1] ?? answers.at(-1))?.(response, one);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, received, server };
}

export function meterFor(limit = Number.POSITIVE_INFINITY) {
  const meter = {
    admitted: 0,
    counted: [] as (number | null)[],
    admit: () => meter.admitted < limit && ++meter.admitted > 0,
    count: (tokens: number | null) => void meter.counted.push(tokens),
    observe: () => {},
  };
  return meter;
}
