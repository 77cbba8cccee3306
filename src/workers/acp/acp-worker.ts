import { UNKNOWN_USAGE } from "../../base/usage.ts";
import { engineFor } from "../engines/engines.ts";
import type { Seat, Worker } from "../worker.ts";
import { type AcpOptions, removeHomes, seatKey } from "./launch.ts";
import { SeatKeeper } from "./seat-keeper.ts";
import { ABORTED } from "./turn-watch.ts";

/** Carries out jobs with an engine that speaks ACP. Throws if the engine's name is unknown. */
export function createAcpWorker(options: AcpOptions): Worker {
  const engine = engineFor(options.engine);
  const keepers = new Map<string, SeatKeeper>();
  const closing = new AbortController();

  function keeperOf(seat: Seat): SeatKeeper {
    const key = seatKey(seat);
    const keeper = keepers.get(key) ?? new SeatKeeper(engine, seat, options);
    keepers.set(key, keeper);
    return keeper;
  }

  return {
    prepare(seat): void {
      if (closing.signal.aborted) return;
      // The first turn starts the engine again, and reports the fault if it recurs.
      keeperOf(seat)
        .prepare()
        .catch(() => {});
    },

    async work(turn): ReturnType<Worker["work"]> {
      const signal = AbortSignal.any([turn.signal, closing.signal]);
      if (signal.aborted) return { ended: "failed", usage: UNKNOWN_USAGE, ...ABORTED };
      return keeperOf(turn.seat).work({ ...turn, signal });
    },

    async close(): Promise<void> {
      closing.abort();
      const closed = await Promise.allSettled([...keepers.values()].map((keeper) => keeper.close()));
      await removeHomes(options.scratchDir);
      for (const result of closed) if (result.status === "rejected") throw result.reason;
    },
  };
}
