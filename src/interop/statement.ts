import { z } from "zod";
import { digestOf } from "../base/digest.ts";
import { isSourcePath, type RawPath, rawPath, shownPath } from "../workspace/raw-path.ts";

export const STATEMENT_TYPE = "https://in-toto.io/Statement/v1";
export const PREDICATE_TYPE = "urn:pawl:evidence:v1";

const PATH = z.string().refine(isSourcePath);

const SUBJECT = z.object({
  name: PATH,
  digest: z.object({ sha256: z.string() }),
  annotations: z
    .object({
      /** Absent for a plain file. */
      kind: z.enum(["executable", "link"]).optional(),
      /** For text that holds CRLF: its digest with LF in their place. */
      sha256WithLf: z.string().optional(),
      /** For a name that is not UTF-8: its bytes, one character each. */
      rawName: PATH.optional(),
    })
    .optional(),
});

/** What `verify` reads of a statement. Other fields are passed over, as in-toto asks. */
export const STATEMENT = z.object({
  _type: z.literal(STATEMENT_TYPE),
  subject: z.array(SUBJECT).min(1),
  predicateType: z.literal(PREDICATE_TYPE),
  predicate: z.object({
    run: z.string(),
    record: PATH,
    caveats: z.array(z.string()),
    changes: z.array(z.object({ path: z.string() })),
    decisions: z.array(z.object({ title: z.string(), channel: z.string() })),
    nested: z.array(z.string()),
    /** Digests of the names of the files that the run was not shown. Their content leaves no trace. */
    withheld: z.array(z.string()),
  }),
});

export type Statement = z.infer<typeof STATEMENT>;
export type Subject = z.infer<typeof SUBJECT>;
export type FileKind = NonNullable<Subject["annotations"]>["kind"];

/** Both sides of a comparison are described here. A link's content is the name of its target. */
export function subjectOf(path: RawPath, kind: FileKind, content: Buffer): Subject {
  const name = shownPath(path);
  const converts = kind !== "link" && content.includes("\r\n") && !content.includes(0);
  const annotations = {
    kind,
    sha256WithLf: converts
      ? digestOf(Buffer.from(content.toString("latin1").replaceAll("\r\n", "\n"), "latin1"))
      : undefined,
    rawName: rawPath(name) === path ? undefined : path,
  };
  return {
    name,
    digest: { sha256: digestOf(content) },
    ...(Object.values(annotations).some(Boolean) && { annotations }),
  };
}
