import { join } from "node:path";
import { counted } from "../../base/text.ts";
import type { CheckReport } from "../../runs/folder-check/report.ts";
import { indented, type Lines, paint, plain } from "../output.ts";

const FORMATS = { "aidlc-1": "AI-DLC 1", "aidlc-2": "AI-DLC 2", pawl: "Pawl run", kiro: "Kiro spec" };
const STATUSES = {
  pass: ["green", "pass"],
  fail: ["red", "fail"],
  not_verified: ["red", "not verified"],
  not_applicable: ["dim", "does not apply"],
} as const;

export function renderCheck({ folders, checks }: CheckReport, directory: string): Lines {
  const shown = (path = ""): string => join(plain(directory), path);
  const width = Math.max(...checks.map(({ name }) => name.length));
  return [
    folders.map(
      ({ path, format, tasks }) =>
        `${shown(path)}: ${FORMATS[format]}${tasks ? `, ${tasks.done} of ${counted(tasks.total, "task")} done` : ""}`,
    ),
    folders.length > 0 && "",
    checks.flatMap(({ name, findings }) =>
      findings.map(({ file, line, problem, fix }) => [
        `${shown(file)}:${line}: ${problem.trimEnd()} ${paint("dim", `[${name}]`)}`,
        indented(fix),
        "",
      ]),
    ),
    checks.map(({ name, status, findings, files, rules = [] }) => {
      const [style, word] = STATUSES[status];
      const seen = Object.keys(files).length;
      const counts = [
        findings.length > 0 && counted(findings.length, "finding"),
        seen > 0 && `${counted(seen, "file")} read`,
      ];
      const detail = counts.filter(Boolean).join(", ");
      return [
        `${name.padEnd(width)}  ${paint(style, word)}${detail && ` (${detail})`}`,
        rules.map((rule) => `  ${rule.name} (${rule.level}): ${STATUSES[rule.status][1]}`),
      ];
    }),
  ];
}
