import { expect, test } from "vitest";
import { readUnits } from "../../src/checks/units.ts";

const block = (...units: string[]) => ({
  path: "block.md",
  text: `# Units\n\n\`\`\`yaml\nunits:\n${units.map((unit) => `  - { ${unit} }\n`).join("")}\`\`\`\n`,
});
const map = (...rows: string[]) => ({
  path: "map.md",
  text: `# Map\n\n| Unit | Requirements, such as FR9 |\n|---|---|\n${rows.map((row) => `| ${row} |\n`).join("")}`,
});
const TWO = block("name: core, kind: Service", "name: web, depends_on: [core]");
const told = ({ findings }) => findings.map(({ file, line, problem, fix }) => `${file}:${line} ${problem} ${fix}`);

test("units come after their dependencies, and otherwise in their author's order", () => {
  const { units } = readUnits(
    block("name: a", "name: b, depends_on: [d]", "name: c", "name: d", "name: e"),
    undefined,
    [],
  );
  expect(units.map(({ name }) => name)).toEqual(["a", "c", "d", "b", "e"]);
});

test("each unit has the ids of its rows, however they are written", () => {
  const rows = map("`core` (skeleton) | FR-01, US1.1", "**Web** | FR2–FR3", "core, web | NFR1");
  const ids = ["FR1", "FR1.1", "FR1.2", "FR2", "FR3", "NFR1"];
  const read = readUnits(TWO, rows, ids);
  expect(read).toEqual({
    findings: [],
    units: [
      { name: "core", kind: "service", dependsOn: [], ids: ["FR1.1", "FR1.2", "NFR1"] },
      { name: "web", dependsOn: ["core"], ids: ["FR2", "FR3", "NFR1"] },
    ],
  });
  const [crlfBlock, crlfRows] = [TWO, rows].map((one) => ({ ...one, text: one.text.replaceAll("\n", "\r\n") }));
  expect(readUnits(crlfBlock, crlfRows, ids)).toEqual(read);
});

test("a map with an unknown unit, an invented id and a forgotten one says all three", () => {
  expect(told(readUnits(TWO, map("core | FR1, FR7", "api | FR2"), ["FR1", "FR2", "FR3"]))).toEqual([
    "map.md:5 FR7 is not among the requirements. Use only FR1, FR2, FR3.",
    'map.md:6 There is no unit called "api". Start the row with one of: core, web.',
    expect.stringContaining("map.md:5 No unit has FR2, FR3."),
  ]);
});

const chain = (count: number): string[] =>
  Array.from({ length: count }, (_, at) => `name: u${at}, depends_on: [${at + 1 < count ? `u${at + 1}` : ""}]`);

test("128 units are allowed", () => {
  expect(readUnits(block(...chain(128)), undefined, []).units.at(0).name).toBe("u127");
});

test.each([
  [{ path: "block.md", text: "# Units\n\nunits: []" }, /:1 There are 0 code blocks/],
  [{ ...TWO, text: TWO.text + TWO.text }, /:10 There are 2 code blocks/],
  [block(), /:4 "units" is not valid/],
  [block(...chain(129)), /:4 .* at most 128/],
  [block("name: a", "name: b, depends_on: [a"), /:6 It cannot be read/],
  [block("name: a", "name: a"), /:6 Two units are called "a"/],
  [block("name: a", "name: ../b"), /:6 "units.name" is not valid/],
  [block("name: nul"), /:5 .* reserved word/],
  [block("name: a, kind: app"), /:5 .* as "app". Use one of: service, spec, ui, packaging, library/],
  [block("name: a, needs: []"), /:5 "units.needs" is not a known field. .* name, kind, depends_on/],
  [block("name: a, depends_on: [z]"), /:5 a depends on z, which the block does not list/],
  [block("name: a, depends_on: [a]"), /:5 .* cycle: a → a/],
  [block("name: a, depends_on: [b]", "name: b, depends_on: [c]", "name: c, depends_on: [b]"), /:6 .* cycle: b → c → b/],
])("a bad block gives no units and one finding (%#)", (document, finding) => {
  const read = readUnits(document, undefined, []);
  expect([read.units, told(read)]).toEqual([undefined, [expect.stringMatching(finding)]]);
});
