import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DatabaseSync, type DatabaseSyncInstance } from "@photostructure/sqlite";
import type { Login } from "../login/login-copy.ts";
import { tableIn } from "../login/stores.ts";
import type { Table } from "../login/tokens.ts";

const LOGIN_ROWS = "key LIKE 'kirocli:%' OR key LIKE 'codewhisperer:%'";
/** What else Kiro needs of each table in order to start logged in. Conversations and shell history stay behind. */
const KEPT = { migrations: "1", state: "key LIKE 'auth.%' OR key LIKE 'api.%'" };

/** Kiro keeps its login in a SQLite database, as rows of JSON. */
export function databaseLogin(path: string, file: string): Login {
  return {
    file,
    tokens: ["access_token", "refresh_token", "expires_at"],
    store: {
      path,
      read: async () => (existsSync(path) ? using(path, readLogin) : undefined),
      write: async (login) => using(path, (database) => writeLogin(database, login)),
    },
    format: {
      encode: (login) =>
        inScratch((scratch) => {
          using(scratch, (database) => {
            copyOutline(database, path);
            writeLogin(database, login);
          });
          return readFileSync(scratch);
        }),
      decode: (bytes) =>
        inScratch((scratch) => {
          writeFileSync(scratch, bytes);
          try {
            return using(scratch, readLogin);
          } catch {
            // The engine is in the middle of writing it, or a job has spoilt it.
            return undefined;
          }
        }),
    },
  };
}

function readLogin(database: DatabaseSyncInstance): Table {
  // A view or a computed column in a job's copy could run for ever.
  const isPlain = `SELECT 1 FROM sqlite_schema WHERE name = 'auth_kv' AND sql LIKE 'CREATE TABLE%'
    AND NOT EXISTS (SELECT 1 FROM pragma_table_xinfo('auth_kv') WHERE hidden)`;
  if (!database.prepare(isPlain).get()) return {};
  const rows = database.prepare(`SELECT key, CAST(value AS TEXT) AS value FROM auth_kv WHERE ${LOGIN_ROWS}`).all();
  return Object.fromEntries(rows.map(({ key, value }) => [key, tableIn(value)]).filter(([, entry]) => entry));
}

function writeLogin(database: DatabaseSyncInstance, login: Table): void {
  const put = database.prepare("INSERT OR REPLACE INTO auth_kv (key, value) VALUES (?, ?)");
  database.exec("BEGIN IMMEDIATE");
  for (const [key, entry] of Object.entries(login)) put.run(key, JSON.stringify(entry));
  database.exec("COMMIT");
}

function copyOutline(database: DatabaseSyncInstance, original: string): void {
  database.prepare("ATTACH ? AS user").run(original);
  const parts = database.prepare("SELECT name, sql FROM user.sqlite_schema WHERE name NOT LIKE 'sqlite%'").all();
  for (const { sql } of parts) database.exec(sql);
  for (const [table, rows] of Object.entries(KEPT)) {
    if (parts.some(({ name }) => name === table))
      database.exec(`INSERT INTO main.${table} SELECT * FROM user.${table} WHERE ${rows}`);
  }
  database.exec("DETACH user");
}

function using<Result>(path: string, use: (database: DatabaseSyncInstance) => Result): Result {
  const database = new DatabaseSync(path, { timeout: 5000 });
  try {
    return use(database);
  } finally {
    database.close();
  }
}

function inScratch<Result>(use: (file: string) => Result): Result {
  const folder = mkdtempSync(join(tmpdir(), "pawl-login-"));
  try {
    return use(join(folder, "data.sqlite3"));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
