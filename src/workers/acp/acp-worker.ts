import { UNKNOWN_USAGE } from "../../base/usage.ts";
import { type Broker, startBroker } from "../broker/broker.ts";
import { resolveBroker } from "../broker/resolve.ts";
import { readSecret } from "../broker/secret.ts";
import type { Seat, Worker } from "../worker.ts";
import { type AcpOptions, learnLogin, removeHomes, seatKey, siteFor } from "./launch.ts";
import { SeatKeeper } from "./seat-keeper.ts";
import { takeTurn } from "./take-turn.ts";
import { ABORTED } from "./turn-watch.ts";

/** Carries out jobs with an engine that speaks ACP. Throws if the engine is unknown, or cannot be brokered as asked. */
export function createAcpWorker(options: AcpOptions): Worker {
  const site = siteFor(options);
  const brokerage = options.engine.broker && resolveBroker(options.engine.broker, site.engine.apis);
  const keepers = new Map<string, SeatKeeper>();
  const closing = new AbortController();
  let broker: Promise<Broker> | undefined;

  function keeperOf(seat: Seat): SeatKeeper {
    const key = seatKey(seat);
    const keeper = keepers.get(key) ?? new SeatKeeper(site, seat);
    keepers.set(key, keeper);
    return keeper;
  }

  /** The key is read when the first engine starts, and again only if that failed. */
  function openBroker(): Promise<Broker> | undefined {
    if (!brokerage || broker) return broker;
    broker = readSecret(brokerage.key, closing.signal).then((key) => startBroker(brokerage, key, site.redactor));
    broker.catch(() => {
      broker = undefined;
    });
    return broker;
  }

  return {
    prepare(seat, model = options.engine.model): void {
      if (closing.signal.aborted) return;
      const keeper = keeperOf(seat);
      // The first turn starts the engine again, and reports the fault if it recurs.
      Promise.resolve(openBroker())
        .then((opened) => keeper.prepare(model, opened))
        .catch(() => {});
    },

    async work(turn): ReturnType<Worker["work"]> {
      const signal = AbortSignal.any([turn.signal, closing.signal]);
      if (signal.aborted) return { ended: "failed", usage: UNKNOWN_USAGE, ...ABORTED };
      return takeTurn(site, keeperOf(turn.seat), { ...turn, signal }, openBroker());
    },

    async learnSecrets(seat, model = options.engine.model): Promise<void> {
      if (!keepers.has(seatKey(seat))) await (openBroker() ?? learnLogin(site, seat, model));
    },

    async close(): Promise<void> {
      closing.abort();
      const closed = await Promise.allSettled([...keepers.values()].map((keeper) => keeper.close()));
      (await broker?.catch(() => undefined))?.close();
      await removeHomes(options.scratchDir);
      for (const result of closed) if (result.status === "rejected") throw result.reason;
    },
  };
}
