import type { DatabaseSyncInstance } from "@photostructure/sqlite";
import { PawlError } from "../base/pawl-error.ts";

export type Database = DatabaseSyncInstance;

/** Entry N takes a database from format N to N + 1. Released entries never change. */
const MIGRATIONS = [
  `CREATE TABLE runs (
     id TEXT PRIMARY KEY, ordinal INTEGER NOT NULL UNIQUE, workspace TEXT NOT NULL, summary TEXT NOT NULL,
     length INTEGER NOT NULL, head TEXT NOT NULL, seal TEXT NOT NULL) STRICT;
   CREATE INDEX runs_by_workspace ON runs (workspace, ordinal);
   CREATE TABLE events (
     run TEXT NOT NULL, seq INTEGER NOT NULL, at TEXT NOT NULL, body TEXT NOT NULL, blobs TEXT NOT NULL,
     hash TEXT NOT NULL, signature TEXT NOT NULL, PRIMARY KEY (run, seq)) STRICT;
   CREATE TABLE blobs (digest TEXT PRIMARY KEY, content BLOB NOT NULL) STRICT;
   CREATE TABLE roster (only INTEGER PRIMARY KEY CHECK (only = 1), runs INTEGER NOT NULL, seal TEXT NOT NULL) STRICT;
   CREATE TABLE leases (
     run TEXT PRIMARY KEY, token TEXT NOT NULL, pid INTEGER NOT NULL, started TEXT NOT NULL, host TEXT NOT NULL,
     alive_at INTEGER NOT NULL) STRICT;`,
];

const FORMAT_VERSION = MIGRATIONS.length;

export function migrate(database: Database): void {
  if (versionOf(database) === FORMAT_VERSION) return;
  database.exec("PRAGMA journal_mode = WAL");
  inTransaction(database, () => {
    const version = versionOf(database);
    if (version > FORMAT_VERSION) {
      const message = `The ledger has format ${version}, and this Pawl knows only up to ${FORMAT_VERSION}.`;
      throw new PawlError("ledger-too-new", message, "Upgrade Pawl. Nothing was changed.");
    }
    for (const migration of MIGRATIONS.slice(version)) database.exec(migration);
    database.exec(`PRAGMA user_version = ${FORMAT_VERSION}`);
  });
}

/** A writing transaction takes the lock at once, so that what it reads cannot change before it writes. */
export function inTransaction<Result>(database: Database, work: () => Result, mode = "IMMEDIATE"): Result {
  if (database.isTransaction) return work();
  database.exec(`BEGIN ${mode}`);
  try {
    const result = work();
    database.exec("COMMIT");
    return result;
  } catch (error) {
    if (database.isTransaction) database.exec("ROLLBACK");
    throw error;
  }
}

function versionOf(database: Database): number {
  return database.prepare("PRAGMA user_version").get().user_version;
}
