import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bundled } from "../../src/runs/bundled.ts";
import { loadMethod } from "../../src/runs/project/load-method.ts";
import { onWindows, projectWith, refusalOf } from "./project.ts";

const stock = (path: string): string => readFileSync(bundled("method", path), "utf8");
const load = (files: Record<string, string>) =>
  loadMethod(
    projectWith(Object.fromEntries(Object.entries(files).map(([path, text]) => [`.pawl/method/${path}`, text]))),
  );

const THREATS = `---
number: "2.6.1"
name: Threat model
phase: inception
checkpoint: Design and units
parts:
  - role: devsecops
    requires: [components]
    produces:
      - { id: threats, lines: [10, 20, 40] }
---
# Procedure

Follow the input.

\`\`\`sh
# Not a section
\`\`\`

# Template: threats

\`\`\`md
# Threats

## Ways in
<who can send what>
\`\`\`
`;
const CAREFUL = stock("profiles/bugfix.yaml").replace("stages:\n", "stages:\n  - threat-model\n");

test("a project adds a stage, a profile, a role and a template, and weakens nothing", () => {
  const template =
    "# Requirements\n\n## Today\n<what is>\n\n## Required\n- FR1: <what must be>\n\n## Legal\n<the law>\n";
  const files = {
    "stages/threat-model.md": THREATS,
    "profiles/careful.yml": CAREFUL,
    "roles/developer.md": "You write Go.",
    "templates/requirements.md": template,
    "README.md": "Ours.",
    "stages/.DS_Store": "\0",
  };
  const { method, weakens } = load(files);
  expect(weakens).toEqual([]);
  expect(method.profiles.careful.stages.slice(4, 7)).toEqual([
    "requirements-analysis",
    "threat-model",
    "code-generation",
  ]);
  expect(method.stages["threat-model"].parts[0]).toMatchObject({
    author: { procedure: "Follow the input.\n\n```sh\n# Not a section\n```" },
    consumes: ["components"],
    checks: ["required-sections", "length", "traceability", "claim-sources"],
  });
  expect(method.stages["requirements-analysis"].parts[0].produces[0].template).toBe(template);
  expect([method.roles.developer, method.viewpoints.developer]).toEqual([
    "You write Go.",
    "the developer who must build it",
  ]);
  const saved = Object.entries(files).map(([path, text]) => [path.replace(".md", ".MD"), onWindows(text)]);
  expect(load(Object.fromEntries(saved))).toEqual({ method, weakens });
});

test("a plain copy of a file changes nothing", () => {
  const paths = ["stages/code-generation.md", "profiles/express.yaml", "jobs/review.md", "roles/product-lead.md"];
  expect(load(Object.fromEntries(paths.map((path) => [path, onWindows(stock(path))])))).toEqual(loadMethod());
});

test.each([
  ["name:", "nme:", /:3: "nme" is not a known field. .* number, name, phase/],
  ['"2.6.1"', "2.10", /:2: "number" is not valid. Give a number in quotes/],
  ['"2.6.1"', '"2.6"', /:2: The number 2.6 belongs to both domain-design and threat-model/],
  ['"2.6.1"', '"2.5.1"', /:8: threat-model reads "components", which domain-design \(2.6\) has not written/],
  ['"2.6.1"', '"3.2.1"', /:2: threat-model runs once, but lies among the per-unit stages/],
  ["checkpoint: Design and units\n", "", /names no checkpoint. .* Ideation, Requirements/],
  ["devsecops", "hacker", /:7: There is no role "hacker". Add roles\/hacker.md/],
  ["devsecops", "toString", /There is no role "toString"/],
  ["[components]", "[parts-list]", /:8: threat-model reads "parts-list", which no stage produces/],
  ["[components]", "[components", /:9: It cannot be read/],
  ["requires: [components]", "checks: [spelling]", /:8: There is no check "spelling". .*units, tests/],
  ["requires: [components]", 'writes: ["../x/**"]', /:8: "..\/x\/\*\*" is not a glob/],
  ["requires: [components]", 'writes: ["src/[a"]', /:8: "src\/\[a" is not a glob/],
  ["requires: [components]", "operation: true", /:8: A stage runs a command only with both/],
  ["id: threats", "id: ../threats", /:10: "parts.produces.id" is not valid. Use at most 64/],
  [/(?<=: )threats/g, "decisions", /:10: The document "decisions" belongs to both/],
  ["40] }", "40], ids: covers }", /:10: .* reads no document that defines any. .* requirements/],
  ["[10, 20, 40]", "[10]", /:10: .* Give three budgets/],
  ["# Procedure", "# Steps", /has no "# Procedure" section/],
  ["# Template", "# Review\n\nLook.\n\n# Template", /:20: Nothing uses the section "# review"/],
  ["\n---\n#", "\n#", /front matter is never closed/],
])("a stage with %s as %j is refused with its place and cure", (from, to, told) => {
  const refusal = refusalOf(() => load({ "stages/threat-model.md": THREATS.replace(from, to) }));
  expect(refusal).toMatch(/^bad-method .pawl\/method\/stages\/threat-model.md:/);
  expect(refusal).toMatch(told);
});

