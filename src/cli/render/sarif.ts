import { join } from "node:path";
import packageJson from "../../../package.json" with { type: "json" };
import type { CheckReport } from "../../runs/folder-check/report.ts";

const LEVELS = { require: "error", warn: "warning", observe: "note" };

/** SARIF 2.1.0. `from` is the checked folder as seen from where the command runs, which in CI is the repository's root. */
export function sarifOf({ checks }: CheckReport, from: string): object {
  const location = (file = "."): object => ({ uri: join(from, file).split("/").map(encodeURIComponent).join("/") });
  const files = new Map(checks.flatMap((check) => Object.entries(check.files)));
  const run = {
    tool: { driver: { name: "Pawl", version: packageJson.version, rules: checks.map(({ name }) => ({ id: name })) } },
    invocations: [{ executionSuccessful: checks.every(({ status }) => status !== "not_verified") }],
    artifacts: [...files].map(([file, digest]) => ({ location: location(file), hashes: { "sha-256": digest } })),
    results: checks.flatMap(({ name, findings }, ruleIndex) =>
      findings.map(({ file, line = 1, problem, fix, level = "require" }) => ({
        ruleId: name,
        ruleIndex,
        level: LEVELS[level],
        message: { text: `${problem} ${fix}` },
        locations: [{ physicalLocation: { artifactLocation: location(file), region: { startLine: line } } }],
      })),
    ),
  };
  return { $schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs: [run] };
}
