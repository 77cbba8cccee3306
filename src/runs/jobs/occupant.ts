import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Job, seatOf } from "../../flow/state.ts";
import type { Journal } from "../journal.ts";

// Whose work a checkout holds. It is kept in Pawl's home, since an agent may delete anything in the checkout itself.

function fileFor({ home, id }: Journal, job: Job): string {
  return join(home.runDir(id), "occupants", seatOf(job));
}

export function noteOccupant(journal: Journal, job: Job, moved: "in" | "out"): void {
  mkdirSync(dirname(fileFor(journal, job)), { recursive: true });
  writeFileSync(fileFor(journal, job), moved === "in" ? `${job.id} ${job.round}` : "");
}

/** A round that mends failed checks starts from the delivered draft, and not from what the last one left lying about. */
export function holdsWorkOf(journal: Journal, job: Job): boolean {
  if (!existsSync(fileFor(journal, job))) return false;
  const [id, round] = readFileSync(fileFor(journal, job), "utf8").split(" ");
  return id === job.id && (job.again?.after !== "checks" || round === String(job.round));
}
