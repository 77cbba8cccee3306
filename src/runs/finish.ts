import { oneLine } from "../base/text.ts";
import { documentsOf, finalSource } from "../flow/digests.ts";
import { next } from "../flow/next.ts";
import { stateOf } from "../flow/state.ts";
import { recordViews } from "../method/record.ts";
import { matrixViews } from "../method/record-matrix.ts";
import { publishBranch } from "../workspace/branch.ts";
import { matrixOf } from "./judging/matrix.ts";
import type { Rig } from "./rig.ts";

const MOST_SUMMARIES = 20;

/** Everything here follows from the ledger alone, so doing it again after a crash gives the same branch. */
export async function finish(rig: Rig): Promise<void> {
  const { journal, setup } = rig;
  const { state } = journal;
  const own = Object.entries(documentsOf(state)).filter(([path]) => path.startsWith(`${state.plan.record}/`));
  const matrix = matrixViews(state.plan, await matrixOf(journal));
  const files = new Map<string, Uint8Array>([
    ...own.map(([path, digest]) => [path, journal.home.ledger.blob(digest)] as const),
    ...[...recordViews(state, journal.events(), (digest) => journal.text(digest)), ...matrix].map(
      ([path, text]) => [path, Buffer.from(text)] as const,
    ),
  ]);
  const store = await rig.store();
  const result = await store.withFiles(finalSource(state), files);
  const name = `pawl/${journal.id}`;
  const published = await publishBranch(store, { name, snapshot: setup.snapshot, result, message: commitMessage(rig) });
  const branch = published.made ? { ...published, name } : published;
  journal.recordIf((now) => (next(now)[0]?.do === "finish" ? { type: "run.completed", result, branch } : undefined));
}

function commitMessage({ journal }: Rig): string {
  const { task } = journal.state.started;
  const code = journal.state.route.parts.filter(({ writesSource }) => writesSource);
  const summaries = code.slice(0, MOST_SUMMARIES).flatMap(({ id, unit }) => {
    const summary = oneLine(stateOf(journal.state, id).draft?.summary ?? "", 600);
    return summary ? [`${unit ? `${unit.name}: ` : ""}${summary}`] : [];
  });
  const subject = oneLine(task.trim().split("\n")[0] ?? "", 72);
  const message = [subject, ...summaries, `Pawl-Run: ${journal.id}`].join("\n\n");
  return `${message.replace(/[^\P{Cc}\n]/gu, "")}\n`;
}
