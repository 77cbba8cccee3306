import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { hostname } from "node:os";
import type { Ledger } from "./ledger.ts";

const HEARTBEAT_MS = 2000;
/** A process on another host cannot be looked up, so it counts as dead once its heartbeat is this old. */
const SILENT_FOR_MS = 30_000;

export interface Holder {
  token: string;
  pid: number;
  started: string;
  host: string;
  alive_at: number;
}

export interface Lease {
  /** When a dead owner, from whom this lease was reclaimed, was last known to be alive. */
  predecessorAliveAt?: number;
  /** False once another driver has taken the run, as after a long sleep on a shared home. */
  isHeld(): boolean;
  release(): void;
}

/** The living owner of a run, if it has one. */
export function holderOf(ledger: Ledger, run: string): Holder | undefined {
  const holder = recorded(ledger, run);
  return holder && isAlive(holder) ? holder : undefined;
}

/** Makes this process the run's one driver. Gives nothing while another lives. */
export function takeLease(ledger: Ledger, run: string): Lease | undefined {
  const token = randomUUID();
  const taken = ledger.transaction(() => {
    const holder = recorded(ledger, run);
    if (holder && isAlive(holder)) return undefined;
    ledger.database
      .prepare("INSERT OR REPLACE INTO leases VALUES (?, ?, ?, ?, ?, ?)")
      .run(run, token, process.pid, startOf(process.pid) ?? "", hostname(), Date.now());
    return { predecessorAliveAt: holder?.alive_at };
  });
  if (!taken) return undefined;
  const beat = (): void => {
    try {
      ledger.database.prepare("UPDATE leases SET alive_at = ? WHERE token = ?").run(Date.now(), token);
    } catch {
      // A timer has nobody to tell. Whatever stops this write also stops the next event, which reports it.
    }
  };
  const heartbeat = setInterval(beat, HEARTBEAT_MS).unref();
  return {
    ...taken,
    isHeld: () => recorded(ledger, run)?.token === token,
    release: () => {
      clearInterval(heartbeat);
      ledger.database.prepare("DELETE FROM leases WHERE token = ?").run(token);
    },
  };
}

function recorded(ledger: Ledger, run: string): Holder | undefined {
  return ledger.database.prepare("SELECT * FROM leases WHERE run = ?").get(run);
}

/** A process id is reused sooner or later, so the start time must match too. */
function isAlive({ pid, started, host, alive_at: aliveAt }: Holder): boolean {
  return host === hostname() ? startOf(pid) === started : Date.now() - aliveAt < SILENT_FOR_MS;
}

/** Undefined for a process that is gone, or dead and not yet reaped. */
function startOf(pid: number): string | undefined {
  try {
    if (process.platform !== "linux") {
      const line = execFileSync("/bin/ps", ["-o", "state=,lstart=", "-p", `${pid}`], { env: { TZ: "UTC" } }).toString();
      return line.trimStart().startsWith("Z") ? undefined : line.trim().replace(/^\S+\s+/, "");
    }
    const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
    const [state, ...fields] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    // The start time counts from boot, so it needs the boot's id beside it.
    const boot = readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim();
    return state === "Z" ? undefined : `${boot}:${fields[18]}`;
  } catch {
    return undefined;
  }
}
