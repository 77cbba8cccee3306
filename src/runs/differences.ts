import { createTwoFilesPatch } from "diff";
import type { Digest } from "../base/digest.ts";
import type { Journal } from "./journal.ts";

/** Past this, a diff is no shorter than the document and takes quadratic time to find. */
const MOST_EDITED_LINES = 2000;

/** A unified diff of the documents in `after` that differ from their versions in `before`. */
export function documentsDiff(journal: Journal, before: Record<string, Digest>, after: Record<string, Digest>): string {
  const options = { context: 2, stripTrailingCr: true, maxEditLength: MOST_EDITED_LINES };
  return Object.entries(after)
    .flatMap(([path, digest]) => {
      const old = before[path];
      if (!old || old === digest) return [];
      const patch = createTwoFilesPatch(
        path,
        path,
        journal.text(old),
        journal.text(digest),
        undefined,
        undefined,
        options,
      );
      return patch?.slice(patch.indexOf("--- ")) ?? `--- ${path}\n+++ ${path}\nIt was rewritten.\n`;
    })
    .join("");
}
