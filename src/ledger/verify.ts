import { digestOf } from "../base/digest.ts";
import { BEGINNING, breakIn, eventMessage, type RunRow, rosterMessage, runMessage } from "./chain.ts";
import type { Ledger } from "./ledger.ts";
import { inTransaction } from "./schema.ts";

export interface Verdict {
  intact: boolean;
  runs: number;
  events: number;
  /** The fingerprint of the key that the ledger was checked against. */
  key: string;
  problems: string[];
}

/** Checks every hash, signature and stored file of one run, or of the whole ledger. */
export function verifyLedger(ledger: Ledger, only?: string): Verdict {
  const examine = (): Verdict => {
    const all = ledger.runs();
    const runs = all.filter(({ id }) => only === undefined || id === only);
    const cited = new Set<string>();
    const problems = [...rosterProblems(ledger, all), ...runs.flatMap((run) => runProblems(ledger, run, cited))];
    problems.push(...blobProblems(ledger, cited, only === undefined));
    const events = runs.reduce((sum, { length }) => sum + length, 0);
    return { intact: problems.length === 0, runs: runs.length, events, key: ledger.signer.fingerprint, problems };
  };
  return inTransaction(ledger.database, examine, "DEFERRED");
}

function rosterProblems(ledger: Ledger, runs: RunRow[]): string[] {
  const roster = ledger.roster();
  const strays: { run: string }[] = ledger.database
    .prepare("SELECT DISTINCT run FROM events WHERE run NOT IN (SELECT id FROM runs)")
    .all();
  const problems = strays.map(({ run }) => `There are events of ${run}, and no such run.`);
  if (!roster || !ledger.signer.signed(rosterMessage(roster.runs), roster.seal)) {
    problems.push("The count of runs was altered, or the signing key was replaced.");
  } else if (roster.runs !== runs.length) {
    problems.push(`${roster.runs} runs were started, and ${runs.length} are on record.`);
  }
  return problems;
}

function runProblems(ledger: Ledger, run: RunRow, cited: Set<string>): string[] {
  const rows = ledger.rows(run.id, Number.MIN_SAFE_INTEGER);
  for (const digest of rows.flatMap(({ blobs }) => blobs.split(" "))) if (digest) cited.add(digest);
  const unsigned = rows.find(({ hash, signature }) => !ledger.signer.signed(eventMessage(hash), signature));
  return [
    !ledger.signer.signed(runMessage(run), run.seal) && "its seal does not hold",
    breakIn(rows, BEGINNING, run),
    unsigned && `event ${unsigned.seq} is not signed by this home's key`,
  ].flatMap((fault) => (fault ? [`Run ${run.id}: ${fault}.`] : []));
}

function blobProblems(ledger: Ledger, cited: Set<string>, whole: boolean): string[] {
  const read = ledger.database.prepare("SELECT content FROM blobs WHERE digest = ?");
  const broken = [...cited].filter((digest) => {
    const content = read.get(digest)?.content;
    return !content || digestOf(content) !== digest;
  });
  const stored: { digest: string }[] = whole ? ledger.database.prepare("SELECT digest FROM blobs").all() : [];
  return [
    ...broken.map((digest) => `The stored file ${digest} is missing or altered.`),
    ...stored.filter(({ digest }) => !cited.has(digest)).map(({ digest }) => `No event brought the file ${digest}.`),
  ];
}
