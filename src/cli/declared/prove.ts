import type { Declaration } from "./declaration.ts";

export const PROVE: Declaration[] = [
  { usage: "log [run]", help: "show a run's events", load: async () => (await import("../commands/reading.ts")).log },
  {
    usage: "verify [run]",
    help: "check every hash and signature in the ledger",
    load: async () => (await import("../commands/reading.ts")).verify,
  },
];
