import { SourceStore } from "../workspace/store.ts";
import type { Home } from "./home.ts";

export function storeOf({ home, id, workspace }: { home: Home; id: string; workspace: string }): Promise<SourceStore> {
  return SourceStore.open({ workspace, projectDir: home.projectDir(workspace), runDir: home.runDir(id) });
}
