import { execFileSync } from "node:child_process";
import { closeSync, openSync, readdirSync, readFileSync, readSync } from "node:fs";

export interface ProcessRow {
  pid: number;
  parent: number;
  group: number;
  /** Whether its environment holds this text. */
  carries(text: string): boolean;
  /** Whether none of its threads can run. */
  isHalted(): boolean;
}

const buffer = Buffer.alloc(1024);
let ownStart: number | undefined;

/** Too short a time for the system to run through its process ids and give one of these to a new process. */
const ELDERS_HOLD_MS = 500;
/** Processes older than Pawl, which are most of any machine's and none of Pawl's own. */
let elders = { names: new Set<string>(), seenAt: 0 };

/** The living processes that Pawl could have started. */
export function processTable(): ProcessRow[] {
  return process.platform === "linux" ? fromProc() : fromPs();
}

function fromProc(): ProcessRow[] {
  ownStart ??= statOf("/proc/self")?.start ?? 0;
  const rows: ProcessRow[] = [];
  const known = performance.now() - elders.seenAt < ELDERS_HOLD_MS ? elders.names : new Set();
  elders = { names: new Set(), seenAt: performance.now() };
  for (const name of readdirSync("/proc")) {
    const directory = `/proc/${name}`;
    const stat = /^\d/.test(name) && !known.has(name) ? statOf(directory) : null;
    if (known.has(name) || (stat !== null && stat.start < ownStart)) elders.names.add(name);
    if (stat === null || stat.start < ownStart || (stat.state === "Z" && stat.threads <= 1)) continue;
    rows.push({
      pid: Number(name),
      parent: stat.parent,
      group: stat.group,
      carries: (text) => unlessGone(() => readFileSync(`${directory}/environ`).includes(text), false),
      isHalted: () =>
        unlessGone(() => readdirSync(`${directory}/task`), []).every((thread) =>
          "TtZX".includes(statOf(`${directory}/task/${thread}`)?.state ?? "X"),
        ),
    });
  }
  return rows;
}

function statOf(
  directory: string,
): { state: string; parent: number; group: number; threads: number; start: number } | null {
  return unlessGone(() => {
    // `readFileSync` takes several times as long, and this runs for every process at every pause.
    const file = openSync(`${directory}/stat`, "r");
    try {
      const text = buffer.toString("latin1", 0, readSync(file, buffer));
      const fields = text.slice(text.lastIndexOf(")") + 2).split(" ", 20);
      const at = (index: number): number => Number(fields[index]);
      return { state: fields[0] ?? "X", parent: at(1), group: at(2), threads: at(17), start: at(19) };
    } finally {
      closeSync(file);
    }
  }, null);
}

function fromPs(): ProcessRow[] {
  const listing = execFileSync("/bin/ps", ["-axEww", "-o", "pid=,ppid=,pgid=,state=,command="], {
    encoding: "utf8",
    maxBuffer: 256 * 1024 * 1024,
  });
  return [...listing.matchAll(/^ *(\d+) +(\d+) +(\d+) +([A-Y])(.*)$/gm)].map(([, pid, parent, group, state, rest]) => ({
    pid: Number(pid),
    parent: Number(parent),
    group: Number(group),
    carries: (text) => rest?.includes(text) ?? false,
    isHalted: () => state === "T",
  }));
}

/** A process can end, or belong to someone else, between being listed and being touched. */
export function unlessGone<T>(action: () => T, otherwise: T): T {
  try {
    return action();
  } catch (error) {
    if (["ENOENT", "ESRCH", "EACCES", "EPERM"].includes((error as NodeJS.ErrnoException).code ?? "")) return otherwise;
    throw error;
  }
}
