import { execFile } from "node:child_process";
import { statfsSync } from "node:fs";
import { promisify } from "node:util";
import type { Journal } from "./journal.ts";

const MEASURE_EVERY_MS = 60_000;
const MB = 1024 * 1024;

/**
 * Holds a run to its storage limit. Adding up a large checkout takes long, so that is done each minute, and in between
 * only when the disk's free space, which costs nothing to read, has fallen by enough to matter.
 */
export class StorageGauge {
  readonly #journal: Journal;
  readonly #folder: string;
  #last: { megabytes: number; free: number; at: number };
  #measuring?: Promise<boolean>;

  constructor(journal: Journal) {
    this.#journal = journal;
    this.#folder = journal.home.runDir(journal.id);
    this.#last = { megabytes: 0, free: this.#free(), at: Date.now() };
  }

  /** Whether the run is over its limit. If so, that is on record. */
  isOver(): Promise<boolean> {
    const { megabytes, free, at } = this.#last;
    const guess = megabytes + Math.max(0, free - this.#free());
    if (guess < this.#journal.state.limits.storageMb && Date.now() - at < MEASURE_EVERY_MS)
      return Promise.resolve(false);
    this.#measuring ??= this.#measure().finally(() => {
      this.#measuring = undefined;
    });
    return this.#measuring;
  }

  async #measure(): Promise<boolean> {
    const free = this.#free();
    // It complains of files that vanish as it counts, and still prints the total.
    const { stdout } = await promisify(execFile)("du", ["-sk", this.#folder]).catch((error) => error);
    const megabytes = Math.floor(Number.parseInt(stdout, 10) / 1024) || 0;
    this.#last = { megabytes, free, at: Date.now() };
    const isOver = megabytes >= this.#journal.state.limits.storageMb;
    if (isOver) this.#journal.record({ type: "storage.measured", megabytes });
    return isOver;
  }

  #free(): number {
    const { bavail, bsize } = statfsSync(this.#journal.home.directory);
    return (bavail * bsize) / MB;
  }
}
