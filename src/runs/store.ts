import { join } from "node:path";
import { SourceStore } from "../workspace/store.ts";
import type { Home } from "./home.ts";
import type { Journal } from "./journal.ts";
import { setupOf } from "./setup.ts";

export function shelvesOf(home: Home, workspace: string): string {
  return join(home.projectDir(workspace), "source");
}

/** A job can read its shelf's objects, so runs that withhold different files never share one. */
export function openStore(run: { home: Home; id: string; workspace: string }, shelf: string): Promise<SourceStore> {
  const { home, id, workspace } = run;
  return SourceStore.open({ workspace, projectDir: join(shelvesOf(home, workspace), shelf), runDir: home.runDir(id) });
}

export function storeOf(journal: Journal): Promise<SourceStore> {
  return openStore(journal, setupOf(journal).shelf);
}
