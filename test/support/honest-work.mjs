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

/** The Nth unit owns FRN. The first is the skeleton, and a unit not named here depends on it alone. */
const DEPENDS_ON = { report: ["tax", "coupon"] };
const UNITS = ["cart", "tax", "coupon"];

function documentFor(path, job, units) {
  const name = path.split("/").at(-1);
  const ids =
    (job.unit || job.inputs.some((input) => /requirements\.md$/.test(input)) || name === "requirements.md") &&
    units.map((_, index) => `FR${index + 1}`);
  const own = job.unit ? [`FR${units.indexOf(job.unit) + 1}`] : ids || [];
  const block = units.map(
    (unit, index) =>
      `  - { name: ${unit}, kind: library, depends_on: [${index === 0 ? "" : (DEPENDS_ON[unit] ?? [units[0]])}] }`,
  );
  const special = {
    "requirements.md": own.map((id) => `- ${id}: Part ${id.slice(2)} works.`).join("\n"),
    "unit-test-instructions.md": "```sh\nnpm test\n```",
    "unit-of-work-dependency.md": `\`\`\`yaml\nunits:\n${block.join("\n")}\n\`\`\``,
    "unit-of-work-story-map.md": `| Unit | Ids |\n|---|---|\n${units.map((unit, index) => `| ${unit} | FR${index + 1} |`).join("\n")}`,
  };
  const sections = [special[name] ?? `It serves ${own.join(", ") || "the task"}.`, "Nothing more.", "None.", "None."];
  return `# ${name}\n\n${sections.map((text, index) => `## Section ${index + 1}\n${text}\n`).join("\n")}`;
}

function sourceFor({ stage, unit, conflicts }, units) {
  const elsewhere = {
    "ci-pipeline": ".github/workflows/ci.yml",
    "deployment-pipeline": ".github/workflows/deploy.yml",
    "infrastructure-design": "infra/main.tf",
  };
  if (elsewhere[stage]) return { [elsewhere[stage]]: `# ${stage}\n` };
  if (stage === "build-and-test") return Object.fromEntries(conflicts.map((path) => [path, "resolved\n"]));
  if (!unit || unit === units[0])
    return { "package.json": MANIFEST, "src/total.js": TOTAL, "test/total.test.js": TOTAL_TEST };
  const test = `import assert from "node:assert/strict";\nimport { test } from "node:test";\nimport { name } from "../src/${unit}.js";\n\ntest("${unit}", () => assert.equal(name, "${unit}"));\n`;
  return { [`src/${unit}.js`]: `export const name = "${unit}";\n`, [`test/${unit}.test.js`]: test };
}

export function workFor(job, units = UNITS) {
  if (job.kind !== "author") {
    return { files: {}, report: { status: "done", summary: "Read it.", findings: [], fixed: job.findings } };
  }
  const documents = Object.fromEntries(job.outputs.map((path) => [path, documentFor(path, job, units)]));
  const report = { status: "done", summary: `Did ${job.part}.` };
  return { files: { ...documents, ...(job.writesSource && sourceFor(job, units)) }, report };
}
