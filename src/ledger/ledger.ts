import { chmodSync, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { type Digest, digestOf } from "../base/digest.ts";
import { PawlError } from "../base/pawl-error.ts";
import {
  BEGINNING,
  breakIn,
  type EventRow,
  eventMessage,
  hashOf,
  type Position,
  type RunRow,
  rosterMessage,
  runMessage,
} from "./chain.ts";
import { type Database, inTransaction, migrate } from "./schema.ts";
import { Signer } from "./signer.ts";

export const LEDGER_FILE = "ledger.db";
export const KEY_FILE = "signing.key";

export interface Entry {
  at: string;
  body: unknown;
  blobs: Uint8Array[];
  summary: unknown;
}

/** The signed, append-only record. It knows nothing of what events mean. */
export class Ledger {
  readonly database: Database;
  readonly signer: Signer;

  constructor(home: string) {
    mkdirSync(home, { recursive: true, mode: 0o700 });
    const file = join(home, LEDGER_FILE);
    if (!existsSync(file)) {
      chmodSync(home, 0o700);
      writeFileSync(file, "", { flag: "a", mode: 0o600 });
    }
    this.database = new DatabaseSync(file, { timeout: 30_000 });
    migrate(this.database);
    // In WAL mode this survives any crash of Pawl.
    this.database.exec("PRAGMA synchronous = NORMAL");
    const key = join(home, KEY_FILE);
    if (!existsSync(key)) this.transaction(() => this.#createKey(key));
    this.signer = new Signer(key);
    if (!this.roster()) this.transaction(() => this.#beginRoster());
  }

  transaction<Result>(work: () => Result): Result {
    return inTransaction(this.database, work);
  }

  run(id: string): RunRow | undefined {
    return this.database.prepare("SELECT * FROM runs WHERE id = ?").get(id);
  }

  /** Newest first. */
  runs(workspace?: string): RunRow[] {
    if (workspace === undefined) return this.database.prepare("SELECT * FROM runs ORDER BY ordinal DESC").all();
    return this.database.prepare("SELECT * FROM runs WHERE workspace = ? ORDER BY ordinal DESC").all(workspace);
  }

  rows(run: string, after = 0): EventRow[] {
    return this.database.prepare("SELECT * FROM events WHERE run = ? AND seq > ? ORDER BY seq").all(run, after);
  }

  hashAt(run: string, seq: number): Digest | undefined {
    return this.database.prepare("SELECT hash FROM events WHERE run = ? AND seq = ?").get(run, seq)?.hash;
  }

  /** The events past a position. The sealed head vouches for the whole chain, so one signature is checked. */
  read(run: string, from: Position = BEGINNING): { rows: EventRow[]; position: Position } {
    const both = (): [RunRow | undefined, EventRow[]] => [this.run(run), this.rows(run, from.length)];
    const [row, rows] = inTransaction(this.database, both, "DEFERRED");
    if (row?.head === from.head && rows.length === 0) return { rows, position: from };
    const sealed = row && this.signer.signed(runMessage(row), row.seal);
    const fault = sealed ? breakIn(rows, from, row) : "its seal does not hold";
    if (!row || fault) throw tampered(`The record of run ${run} cannot be trusted: ${fault}.`);
    return { rows, position: { length: row.length, head: row.head } };
  }

  /** Call within `transaction`, after reading up to `at` there. The first event creates the run. */
  append(run: { id: string; workspace: string }, at: Position, entry: Entry): Position {
    const existing = this.run(run.id);
    if ((existing?.head ?? "") !== at.head) throw new Error(`Run ${run.id} has moved on since it was read.`);
    const blobs = entry.blobs.map((content) => this.#store(content)).join(" ");
    const event = { run: run.id, seq: at.length + 1, at: entry.at, body: JSON.stringify(entry.body), blobs };
    const hash = hashOf(at.head, event);
    this.database
      .prepare("INSERT INTO events VALUES (:run, :seq, :at, :body, :blobs, :hash, :signature)")
      .run({ ...event, hash, signature: this.signer.sign(eventMessage(hash)) });
    const ordinal = existing?.ordinal ?? this.#enrol();
    const row = { ...run, ordinal, summary: JSON.stringify(entry.summary), length: event.seq, head: hash };
    this.database
      .prepare("INSERT OR REPLACE INTO runs VALUES (:id, :ordinal, :workspace, :summary, :length, :head, :seal)")
      .run({ ...row, seal: this.signer.sign(runMessage(row)) });
    return { length: row.length, head: hash };
  }

  hasBlob(digest: Digest): boolean {
    return this.database.prepare("SELECT 1 FROM blobs WHERE digest = ?").get(digest) !== undefined;
  }

  blob(digest: Digest): Uint8Array {
    const content = this.database.prepare("SELECT content FROM blobs WHERE digest = ?").get(digest)?.content;
    if (!content || digestOf(content) !== digest) throw tampered(`The stored file ${digest} is missing or altered.`);
    return content;
  }

  roster(): { runs: number; seal: string } | undefined {
    return this.database.prepare("SELECT runs, seal FROM roster").get();
  }

  /** What is appended in here survives a power cut too. */
  durably<Result>(work: () => Result): Result {
    this.database.exec("PRAGMA synchronous = FULL");
    try {
      return work();
    } finally {
      this.database.exec("PRAGMA synchronous = NORMAL");
    }
  }

  close(): void {
    this.database.close();
  }

  #store(content: Uint8Array): Digest {
    const digest = digestOf(content);
    this.database.prepare("INSERT OR IGNORE INTO blobs VALUES (?, ?)").run(digest, content);
    return digest;
  }

  /** Signing over a roster that was edited would hide the edit for good. */
  #enrol(): number {
    const roster = this.roster();
    if (!roster || !this.signer.signed(rosterMessage(roster.runs), roster.seal)) {
      throw tampered("The ledger's count of its runs was altered.");
    }
    this.#writeRoster(roster.runs + 1);
    return roster.runs + 1;
  }

  #beginRoster(): void {
    if (!this.roster() && this.runs().length === 0) this.#writeRoster(0);
  }

  #writeRoster(runs: number): void {
    const seal = this.signer.sign(rosterMessage(runs));
    this.database.prepare("INSERT OR REPLACE INTO roster VALUES (1, ?, ?)").run(runs, seal);
  }

  #createKey(file: string): void {
    if (existsSync(file)) return;
    if (this.runs().length > 0) {
      const fix = "Restore it from a backup, or set PAWL_HOME to a new folder to start afresh.";
      throw new PawlError("key-missing", `The ledger's signing key, ${file}, is missing.`, fix);
    }
    Signer.create(file);
  }
}

function tampered(message: string): PawlError {
  const fix = "`pawl verify` lists what was changed. Restore Pawl's home from a backup, or start a new run.";
  return new PawlError("ledger-tampered", message, fix);
}
