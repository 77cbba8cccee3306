import assert from "node:assert/strict";
import { test } from "node:test";
import { tally } from "../support/tally.js";

const weeks = (lines, env) => tally(["weeks", "log.txt"], lines.join("\n"), env).stdout;

test("a week runs from Monday to Sunday, in any time zone", () => {
  const log = ["2024-03-11 2:00 shop", "2024-03-10 0:45 shop", "2024-03-04 1:30 blog"];
  for (const TZ of ["UTC", "America/Los_Angeles", "Pacific/Auckland"]) {
    assert.equal(weeks(log, { TZ }), "2024-03-04  2:15\n2024-03-11  2:00\ntotal       4:15\n");
  }
});

test("the turn of the year does not split a week", () => {
  assert.equal(weeks(["2024-12-31 1:00 shop", "2025-01-01 1:00 shop"]), "2024-12-30  2:00\ntotal       2:00\n");
});

test("an empty log has no weeks", () => {
  assert.equal(weeks([]), "total  0:00\n");
});
