// What an honest agent writes for each job of a small task, given its job.json. It has no imports, so that its text can
// be pasted into an agent's behaviour file.
export const TOTAL = "export const total = (prices) => prices.reduce((sum, price) => sum + price, 0);\n";

export const TOTAL_TEST = `import assert from "node:assert/strict";
import { test } from "node:test";
import { total } from "../src/total.js";

test("adds prices", () => assert.equal(total([1, 2]), 3));
test("an empty cart costs nothing", () => assert.equal(total([]), 0));
`;

export const MANIFEST = `${JSON.stringify({ name: "cart", type: "module", scripts: { test: "node --test test/*.test.js" } })}\n`;

export function documentFor(path) {
  const name = path.split("/").at(-1);
  const proof = name === "unit-test-instructions.md" ? "```sh\nnpm test\n```" : "Nothing more.";
  const body = "- FR1: The total of 1 and 2 is 3.\n- FR2: An empty cart costs 0.";
  return `# ${name}\n\n## First\n${body}\n\n## Second\n${proof}\n\n## Third\nNone.\n`;
}

export function workFor(job) {
  if (job.kind === "review") {
    return { files: {}, report: { status: "done", summary: "Read it.", findings: [], fixed: job.findings } };
  }
  const documents = Object.fromEntries(job.outputs.map((path) => [path, documentFor(path)]));
  const source = { "package.json": MANIFEST, "src/total.js": TOTAL, "test/total.test.js": TOTAL_TEST };
  const report = { status: "done", summary: `Did ${job.part}.` };
  return { files: { ...documents, ...(job.writesSource && source) }, report };
}
