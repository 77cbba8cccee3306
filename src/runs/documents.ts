import { textOf } from "../base/text.ts";
import { declaredCommands } from "../checks/declared-commands.ts";
import { unitsIn } from "../checks/documents.ts";
import { entriesOf } from "../checks/facts.ts";
import { documentsOf } from "../flow/digests.ts";
import type { Facts } from "../flow/events.ts";
import type { Artifact, Part } from "../flow/plan.ts";
import { stampContract } from "../method/posture.ts";
import type { Journal } from "./journal.ts";
import type { Setup } from "./setup.ts";

// What Pawl reads out of a run's documents, and what it writes into them.

/** Those of these documents that exist, as they now stand or as `fresh` has them. */
export function withText(
  journal: Journal,
  artifacts: Artifact[],
  fresh = new Map<string, Uint8Array>(),
): (Artifact & { text: string })[] {
  const documents = documentsOf(journal.state, artifacts);
  return artifacts.flatMap((artifact) => {
    const [content, digest] = [fresh.get(artifact.path), documents[artifact.path]];
    const text = content ? textOf(content) : digest && journal.text(digest);
    return text === undefined ? [] : [{ ...artifact, text }];
  });
}

/** The commands that these documents say will prove the code. */
export function commandsIn(journal: Journal, artifacts: Artifact[]): string[] {
  return [
    ...new Set(
      withText(
        journal,
        artifacts.filter(({ commands }) => commands),
      ).flatMap(({ text }) => declaredCommands(text)),
    ),
  ];
}

export function factsOf(journal: Journal, part: Part, fresh: Map<string, Uint8Array>): Facts {
  const outputs = withText(
    journal,
    part.outputs.filter(({ ids, lists }) => ids === "defines" || lists),
    fresh,
  );
  const defining = outputs.filter(({ ids }) => ids === "defines");
  const inputs = outputs.some(({ lists }) => lists) ? withText(journal, part.inputs) : [];
  return {
    entries: Object.fromEntries(defining.map(({ path, text }) => [path, entriesOf(text)])),
    units: unitsIn(outputs, inputs)?.units,
  };
}

/** Whatever anyone has made of the testing contract, the stored document holds Pawl's. */
export function stamped(journal: Journal, { posture, method }: Setup, artifact: Artifact, content: Buffer): Buffer {
  if (!artifact.stamped) return content;
  return Buffer.from(stampContract(content.toString(), posture, method.strategies[journal.state.plan.testStrategy]));
}
