import { oneLine } from "../base/text.ts";
import { documentsOf, sourceAt } from "../flow/digests.ts";
import { next } from "../flow/next.ts";
import { partsOf } from "../flow/plan.ts";
import { stateOf } from "../flow/state.ts";
import { recordViews } from "../method/record.ts";
import { publishBranch } from "../workspace/branch.ts";
import type { Rig } from "./rig.ts";

/** Everything here follows from the ledger alone, so doing it again after a crash gives the same branch. */
export async function finish(rig: Rig): Promise<void> {
  const { journal, setup } = rig;
  const { state } = journal;
  const own = Object.entries(documentsOf(state)).filter(([path]) => path.startsWith(`${state.started.plan.record}/`));
  const files = new Map<string, Uint8Array>([
    ...own.map(([path, digest]) => [path, journal.home.ledger.blob(digest)] as const),
    ...[...recordViews(state, journal.events())].map(([path, text]) => [path, Buffer.from(text)] as const),
  ]);
  const store = await rig.store();
  const result = await store.withFiles(sourceAt(state), files);
  const name = `pawl/${journal.id}`;
  const published = await publishBranch(store, { name, snapshot: setup.snapshot, result, message: commitMessage(rig) });
  const branch = published.made ? { ...published, name } : published;
  journal.recordIf((now) => (next(now)[0]?.do === "finish" ? { type: "run.completed", result, branch } : undefined));
}

function commitMessage({ journal }: Rig): string {
  const { task, plan } = journal.state.started;
  const code = partsOf(plan).filter(({ writesSource }) => writesSource);
  const summaries = code.map(({ id }) => oneLine(stateOf(journal.state, id).draft?.summary ?? "", 600));
  const subject = oneLine(task.trim().split("\n")[0] ?? "", 72);
  const message = [subject, ...summaries.filter(Boolean), `Pawl-Run: ${journal.id}`].join("\n\n");
  return `${message.replace(/[^\P{Cc}\n]/gu, "")}\n`;
}
