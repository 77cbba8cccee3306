import { digestOf } from "../base/digest.ts";
import type { Journal } from "../runs/journal.ts";
import { setupOf } from "../runs/setup.ts";
import { storeOf } from "../runs/store.ts";
import { MODE } from "../workspace/merge.ts";
import { readBlobs } from "../workspace/objects.ts";
import { accountOf, resultOf } from "./account.ts";
import { sealed } from "./envelope.ts";
import { type FileKind, PREDICATE_TYPE, STATEMENT_TYPE, type Statement, type Subject, subjectOf } from "./statement.ts";

const FILES_AT_ONCE = 500;
const KINDS: Record<string, FileKind> = { "100755": "executable", [MODE.link]: "link" };

/** A completed run's signed statement: every file of its result, and its account. */
export async function evidenceOf(journal: Journal): Promise<{ envelope: string; files: number }> {
  const account = await accountOf(journal);
  const { withheld, nested } = setupOf(journal).snapshot;
  const statement: Statement = {
    _type: STATEMENT_TYPE,
    subject: await subjectsOf(journal),
    predicateType: PREDICATE_TYPE,
    predicate: { ...account, nested, withheld: withheld.map((name) => digestOf(name)) },
  };
  return { envelope: sealed(statement, journal.home.ledger.signer), files: statement.subject.length };
}

async function subjectsOf(journal: Journal): Promise<Subject[]> {
  const { git } = await storeOf(journal);
  const entries = (await git.records(["ls-tree", "-r", "-z", resultOf(journal)])).map((record) => {
    const [, mode = "", oid = "", path = ""] = /^(\d+) \w+ (\w+)\t(.*)$/s.exec(record) ?? [];
    return { mode, oid, path };
  });
  const subjects: Subject[] = [];
  for (let start = 0; start < entries.length; start += FILES_AT_ONCE) {
    const some = entries.slice(start, start + FILES_AT_ONCE);
    const blobs = await readBlobs(
      git,
      some.map(({ oid }) => oid),
    );
    for (const { mode, oid, path } of some) {
      const content = blobs.get(oid);
      if (!content) throw new Error(`The run's stored source lacks the object ${oid}.`);
      subjects.push(subjectOf(path, KINDS[mode], content));
    }
  }
  return subjects;
}
