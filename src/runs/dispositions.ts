import { join } from "node:path";
import { KEY_FILE, LEDGER_FILE } from "../ledger/ledger.ts";
import type { Places } from "../sandbox/sandbox.ts";
import type { Home } from "./home.ts";

/** `visible` is for what holds no secret and decides nothing. No confined process can write any entry. */
type Disposition = "hidden" | "read-only" | "visible";

/** What a confined process sees of each entry of Pawl's home. A name may end in `*`. */
const DISPOSITIONS: Record<string, Disposition> = {
  [`${LEDGER_FILE}*`]: "hidden",
  [KEY_FILE]: "hidden",
  runs: "hidden",
  projects: "hidden",
  // A hook that found no policy would take that for leave to do anything.
  "policy.yaml": "read-only",
  adapters: "read-only",
};

export function dispositionOf(name: string): Disposition | undefined {
  const matches = (entry: string): boolean =>
    entry.endsWith("*") ? name.startsWith(entry.slice(0, -1)) : name === entry;
  return Object.entries(DISPOSITIONS).find(([entry]) => matches(entry))?.[1];
}

/** The home is hidden whole, so an entry that is missing from the table is hidden too. */
export function sandboxPlaces(home: Home, workspace: string): Places {
  const open = Object.keys(DISPOSITIONS).filter((name) => dispositionOf(name) !== "hidden");
  return { hidden: [home.directory, workspace], readable: open.map((name) => join(home.directory, name)) };
}
