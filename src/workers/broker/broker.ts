import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { digestOf } from "../../base/digest.ts";
import { messageOf } from "../../base/pawl-error.ts";
import type { Redactor } from "../../base/redact.ts";
import type { BrokerLink } from "../engines/engine.ts";
import { APIS } from "./apis.ts";
import { relay } from "./relay.ts";
import { Refusal, readRequest, tokensOf } from "./request.ts";
import type { ResolvedBroker } from "./resolve.ts";
import { NO_TURN, type Tab } from "./tab.ts";
import { Upstream } from "./upstream.ts";

/** One engine process's right to use the broker. */
export interface Pass {
  link: BrokerLink;
  /** The turn to which its requests are put down. It is good only while that tab is open. */
  tab?: Tab;
  revoke(): void;
}

export interface Broker {
  /** `127.0.0.1:PORT` */
  address: string;
  issue(): Pass;
  holdsKey(text: string): boolean;
  close(): void;
}

/** Listens on loopback, and forwards to the one provider with the key in place of a pass's token. */
export async function startBroker(choice: ResolvedBroker, key: string, redactor: Redactor): Promise<Broker> {
  redactor.add(key);
  const upstream = new Upstream(choice, key);
  /** By digest, so that the time a look-up takes says nothing about a token. */
  const passes = new Map<string, Pass>();

  async function serve(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const [pass] = tokensOf(incoming).flatMap((token) => passes.get(digestOf(token)) ?? []);
    if (!pass) throw new Refusal(401, "Pawl's broker does not know this token.");
    const { tab } = pass;
    if (!tab) throw NO_TURN;
    const cutOff = new AbortController();
    const { signal } = cutOff;
    response.once("close", () => response.writableFinished || cutOff.abort());
    const request = await readRequest(incoming, APIS[choice.api]);
    await tab.serve(request, cutOff, async (entry) => {
      tab.owner.onSign();
      await relay({ request, response, upstream, redactor, tab, entry, signal }).catch((error) => {
        // Such as a meter that cannot write, after which nothing may go uncounted.
        const unforeseen = !(error instanceof Refusal || signal.aborted);
        if (unforeseen) tab.halt({ cause: "engine-error", message: `The broker failed: ${messageOf(error)}` });
        throw error;
      });
    });
  }

  // An idle connection is the engine's to close: it may be paused just as it reuses one.
  const server = createServer({ keepAliveTimeout: 0 }, (incoming, response) => {
    serve(incoming, response).catch((error) => {
      if (error instanceof Refusal && !response.headersSent) error.send(response);
      else response.destroy();
    });
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const address = `127.0.0.1:${(server.address() as AddressInfo).port}`;

  return {
    address,
    issue(): Pass {
      const token = `pawl-${randomBytes(32).toString("hex")}`;
      const link = { api: choice.api, url: `http://${address}`, token };
      const pass = { link, revoke: () => void passes.delete(digestOf(token)) };
      redactor.add(token);
      passes.set(digestOf(token), pass);
      return pass;
    },
    holdsKey: (text) => upstream.holdsKey(text),
    close(): void {
      server.close().closeAllConnections();
      upstream.close();
    },
  };
}
