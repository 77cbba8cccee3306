import { setTimeout as sleep } from "node:timers/promises";
import { type ProcessRow, processTable, unlessGone } from "./process-table.ts";

/** A process that waits on a disk, or for a halted child to start, takes a signal late, but runs no code before it. */
const HALT_PATIENCE_MS = 250;
const KILL_PATIENCE_MS = 2000;

/** A process, its group, whatever inherited its mark, and all that descends from those. */
export class ProcessTree {
  readonly #leader: number;
  readonly #mark: string;

  constructor(leader: number, mark: string) {
    this.#leader = leader;
    this.#mark = mark;
  }

  /** Goes round again because a process can start another before the signal reaches it. */
  async pause(): Promise<void> {
    const deadline = performance.now() + HALT_PATIENCE_MS;
    let signalled = new Set<number>();
    for (let round = 0; performance.now() < deadline; round++) {
      const members = this.#members();
      if (members.every((row) => signalled.has(row.pid) && row.isHalted())) return;
      send(members, "SIGSTOP");
      signalled = new Set(members.map((row) => row.pid));
      if (round > 0) await sleep(1);
    }
  }

  resume(): void {
    send(this.#members(), "SIGCONT");
  }

  async kill(): Promise<void> {
    // Halted first, so that no parent's death hides a child that was started a moment ago.
    await this.pause();
    const deadline = performance.now() + KILL_PATIENCE_MS;
    for (let left = this.#members(); left.length > 0 && performance.now() < deadline; ) {
      send(left, "SIGKILL");
      await sleep(1);
      left = this.#members(left.map((row) => row.pid));
    }
  }

  #members(known: number[] = []): ProcessRow[] {
    const table = processTable();
    const members = new Set(
      table.filter((row) => row.group === this.#leader || known.includes(row.pid) || row.carries(this.#mark)),
    );
    for (const member of members) {
      for (const row of table) if (row.parent === member.pid) members.add(row);
    }
    return [...members];
  }
}

function send(rows: ProcessRow[], signal: NodeJS.Signals): void {
  for (const { pid } of rows) unlessGone(() => process.kill(pid, signal), false);
}
