import { join } from "node:path";
import { expect, test } from "vitest";
import { loadMethod } from "../../src/runs/project/load-method.ts";
import { readOperations } from "../../src/runs/project/operations.ts";
import { readParameters, readSwitches } from "../../src/runs/project/parameters.ts";
import { onWindows, projectWith, refusalOf } from "./project.ts";

const { method } = loadMethod();
const parameters = (text: string) => readParameters(join(projectWith({ "p.json": text }), "p.json"), method);
const operations = (text: string) => readOperations(projectWith({ ".pawl/config.yaml": text }), method);
const deploying = (fields: string): string => `operations:\n  deployment-execution:\n    ${fields}\n`;

test("the kit's parameters are read, however the file was saved", () => {
  const given = {
    project_type: "greenfield",
    test_strategy: "Standard",
    ceremony: { sensors: "off", plan_approval: true, review_cap: "none", guard_policy: "off" },
    composition: { name: "lean", add: ["market-research"], skip: ["user-stories"], strict_inputs: false },
    operations: { stages: { "deployment-execution": { argv: ["./ship"], outputs: ["out.json"], timeout_ms: 1500 } } },
  };
  const read = parameters(JSON.stringify(given));
  expect(read).toEqual({
    profile: "classic",
    projectType: "greenfield",
    testStrategy: "standard",
    switches: { sensors: false, planApproval: true, reviewCap: "none", guardPolicy: "off" },
    add: ["market-research"],
    skip: ["user-stories"],
    operations: {
      "deployment-execution": {
        command: ["./ship"],
        outputs: ["out.json"],
        seconds: 2,
        env: [],
        hosts: [],
        confined: true,
      },
    },
  });
  expect(parameters(onWindows(JSON.stringify(given, null, "\t")))).toEqual(read);
  expect(parameters("{}")).toEqual({ switches: {}, add: [], skip: [], operations: {} });
});

test.each([
  ['{"profile": "poc",\n "authority_policy": {}}', /:2: Pawl does not honour "authority_policy".*--approve/],
  ['{"projectType": "greenfield"}', /"projectType" is not a known field.*project_type/],
  ['{"ceremony": {\n"sensors": "maybe"}}', /:2: "ceremony.sensors" is not valid as "maybe". Use one of: on, off/],
  ['{"composition": {"strict_inputs": true}}', /strict_inputs.*no stricter mode/],
  ['{"operations": {"stages": {"incident-response": {"argv": ["x"]}}}}', /not a stage that runs a command/],
  ['{"profile": "poc", "profile": "mvp"}', /duplicated mapping key/],
  ['{"profile": "poc"', /:1: It cannot be read/],
  ["\n", /is empty/],
  ["[]", /is not valid. Give fields/],
])("the parameters %s are refused", (text, told) => {
  expect(refusalOf(() => parameters(text))).toMatch(told);
});

test("a missing parameters file is named", () => {
  expect(refusalOf(() => readParameters("no/such.json"))).toMatch(/^bad-parameters There is no file no\/such.json/);
});

test("switches are set by name, and the later one counts", () => {
  expect(readSwitches(["sensors=on", "Plan-Approval=OFF", "sensors=false", "review_cap=advisory"])).toStrictEqual({
    sensors: false,
    planApproval: false,
    reviewCap: "advisory",
  });
  expect(refusalOf(() => readSwitches(["sensor=off"]))).toMatch(/not a known field.*sensors, learnings/);
  expect(refusalOf(() => readSwitches(["sensors"]))).toMatch(/not name=value/);
  expect(refusalOf(() => readSwitches(["review_cap=off"]))).toMatch(/none, advisory, adversarial/);
});

test("a project's commands are read beside its other settings", () => {
  const fields = [
    "command: [npm, run, ship]",
    "timeout_s: 600",
    "env: [TOKEN]",
    "hosts: [a.example:443]",
    "isolation: trusted-host",
  ];
  expect(operations(onWindows(`other: 1\n${deploying(fields.join("\n    "))}`))).toEqual({
    "deployment-execution": {
      ...{ command: ["npm", "run", "ship"], outputs: [], seconds: 600 },
      ...{ env: ["TOKEN"], hosts: ["a.example:443"], confined: false },
    },
  });
  expect([readOperations(projectWith({})), operations("# nothing yet\n"), operations("operations:\n")]).toEqual([
    {},
    {},
    {},
  ]);
});

test.each([
  ["command: npm run ship", /config.yaml:3: .* There is no shell/],
  ["command: [npm run ship]", /no shell/],
  ['command: [make, "&&", ship]', /no shell/],
  ["command: []", /no shell/],
  ["command: [ship, 1.10]", /in quotes/],
  ["command: [ship]\n    outputs: [../x]", /:4: .* from the project root/],
  ["command: [ship]\n    env: [TOKEN=hunter2]", /^(?!.*hunter2).*only the variable's name/],
  ["command: [ship]\n    hosts: [https://a.example]", /no scheme/],
  ["command: [ship]\n    timeout_s: 4000", /timeout_s.*<=3600/],
  ["argv: [ship]", /"operations.deployment-execution.argv" is not a known field/],
])("an operation with %j is refused", (fields, told) => {
  expect(refusalOf(() => operations(deploying(fields)))).toMatch(told);
});