test.each([
  ["profiles/a.yaml", CAREFUL, /a.yaml:\d+: There is no stage "threat-model"/],
  ["profiles/a.yaml", "purpose: x\ndepth: minimal\nstages: [code-generation]", /a.yaml:3: .* nothing merges and tests/],
  ["templates/needs.md", "# A", /needs.md: No stage produces "needs"/],
  ["stage/a.md", "a", /stage\/a.md: A method has no such file/],
  ["roles/My Role.md", "a", /"my role" cannot be a name/],
  ["jobs/reveiw.md", "a", /Nothing reads it. Use: author, contribute, review/],
  ["jobs/review.md", "\n", /It is empty/],
  [
    "stages/domain-design.md",
    stock("stages/domain-design.md").replace(/(?<=: )decisions/g, "choices"),
    /domain-design.md.*units-generation reads "decisions", which no stage produces/,
  ],
])("%s is refused (%#)", (path, text, told) => {
  expect(refusalOf(() => load({ "jobs/author.md": "Work.", [path]: text }))).toMatch(told);
});

test.each(["method", "method/roles"])("a link at .pawl/%s is not followed", (path) => {
  const folder = projectWith({ "elsewhere/developer.md": "You are someone else." });
  mkdirSync(join(folder, ".pawl", path, ".."), { recursive: true });
  symlinkSync(join(folder, "elsewhere"), join(folder, ".pawl", path));
  expect(refusalOf(() => loadMethod(folder))).toContain(`.pawl/${path} is a link`);
});

const CODE = "stages/code-generation.md";

test.each([
  [CODE, "class: adversarial", "class: advisory", "code-generation/code: its review is only advisory."],
  [
    CODE,
    "ask what they miss",
    "relax",
    "code-generation/code: its reviewer, or what the reviewer is told, is replaced.",
  ],
  [
    CODE,
    "writes_source: true",
    "$&\n    checks: [required-sections, length, traceability, upstream-coverage, claim-sources, regression, new-tests, lint, types, standards]",
    "code-generation/code: the tests check is removed.",
  ],
  [CODE, ", commands: true", "", "code-generation/plan: the commands in unit-test-instructions are not run."],
  [CODE, ", stamped: true", "", "code-generation/plan: code-generation-plan carries no testing contract."],
  [CODE, "[24, 36", "[0, 36", "code-generation/plan: code-generation-plan is waived at minimal depth."],
  [CODE, "title: Code plan", "$&\n    writes_source: true", "code-generation/plan: it may write any source file."],
  [
    CODE,
    "title: Code\n",
    "$&    conditional: true\n",
    "code-generation/code: its author may declare that it does not apply.",
  ],
  [CODE, "essential: true\n", "", "code-generation: it can be skipped."],
  [
    "stages/build-and-test.md",
    "[unit-test-instructions]",
    "[]",
    "build-and-test: it is no longer held to unit-test-instructions.",
  ],
  ["stages/ci-pipeline.md", "writes: [", 'writes: ["src/**",', "ci-pipeline: it may write src/**."],
  ["stages/feasibility.md", "Ideation", "Requirements", 'feasibility: it is no longer settled at the stop "Ideation".'],
  ["stages/user-stories.md", "mode: mob", "mode: inline", "user-stories: its supporting roles have less say."],
  ["roles/product-lead.md", "You look", "You never look", "The text of the reviewer product-lead is replaced."],
  ["jobs/review.md", "defects", "nothing", "What every review job is told first is replaced."],
  ["profiles/bugfix.yaml", "review_cap: advisory", "review_cap: none", "Profile bugfix: nothing is reviewed."],
  ["profiles/bugfix.yaml", "  - requirements-analysis\n", "", "Profile bugfix: it leaves out requirements-analysis."],
  ["profiles/enterprise.yaml", "pace: stage\n", "", "Profile enterprise: it no longer stops at every stage."],
])("%s with %j as %j needs the user's approval", (path, from, to, said) => {
  expect(load({ [path]: stock(path).replace(from, to) }).weakens).toEqual([said]);
});

test("a lax profile cannot take over tasks unnoticed, by being new or by gaining keywords", () => {
  const express = stock("profiles/express.yaml");
  const lost = ["documents, lint and types are not checked.", "code plans need no approval.", "nothing is reviewed."];
  const { weakens } = load({ "profiles/express.yaml": express.replace("[", "[the, "), "profiles/ours.yaml": express });
  expect(weakens).toEqual(["express", "ours"].flatMap((name) => lost.map((text) => `Profile ${name}: ${text}`)));
});
