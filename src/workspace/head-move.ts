import { findRepository, type Head, readHead } from "./repository.ts";
import type { Snapshot } from "./snapshot.ts";

/** One sentence if HEAD is no longer where the snapshot found it. */
export async function describeHeadMove(workspace: string, { head: start }: Snapshot): Promise<string | null> {
  if (start === null) return null;
  const repository = await findRepository(workspace);
  const move = describeMove(start, repository && (await readHead(repository)));
  return move && `${move} since the run started; its changes are still based on ${short(start)}.`;
}

function describeMove(start: Head, now: Head | null): string | null {
  if (now === null) return "The workspace has lost its HEAD commit";
  if (now.branch === start.branch) {
    return now.commit === start.commit ? null : `${now.branch ?? "HEAD"} has moved to ${short(now)}`;
  }
  if (now.branch === null) return `HEAD has been detached from ${start.branch} at ${short(now)}`;
  return `HEAD has switched from ${start.branch ?? "a detached commit"} to ${now.branch}`;
}

function short({ commit }: Head): string {
  return commit.slice(0, 8);
}
