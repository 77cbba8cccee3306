import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { writeFiles } from "./support/world.mjs";

const ROOT = join(import.meta.dirname, "..");

test.each([
  ["an upward import", "noRestrictedImports", { "src/ledger/a.ts": 'export { b } from "../runs/b.ts";\n' }],
  ["I/O in a pure layer", "noRestrictedImports", { "src/flow/a.ts": 'export { readFile } from "node:fs/promises";\n' }],
  ["a clock in a pure layer", "noRestrictedGlobals", { "src/checks/a.ts": "export const now = Date.now();\n" }],
  [
    "a cycle",
    "noImportCycles",
    {
      "src/runs/a.ts": 'import { b } from "./b.ts";\nexport const a = b;\n',
      "src/runs/b.ts": 'import { a } from "./a.ts";\nexport const b = a;\n',
    },
  ],
])("the linter refuses %s", async (_, rule, files) => {
  const cwd = mkdtempSync(join(tmpdir(), "pawl-lint-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  for (const name of ["biome.json", ".gitignore"]) cpSync(join(ROOT, name), join(cwd, name));
  writeFiles(cwd, files);
  const { exitCode, stderr } = await execa(join(ROOT, "node_modules/.bin/biome"), ["lint", "src"], {
    cwd,
    reject: false,
  });
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining(rule)]);
});
