import { PawlError } from "../base/pawl-error.ts";
import { holderOf } from "../ledger/lease.ts";
import type { Journal } from "./journal.ts";

export function busy({ home, id }: Journal): PawlError {
  const message = `Run ${id} is being driven by process ${holderOf(home.ledger, id)?.pid ?? "unknown"}.`;
  return new PawlError(
    "run-busy",
    message,
    `Watch it with \`pawl status ${id}\`, or end it with \`pawl cancel ${id}\`.`,
  );
}
