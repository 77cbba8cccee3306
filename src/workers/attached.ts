import type { Worker } from "./worker.ts";

/** The user's own agent finds the brief in the checkout with `pawl next`, and ends its turn with `pawl submit`. */
export const attachedWorker: Worker = {
  prepare: () => undefined,
  work: async () => ({ ended: "handed-over" }),
  close: async () => undefined,
};
