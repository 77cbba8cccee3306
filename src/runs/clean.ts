import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { badInput } from "../base/pawl-error.ts";
import type { Decider } from "../flow/ruling.ts";
import { holderOf, takeLease } from "../ledger/lease.ts";
import { removeFolder } from "../sandbox/folders.ts";
import { childrenOf } from "../sandbox/paths.ts";
import { removeSpareCheckouts } from "../workspace/spares.ts";
import { hasEnded, type ListedRun } from "./find.ts";
import { takeHandEdits } from "./hand-edits.ts";
import type { Home } from "./home.ts";
import { Journal } from "./journal.ts";
import { removeOpenFolder } from "./open-folder.ts";
import { shelvesOf, storeOf } from "./store.ts";

const DRIVER_STOPS_WITHIN_MS = 10_000;

/** Removes what only a live run needs. Its record and its source stay, so `diff`, `apply` and `log` go on working. */
export async function tidyEnded(journal: Journal): Promise<void> {
  await (await storeOf(journal)).removeCheckouts();
  removeOpenFolder(journal);
  for (const name of ["engine", "proof"]) await removeFolder(join(journal.home.runDir(journal.id), name));
}

export async function cancelRun(journal: Journal, by: Decider): Promise<void> {
  if (journal.state.ending?.status === "completed") {
    throw badInput("run-ended", `Run ${journal.id} is already completed.`, "There is nothing to cancel.");
  }
  // The copies are about to be removed, and what a person wrote in them belongs on record.
  takeHandEdits(journal, { lastChance: true });
  journal.record({ type: "run.cancelled", by });
  const giveUpAt = Date.now() + DRIVER_STOPS_WITHIN_MS;
  while (holderOf(journal.home.ledger, journal.id) && Date.now() < giveUpAt) await sleep(50);
  await tidyIfFree(journal);
}

/** Open runs are left alone, and so is what they share with the rest of their project. */
export async function cleanRuns(home: Home, runs: ListedRun[]): Promise<{ cleaned: string[]; open: string[] }> {
  const [ended, open] = [runs.filter(hasEnded), runs.filter((run) => !hasEnded(run))];
  for (const { run: id, workspace } of ended) {
    await tidyIfFree(new Journal(home, { id, workspace }));
    await removeFolder(join(home.runDir(id), "transcripts"));
  }
  for (const workspace of new Set(ended.map((run) => run.workspace))) {
    for (const shelf of childrenOf(shelvesOf(home, workspace))) await removeSpareCheckouts(shelf);
    if (!open.some((run) => run.workspace === workspace)) await removeFolder(home.cacheDir(workspace));
  }
  return { cleaned: ended.map(({ run }) => run), open: open.map(({ run }) => run) };
}

async function tidyIfFree(journal: Journal): Promise<void> {
  const lease = takeLease(journal.home.ledger, journal.id);
  if (lease) await tidyEnded(journal).finally(lease.release);
}
