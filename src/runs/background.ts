import { basename } from "node:path/posix";
import type { Background } from "../checks/documents.ts";
import { definesIds } from "../checks/scene.ts";
import type { Part } from "../flow/plan.ts";
import { withText } from "./documents.ts";
import type { Journal } from "./journal.ts";
import type { Setup } from "./setup.ts";

/** What a part's documents may cite, as the ledger has it. No agent has to list its sources. */
export function backgroundOf(journal: Journal, { rules }: Setup, part: Part): Background {
  const { route, parts, started } = journal.state;
  const earlier = route.parts.slice(
    0,
    route.parts.findIndex(({ id }) => id === part.id),
  );
  return {
    task: started.task,
    documents: withText(journal, earlier.flatMap(({ outputs }) => outputs).filter(definesIds)),
    answered: Object.values(parts).flatMap(({ notes, draft }) => [
      ...notes.flatMap(({ answers }) => answers?.id ?? []),
      ...(draft?.assumptions ?? []).map(({ id }) => id),
    ]),
    memory: Object.entries(rules)
      .map(([path, digest]) => `${basename(path, ".md")}\n${journal.text(digest)}`)
      .join("\n"),
  };
}
