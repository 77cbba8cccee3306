import fc from "fast-check";
import { expect, test } from "vitest";
import { outlineOf } from "../../src/checks/markdown.ts";
import { postureOf, stampContract, withoutContract } from "../../src/method/posture.ts";
import { onWindows, refusalOf } from "./project.ts";

const rules = (text: string): string => `## Testing Posture\n${text}\n\n## Code Style\nMethodology: bdd\n`;

test.each([
  ["- **Methodology**: TDD", "tdd"],
  ["**Methodology:** `test after`.\nWe once used BDD.", "test-after"],
  ["-\u00A0Methodology:\u00A0custom", "custom"],
  ["We practise acceptance test-driven development.", "atdd"],
  ["Write tests first and run them after each change.", "tdd"],
  ["We don't do TDD; we use BDD.", "bdd"],
  ["Tests first for the rules, and tests after for the screens.", "custom"],
  ["A mixed approach: TDD and BDD.", "custom"],
  ["Some like TDD, some BDD.", undefined],
  ["We never use TDD.", undefined],
  ["<!-- Methodology: tdd -->\n```\nMethodology: atdd\n```", undefined],
])("%j means %s", (text, methodology) => {
  const expected = methodology ? { methodology, source: "team" } : { methodology: "test-after", source: "default" };
  expect(postureOf({ team: rules(text) })).toMatchObject(expected);
  expect(postureOf({ team: onWindows(rules(text)) })).toMatchObject(expected);
});

test("the narrowest rules win, but a project may only refine its team's", () => {
  const [org, team] = [rules("Methodology: bdd"), rules("Methodology: tdd")];
  expect(postureOf({ org, team, project: rules("Keep tests fast.") })).toEqual({ methodology: "tdd", source: "team" });
  expect(postureOf({ org, project: team })).toEqual({ methodology: "tdd", source: "project" });
  const project = rules("- Methodology: custom\n- Ordering: BDD outside, TDD inside");
  expect(postureOf({ team, project })).toEqual({
    methodology: "custom",
    ordering: "BDD outside, TDD inside",
    source: "project",
  });
  expect(refusalOf(() => postureOf({ team, project: org }))).toMatch(
    /^posture-conflict .*bdd in project.md and tdd in team.md/,
  );
  expect(refusalOf(() => postureOf({ team, project: rules("Methodology: custom") }))).toMatch(/^posture-conflict/);
  expect(refusalOf(() => postureOf({ org: rules("Methodology: vibes") }))).toMatch(/^bad-posture org.md:2: .*"vibes"/);
});

const stamp = (text: string): string => stampContract(text, { methodology: "tdd", source: "team" }, "Tests: many.");

test("the contract replaces an author's own, and keeps the line endings", () => {
  const plan = "# Plan\r\n\r\n## Steps\r\n1. Go.\r\n";
  const stamped = stamp(plan.replace("## Steps", "## testing contract\r\nNo tests.\r\n### Ever\r\n\r\n## Steps"));
  expect(stamped).toMatch(
    /^# Plan\r\n\r\n## Steps\r\n1. Go.\r\n\r\n## Testing Contract\r\n- Order \(tdd, from the team/,
  );
  expect(stamped).not.toMatch(/[^\r]\n/);
  expect(withoutContract(stamped)).toBe(plan);
});

test("whatever the plan, it shows one contract, and stamping again changes nothing", () => {
  const line = fc.constantFrom(
    "# Plan",
    "## Steps",
    "## Testing Contract",
    "### More",
    "text",
    "",
    "```",
    "<!--",
    "-->",
  );
  const property = fc.property(fc.array(line), (lines) => {
    const stamped = stamp(lines.join("\n"));
    expect(outlineOf(stamped).headings.filter(({ text }) => text === "Testing Contract")).toHaveLength(1);
    expect(stamp(stamped)).toBe(stamped);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
