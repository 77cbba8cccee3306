import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import packageJson from "../../package.json" with { type: "json" };
import { digestOf } from "../base/digest.ts";
import { type RunState, rerouted } from "../flow/state.ts";
import type { Position } from "../ledger/chain.ts";
import { writeWhole } from "../ledger/write-whole.ts";
import type { Home } from "./home.ts";

// A long run's state as of one event. It is only a shortcut: one that is missing, altered or from another release is
// passed over, and the events are folded from the start.

interface Kept {
  position: Position;
  state: RunState;
}

function fileOf(home: Home, run: string): string {
  return join(home.runDir(run), "state.json");
}

function messageOf(run: string, json: string | Uint8Array): unknown[] {
  return ["pawl-state", packageJson.version, run, digestOf(json)];
}

export function keepState(home: Home, run: string, { position, state }: Kept): void {
  const json = JSON.stringify({ position, state: { ...state, route: undefined } });
  mkdirSync(home.runDir(run), { recursive: true });
  writeWhole(fileOf(home, run), `${home.ledger.signer.sign(messageOf(run, json))}\n${json}`, 0o600);
}

export function keptState(home: Home, run: string): Kept | undefined {
  if (!existsSync(fileOf(home, run))) return undefined;
  const bytes = readFileSync(fileOf(home, run));
  const json = bytes.subarray(bytes.indexOf("\n") + 1);
  if (!home.ledger.signer.signed(messageOf(run, json), bytes.toString("latin1", 0, bytes.indexOf("\n"))))
    return undefined;
  const { position, state }: Kept = JSON.parse(json.toString());
  // After a power cut or a restored backup, the ledger may be behind it.
  return home.ledger.hashAt(run, position.length) === position.head ? { position, state: rerouted(state) } : undefined;
}
