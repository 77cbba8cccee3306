import type { CheckFinding } from "../result.ts";
import { fromRoot, type Place } from "./reported.ts";

const FILE = String.raw`(?<file>[^\s:(][^\n:(]*\.\w+)`;

/** Each names `file`, `line` and `problem`. */
const FORMS = [
  // tsc, MSBuild
  String.raw`^${FILE}\((?<line>\d+),\d+\): (?<problem>error .+)$`,
  // cargo, ruff
  String.raw`^(?<problem>\S.*)\n *--> ${FILE}:(?<line>\d+):\d+$`,
  // biome
  String.raw`^${FILE}:(?<line>\d+):\d+ (?<rule>\S+) .*━+\n\s*[×✖!⚠] (?<problem>.+)$`,
  // Maven
  String.raw`^\[ERROR\] ${FILE}:\[(?<line>\d+),\d+\] (?<problem>.+)$`,
  // mypy, go vet, pyright, compilers, and tsc with --pretty
  String.raw`^(?:vet: | +(?=\S+ - ))?${FILE}:(?<line>\d+)(?::\d+)?(?::| -) (?!note:)(?<problem>.+)$`,
].map((form) => new RegExp(form, "gm"));

/** eslint names a file once, above its faults. */
const ESLINT_FILE = /^(\S.*\.\w+)\n((?: +\d+:\d+ +(?:error|warning) .*\n?)+)/gm;

/** The faults that a linter or compiler placed in one of the project's `files`. `output` has no path of the checkout. */
export function readDiagnostics(output: string, place: Place, files: Set<string>): Omit<CheckFinding, "fix">[] {
  const listed = [...output.matchAll(ESLINT_FILE)].flatMap(([, file, faults = ""]) =>
    [...faults.matchAll(/^ +(?<line>\d+):\d+ +(?<problem>.+)$/gm)].map(({ groups }) => ({ file, ...groups })),
  );
  const found: Record<string, string | undefined>[] = [
    ...listed,
    ...FORMS.flatMap((form) => [...output.matchAll(form)].map(({ groups }) => ({ ...groups }))),
  ];
  const findings = found.flatMap(({ file: path = "", line, problem = "", rule }) => {
    const file = [fromRoot(path, place), path].find((candidate) => files.has(candidate));
    const words = `${problem}${rule ? ` (${rule})` : ""}`.replace(/\s+/g, " ").trim().slice(0, 300);
    return file ? [{ file, line: Number(line), problem: words }] : [];
  });
  return [...new Map(findings.map((finding) => [JSON.stringify(finding), finding])).values()];
}
