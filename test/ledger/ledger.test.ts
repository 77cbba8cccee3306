import { mkdtempSync, rmSync, statSync } from "node:fs";
import { hostname, tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { BEGINNING, hashOf } from "../../src/ledger/chain.ts";
import { holderOf, takeLease } from "../../src/ledger/lease.ts";
import { Ledger } from "../../src/ledger/ledger.ts";
import { Signer } from "../../src/ledger/signer.ts";
import { verifyLedger } from "../../src/ledger/verify.ts";

function filled() {
  const home = join(mkdtempSync(join(tmpdir(), "pawl-ledger-")), "home");
  const ledger = new Ledger(home);
  onTestFinished(() => rmSync(join(home, ".."), { recursive: true }));
  for (const id of ["one", "two"]) {
    let at = BEGINNING;
    for (const step of [1, 2, 3]) {
      const entry = { at: `t${step}`, body: { step }, blobs: [Buffer.from(`${id}${step}`)], summary: { step } };
      at = ledger.transaction(() => ledger.append({ id, workspace: "/w" }, at, entry));
    }
  }
  return { home, ledger, sql: (text) => ledger.database.exec(text) };
}

test("an untouched ledger is intact, private, and reads back in order", () => {
  const { home, ledger } = filled();
  expect(verifyLedger(ledger)).toMatchObject({ intact: true, runs: 2, events: 6 });
  expect(ledger.read("two").rows.map(({ body }) => JSON.parse(body).step)).toEqual([1, 2, 3]);
  expect([".", "signing.key", "ledger.db"].map((name) => statSync(join(home, name)).mode & 0o777)).toEqual([
    0o700, 0o600, 0o600,
  ]);
});

test("changing any cell, or deleting any row, is found", () => {
  const { ledger, sql } = filled();
  const edits = ["events", "runs", "blobs", "roster"].flatMap((table) => {
    const columns = ledger.database
      .prepare(`PRAGMA table_info(${table})`)
      .all()
      .filter(({ name }) => name !== "only");
    return ledger.database
      .prepare(`SELECT rowid AS row FROM ${table}`)
      .all()
      .flatMap(({ row }) => [
        `DELETE FROM ${table} WHERE rowid = ${row}`,
        ...columns.map(({ name, type }) => {
          const value = { INTEGER: `${name} + 100`, TEXT: `${name} || ' '`, BLOB: "x'00'" }[type];
          return `UPDATE ${table} SET ${name} = ${value} WHERE rowid = ${row}`;
        }),
      ]);
  });
  expect(edits.length).toBeGreaterThan(80);
  for (const edit of edits) {
    sql(`BEGIN; ${edit}`);
    expect(verifyLedger(ledger).intact, edit).toBe(false);
    sql("ROLLBACK");
  }
});

test.each([
  [
    "cutting off the end and mending the head",
    "DELETE FROM events WHERE run = 'one' AND seq = 3; UPDATE runs SET length = 2, head = (SELECT hash FROM events WHERE run = 'one' AND seq = 2) WHERE id = 'one'",
  ],
  [
    "swapping two events",
    "UPDATE events SET seq = 9 WHERE seq = 2; UPDATE events SET seq = 2 WHERE seq = 3; UPDATE events SET seq = 3 WHERE seq = 9",
  ],
  [
    "copying in another run's event",
    "INSERT INTO events SELECT 'one', 4, at, body, blobs, hash, signature FROM events WHERE run = 'two' AND seq = 3",
  ],
])("%s is found, and the run is not read", (_, edit) => {
  const { ledger, sql } = filled();
  sql(edit);
  expect(verifyLedger(ledger, "one").intact).toBe(false);
  expect(() => ledger.read("one")).toThrow(expect.objectContaining({ code: "ledger-tampered" }));
});

test("an altered event with its hashes worked out again is not read", () => {
  const { ledger } = filled();
  const [, second, third] = ledger.rows("one");
  const hash = hashOf(second.hash, { ...third, body: "{}" });
  ledger.database.prepare("UPDATE events SET body = '{}', hash = ? WHERE run = 'one' AND seq = 3").run(hash);
  expect(() => ledger.read("one")).toThrow(/rewritten/);
  ledger.database.prepare("UPDATE runs SET head = ? WHERE id = 'one'").run(hash);
  expect(() => ledger.read("one")).toThrow(/seal/);
});

test("removing a whole run is found, and a new run cannot cover it up", () => {
  const { ledger, sql } = filled();
  sql("DELETE FROM events WHERE run = 'two'; DELETE FROM runs WHERE id = 'two'");
  ledger.transaction(() =>
    ledger.append({ id: "three", workspace: "/w" }, BEGINNING, { at: "", body: 1, blobs: [], summary: 1 }),
  );
  expect(verifyLedger(ledger).problems).toContain("3 runs were started, and 2 are on record.");
});

test("a lost key is never silently replaced, and another key vouches for nothing", () => {
  const { home } = filled();
  rmSync(join(home, "signing.key"));
  expect(() => new Ledger(home)).toThrow(expect.objectContaining({ code: "key-missing" }));
  Signer.create(join(home, "signing.key"));
  expect(verifyLedger(new Ledger(home)).intact).toBe(false);
});

test("a ledger from a later release is left alone", () => {
  const { home, sql } = filled();
  sql("PRAGMA user_version = 99");
  expect(() => new Ledger(home)).toThrow(expect.objectContaining({ code: "ledger-too-new" }));
});

test("a lease has one holder, and is reclaimed from a reused process id or a silent host", () => {
  const { ledger, sql } = filled();
  const first = takeLease(ledger, "one");
  expect([takeLease(ledger, "one"), holderOf(ledger, "one")]).toMatchObject([
    undefined,
    { pid: process.pid, host: hostname() },
  ]);
  sql("UPDATE leases SET started = 'an earlier time'");
  const second = takeLease(ledger, "one");
  first.release();
  expect([first.isHeld(), second.isHeld()]).toEqual([false, true]);
  sql("UPDATE leases SET host = 'elsewhere'");
  expect(takeLease(ledger, "one")).toBeUndefined();
  sql("UPDATE leases SET alive_at = alive_at - 60000");
  expect(takeLease(ledger, "one").isHeld()).toBe(true);
});
