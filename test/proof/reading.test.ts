import { expect, test } from "vitest";
import { countTests } from "../../src/checks/test-counts.ts";
import { testCommands } from "../../src/checks/toolchains.ts";

test.each([
  [
    "node:test as TAP",
    "1..4\n# tests 4\n# suites 0\n# pass 2\n# fail 1\n# cancelled 0\n# skipped 1\n# duration_ms 85.6",
  ],
  ["node:test as spec", "✔ a (0.5ms)\nℹ tests 4\nℹ pass 2\nℹ fail 0\nℹ cancelled 1\nℹ skipped 1"],
  ["vitest", " Test Files  1 failed (1)\n      Tests  1 failed | 2 passed | 1 skipped (4)"],
  ["jest", "Test Suites: 1 failed, 1 total\nTests:       1 failed, 1 skipped, 2 passed, 4 total"],
  ["mocha", "  2 passing (2ms)\n  1 pending\n  1 failing\n"],
  ["tape", "ok 3 later # SKIP\n1..4\n# tests 4\n# pass  3\n# fail  1"],
  ["tap", "ok 4 - d # SKIP\n# { total: 4, pass: 2, fail: 1, skip: 1 }"],
  ["uvu", "  Total:     3\n  Passed:    2\n  Skipped:   1"],
  ["jasmine", "4 specs, 1 failure, 1 pending spec"],
  ["bun", " 2 pass\n 1 skip\n 1 fail\nRan 4 tests across 1 file. [20.00ms]"],
  ["pytest", "======== 1 failed, 2 passed, 1 skipped in 0.02s ========"],
  ["unittest", "Ran 4 tests in 0.001s\n\nFAILED (failures=1, skipped=1)"],
  ["quiet pytest", "2 passed, 1 error in 0.02s"],
  ["ava in two packages", "  2 tests passed\n  1 test skipped\n\n  1 test failed"],
  ["colours and CRLF", "\x1b[1mTests:\x1b[22m       \x1b[31m1 failed\x1b[39m, 2 passed, 3 total\r\n"],
  ["prefixed packages", "packages/a test: # pass 1\npackages/a test: # fail 1\nb:test: # pass 1"],
])("%s: two passed and one failed", (_runner, output) => {
  expect(countTests(output)).toEqual({ passed: 2, failed: 1 });
});

test.each([
  ["All 5 tests passed!", null],
  ["      Tests  2 skipped (2)", 0],
  ["✔ empty.test.mjs (27.0ms)\nℹ pass 1", 0],
  ["# Subtest: /a b/test/empty.js\nok 1 - /a b/test/empty.js\n# pass 1\n# duration_ms 6", 0],
  ["✔ cart.js (1.0ms)\nℹ pass 1", 1],
  ["▶ cart.test.js\n  ✔ adds (1ms)\n✔ cart.test.js (1.0ms)\nℹ pass 1", 1],
])("only real tests count as passed in %j", (output, passed) => {
  expect(countTests(output).passed).toBe(passed);
});

test("test commands follow the package roots and their lockfiles", () => {
  expect(testCommands(["README.md"])).toEqual([]);
  expect(testCommands(["package.json", "pnpm-lock.yaml", "packages/a/package.json"])).toEqual([
    { directory: ".", command: "pnpm test" },
  ]);
  const nested = ["api/package.json", "api/x/package.json", "web/package.json", "web/bun.lock"];
  expect(testCommands([...nested, "test/fixtures/a/package.json", "node_modules/a/package.json"])).toEqual([
    { directory: "api", command: "npm test" },
    { directory: "web", command: "bun run test" },
  ]);
});
