import type { DocumentCheck, SourceTag } from "./scene.ts";

const ONE = String.raw`(?:Q-?\d{1,4}|memory: ?[^\s\],;]{1,80})`;
/** A link is no tag. */
const TAGS = new RegExp(String.raw`[[【](${ONE}(?:[,;、] ?${ONE})*)\\?[\]】](?!\()`, "gi");
const CODE_SPAN = /`[^`]*`/g;

const FAULTS: Record<SourceTag["kind"], (id: string) => { problem: string; fix: string }> = {
  question: (id) => ({
    problem: `[${id}] cites a question that was never answered.`,
    fix: "Cite a real answer, or drop the tag and state the claim as an assumption.",
  }),
  memory: (id) => ({
    problem: `[memory:${id}] cites a rule that memory does not hold.`,
    fix: "Cite a real rule, or drop the tag and state the claim as an assumption.",
  }),
};

export function tagsIn(text: string): SourceTag[] {
  if (!/[[［【]/.test(text)) return [];
  // A tag that is a code span by itself is still a tag.
  const visible = text.normalize("NFKC").replace(CODE_SPAN, (span) => (/^`\[[^\]]*\]`$/.test(span) ? span : " "));
  return [...visible.matchAll(TAGS)].flatMap(([, list = ""]) =>
    list.split(/[,;、] ?/).map((tag): SourceTag => {
      if (/^q/i.test(tag)) return { kind: "question", id: `Q${Number(tag.replace(/\D/g, ""))}` };
      return { kind: "memory", id: tag.replace(/^memory: ?|\\$/gi, "") };
    }),
  );
}

/** No claim needs a tag, but a tag that is there must name something real. */
export const claimSources: DocumentCheck = ({ outputs, task, hasSource }) => {
  const given = new Set(tagsIn(task).map(({ id }) => id));
  return outputs.flatMap((document) =>
    document.outline.prose.flatMap(({ text, line }) =>
      tagsIn(text)
        .filter((tag) => !given.has(tag.id) && !hasSource(tag, document))
        .map(({ kind, id }) => ({ file: document.path, line, ...FAULTS[kind](id) })),
    ),
  );
};

/** The names by which a memory tag can cite this text, in lower case. */
export function wordsOf(memory: string): Set<string> {
  return new Set(memory.toLowerCase().split(/[^\p{L}\p{N}_-]+/u));
}
