import assert from "node:assert/strict";
import { test } from "node:test";
import { readLog } from "../src/log.js";
import { tally } from "../support/tally.js";

test("sums the entries", () => {
  const log = "2024-03-04 1:30 shop fix the cart\n2024-03-05 0:45 blog\n";
  assert.deepEqual(tally(["total", "log.txt"], log), { status: 0, stdout: "total  2:15\n", stderr: "" });
});

test("an empty log has no hours", () => {
  assert.equal(tally(["total", "log.txt"], "").stdout, "total  0:00\n");
});

test("comments, blank lines, case, CRLF and a BOM change nothing", () => {
  assert.deepEqual(readLog("\uFEFF# February\r\n\r\n2024-02-29\t24:00  Shop\r\n"), {
    entries: [{ date: "2024-02-29", minutes: 1440, project: "shop" }],
    mistakes: [],
  });
});

test("names every mistake and prints no report", () => {
  const log = [
    "2024-02-30 1:00 a",
    "2024-03-04 1:00 a",
    "2024-03-04 1:75 a",
    "2024-03-04 24:01 a",
    "2024-03-04 1:00",
    "2024-03-04",
  ];
  const { status, stdout, stderr } = tally(["total", "log.txt"], log.join("\n"));
  assert.deepEqual([status, stdout], [1, ""]);
  assert.deepEqual(stderr.trim().split("\n"), [
    'log.txt:1: "2024-02-30" is not a date like 2024-03-04',
    'log.txt:3: "1:75" is not a time from 0:00 to 24:00',
    'log.txt:4: "24:01" is not a time from 0:00 to 24:00',
    "log.txt:5: the project is missing",
    "log.txt:6: the time is missing",
  ]);
});

test("wrong arguments print the usage", () => {
  for (const args of [["total"], ["../log", "log.txt"], ["total", "log.txt", "more.txt"]]) {
    const { status, stderr } = tally(args, "");
    assert.equal(status, 2);
    assert.match(stderr, /^Usage: tally .*total.* LOG\n$/);
  }
});

test("says why a log cannot be read", () => {
  const { status, stderr } = tally(["total", "gone.txt"], "");
  assert.equal(status, 2);
  assert.match(stderr, /^Cannot read gone\.txt: .*no such file/);
});
