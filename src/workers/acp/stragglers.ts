import { readFileSync } from "node:fs";
import { processTable, unlessGone } from "../../sandbox/process-table.ts";

/** The processes that inherited an engine's private HOME. The sandbox's own relays, one to a connection, are left out. */
export function processesIn(home: string): number[] {
  return processTable()
    .filter((row) => row.carries(`HOME=${home}`))
    .map(({ pid }) => pid)
    .filter((pid) => !unlessGone(() => readFileSync(`/proc/${pid}/comm`, "utf8").startsWith("socat"), false));
}
