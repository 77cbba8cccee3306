import assert from "node:assert/strict";
import { test } from "node:test";
import { tally } from "../support/tally.js";

const projects = (...lines) => tally(["projects", "log.txt"], lines.join("\n")).stdout;

test("most hours come first", () => {
  const report = projects("2024-03-04 1:30 shop", "2024-03-04 2:00 blog", "2024-03-05 0:45 Shop");
  assert.equal(report, "shop   2:15\nblog   2:00\ntotal  4:15\n");
});

test("ties go by name, whatever the name, and columns line up", () => {
  const report = projects("2024-03-04 5:00 constructor", "2024-03-04 5:00 blog");
  assert.equal(report, "blog          5:00\nconstructor   5:00\ntotal        10:00\n");
});

test("an empty log has no projects", () => {
  assert.equal(projects(), "total  0:00\n");
});
