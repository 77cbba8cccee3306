import { cpSync, existsSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../base/pawl-error.ts";
import { UNKNOWN_USAGE } from "../base/usage.ts";
import { JOB_FILE, type JobFile } from "./job-file.ts";
import type { Turn, TurnOutcome, Worker } from "./worker.ts";

/**
 * Plays a recording: a folder `[<unit>/]<part>/<kind>-<version>` for each turn, with its `report.json`, its documents and its
 * `source/`. A turn is found by what the job asks for, not by a count, so a resumed run replays the same.
 */
export function createReplayWorker(recording: string, pauseMs: number): Worker {
  const work = async ({ seat, signal, onActivity }: Turn): Promise<TurnOutcome> => {
    try {
      onActivity("replaying a recording");
      await sleep(pauseMs, undefined, { signal });
      play(recording, seat.directory);
      return { ended: "finished", usage: UNKNOWN_USAGE, lastWords: "" };
    } catch (error) {
      const cause = signal.aborted ? "aborted" : "engine-error";
      return { ended: "failed", usage: UNKNOWN_USAGE, cause, message: messageOf(error) };
    }
  };
  return { prepare: () => undefined, work, close: async () => undefined };
}

/** Past the end of the recording the last report is given again, and no file changes. */
function play(recording: string, checkout: string): void {
  const job: JobFile = JSON.parse(readFileSync(join(checkout, JOB_FILE), "utf8"));
  const takes = Array.from({ length: job.version }, (_, index) =>
    join(recording, job.unit ?? "", job.part, `${job.kind}-${index + 1}`),
  );
  const take = takes.findLast((folder) => existsSync(folder));
  if (!take) throw new Error(`The recording has no ${job.kind} job for ${job.part}.`);
  const copies = [["source", "."], ...job.outputs.map((path) => [basename(path), path])];
  for (const [from = "", to = ""] of [...(take === takes.at(-1) ? copies : []), ["report.json", job.report]]) {
    if (existsSync(join(take, from))) cpSync(join(take, from), join(checkout, to), { recursive: true });
  }
}
