import { readFileSync, realpathSync, statSync } from "node:fs";
import { relative } from "node:path";
import { digestOf } from "../base/digest.ts";
import { badInput } from "../base/pawl-error.ts";
import { textOf } from "../base/text.ts";
import { fingerprintOf } from "../ledger/signer.ts";
import { isWithin, rawPath } from "../workspace/raw-path.ts";
import { parsed, publicKeyIn, unsealed } from "./envelope.ts";
import { inventoryOf, subjectAt } from "./folder.ts";
import { STATEMENT, type Statement, type Subject } from "./statement.ts";

const MOST_BYTES = 256 * 2 ** 20;

export interface Examination {
  /** The files that hold the evidence and the public key. */
  file: string;
  key: string;
  source: string;
  policyApprovals: boolean;
  allowLineEndings: boolean;
}

export interface Fault {
  kind: "signature" | "policy-approval" | "missing" | "changed" | "line-endings" | "mode" | "added";
  /** A path, or the title of a decision. */
  where: string;
  /** Set for a file that the result holds only because it was there when the run began. */
  untouched?: boolean;
}

export interface EvidenceVerdict {
  verified: boolean;
  key: string;
  /** Null unless the signature holds. */
  run: string | null;
  files: number;
  problems: Fault[];
  notCompared: string[];
  /** Files that passed only because line endings were allowed to differ. */
  converted: string[];
  policyApprovals: number;
  caveats: string[];
}

/** Needs no home: all that it trusts is the key. */
export async function verifyEvidence(asked: Examination): Promise<EvidenceVerdict> {
  const key = publicKeyIn(textIn(asked.key));
  const payload = unsealed(textIn(asked.file), key);
  const blank = {
    key: fingerprintOf(key),
    run: null,
    files: 0,
    notCompared: [],
    converted: [],
    policyApprovals: 0,
    caveats: [],
  };
  if (payload === undefined) return { verified: false, ...blank, problems: [{ kind: "signature", where: asked.file }] };
  const statement = parsed(STATEMENT, payload, "evidence of a kind that this Pawl knows");
  const { run, caveats, decisions } = statement.predicate;
  const { faults, notCompared } = await compare(statement, asked);
  const byPolicy = decisions.filter(({ channel }) => channel === "policy");
  const excused = ({ kind }: Fault): boolean => kind === "line-endings" && asked.allowLineEndings;
  const problems = [
    ...(asked.policyApprovals ? [] : byPolicy).map(({ title }): Fault => ({ kind: "policy-approval", where: title })),
    ...faults.filter((fault) => !excused(fault)),
  ];
  return {
    verified: problems.length === 0,
    ...blank,
    run,
    files: statement.subject.length,
    problems,
    notCompared,
    converted: faults.filter(excused).map(({ where }) => where),
    policyApprovals: byPolicy.length,
    caveats,
  };
}

async function compare(
  { subject, predicate }: Statement,
  { source, file, key }: Examination,
): Promise<{ faults: Fault[]; notCompared: string[] }> {
  const touched = new Set(predicate.changes.map(({ path }) => path));
  const altered = subject.flatMap((signed): Fault[] => {
    const { name, annotations } = signed;
    const kind = difference(signed, subjectAt(source, annotations?.rawName ?? rawPath(name)));
    return kind ? [{ kind, where: name, untouched: !touched.has(name) && !isWithin(name, predicate.record) }] : [];
  });
  const { files, secrets, nested } = await inventoryOf(source, predicate.record);
  const expected = new Set([...subject.map(({ name }) => name), ...predicate.nested]);
  const [withheld, own] = [
    new Set(predicate.withheld),
    [file, key].map((path) => relative(source, realpathSync(path))),
  ];
  const others = [...files, ...nested].filter((path) => !expected.delete(path) && !own.includes(path));
  const wasWithheld = (path: string): boolean => withheld.has(digestOf(path));
  const added = others.filter((path) => !wasWithheld(path)).map((where): Fault => ({ kind: "added", where }));
  return {
    faults: [...altered, ...added],
    notCompared: [...others.filter(wasWithheld), ...secrets.filter((path) => !expected.has(path))].sort(),
  };
}

function difference(signed: Subject, found: Subject | undefined): Fault["kind"] | undefined {
  if (!found) return "missing";
  const withLf = ({ digest, annotations }: Subject): string => annotations?.sha256WithLf ?? digest.sha256;
  const same = signed.digest.sha256 === found.digest.sha256;
  if (!same && withLf(signed) !== withLf(found)) return "changed";
  if (signed.annotations?.kind !== found.annotations?.kind) return "mode";
  return same ? undefined : "line-endings";
}

function textIn(file: string): string {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw badInput("no-file", `There is no file ${file}.`, "Check its path.");
  if (stats.size > MOST_BYTES) throw badInput("too-long", `${file} is larger than 256 MiB.`, "Check its path.");
  return textOf(readFileSync(file));
}
