import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PAWL, writeFiles } from "../test/support/world.mjs";
import { median, source, timed } from "./tools/measure.mjs";

const many = (count, make) => Array.from({ length: count }, (_, at) => make(at));
const REQUIREMENTS = `## Today\nNothing.\n\n## Required\n${many(100, (at) => `- FR${at + 1}: ${"It works. ".repeat(9)}`).join("\n")}`;

/** About 10 KB of lists and tables, which cites every requirement. */
const DOCUMENT = many(20, (section) => {
  const items = many(
    5,
    (at) => `- **Step ${at}** meets FR${section * 5 + at + 1} [Q1], as \`src/a.ts\` ${"shows it ".repeat(5)}`,
  );
  return `## Section ${section}\n\n${items.join("\n")}\n\n| A | B |\n|---|---|\n| one | two |\n`;
}).join("\n");

async function folderCheck(count) {
  const root = mkdtempSync(join(tmpdir(), "pawl-bench-"));
  writeFiles(root, {
    "aidlc-state.md": "- **State Version**: 8\n",
    "inception/requirements-analysis/requirements.md": REQUIREMENTS,
    "inception/requirements-analysis/requirements-analysis-questions.md": "## Q1. Who?\n[Answer]: All\n",
    ...Object.fromEntries(many(count, (at) => [`construction/u${at >> 2}/functional-design/${at}.md`, DOCUMENT])),
  });
  const once = () => {
    const { status } = spawnSync(process.execPath, [PAWL, "check", root], { stdio: "ignore" });
    if (status !== 0) throw new Error("The benchmark's folder was not clean.");
  };
  const times = [await timed(once), await timed(once), await timed(once)];
  rmSync(root, { recursive: true });
  return median(times);
}

export default async function checks() {
  const { checkDocuments, DOCUMENT_CHECKS } = await source("src/checks/documents.ts");
  const outputs = many(4, (at) => ({ path: `${at}.md`, text: DOCUMENT, template: "## A", lines: 200, ids: "covers" }));
  const inputs = [{ path: "requirements.md", text: REQUIREMENTS, ids: "defines" }];
  const background = { task: "", documents: [], answered: ["Q1"], memory: "" };
  const stage = [];
  for (let turn = 0; turn < 21; turn++)
    stage.push(await timed(() => checkDocuments(Object.keys(DOCUMENT_CHECKS), outputs, inputs, undefined, background)));
  const [thousand, fourThousand] = [await folderCheck(1000), await folderCheck(4000)];
  return [
    { name: "pawl check, 1,000 documents of 10 KB", value: thousand, unit: "ms", most: 3000 },
    { name: "pawl check, 4,000 documents against 1,000", value: fourThousand / thousand, unit: "times", most: 4.5 },
    { name: "a stage's checks, four documents of 10 KB", value: median(stage), unit: "ms", most: 30 },
    { name: "the same, the first time in a process", value: stage[0], unit: "ms" },
  ];
}
