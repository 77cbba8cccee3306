import { CORE_SCHEMA, load, type YAMLException } from "js-yaml";
import { type Document, isMap, isNode, isScalar, parseDocument } from "yaml";
import type * as z from "zod/mini";
import english from "zod/v4/locales/en.js";
import { badInput, messageOf, type PawlError } from "../base/pawl-error.ts";
import type { CheckFinding } from "../checks/result.ts";

// Every run reads some sixty documents, which js-yaml does five times faster from cold. Only `yaml` knows where a
// value stands, so it is asked once there is a fault to place.

/** YAML or JSON, and where it stands: `line` is that of its first line in the file. */
export interface Source {
  file: string;
  text: string;
  line?: number;
}

const MOST_FINDINGS = 20;

type Path = PropertyKey[];

/** Pure. The value, or every fault with its line. An empty text is an empty mapping. */
export function readYaml<Value>(
  schema: z.ZodMiniType<Value>,
  source: Source,
): { value: Value; findings?: undefined } | { findings: [CheckFinding, ...CheckFinding[]] } {
  const { file } = source;
  let data: unknown;
  try {
    data = load(source.text, { schema: CORE_SCHEMA }) ?? {};
  } catch (error) {
    const { reason, mark } = error as Partial<YAMLException>;
    const line = lineAt(source, Math.min(mark?.position ?? 0, source.text.trimEnd().length));
    const fix = "Mend the syntax there or just above. A value with a colon, a hash or a leading * needs quotes.";
    return { findings: [{ file, line, problem: `It cannot be read: ${reason ?? messageOf(error)}.`, fix }] };
  }
  const parsed = schema.safeParse(data, { error: wording, reportInput: true });
  if (parsed.success) return { value: parsed.data };
  const document = parseDocument(source.text);
  const findings = parsed.error.issues.slice(0, MOST_FINDINGS).map((issue): CheckFinding => {
    const path = issue.code === "unrecognized_keys" ? [...issue.path, ...issue.keys.slice(0, 1)] : issue.path;
    const line = lineAt(source, offsetOf(document, path));
    const name = path.length > 0 ? `"${path.filter((key) => typeof key === "string").join(".")}"` : "The text";
    const unknown = issue.code === "unrecognized_keys";
    const fault = unknown ? "is not a known field" : issue.input === undefined ? "is missing" : "is not valid";
    const given =
      issue.code === "invalid_value" && typeof issue.input === "string" ? ` as ${JSON.stringify(issue.input)}` : "";
    return { file, line, problem: `${name} ${fault}${given}.`, fix: issue.message };
  });
  // A misspelt field is also a missing one, and the misspelling is the better thing to say first.
  findings.sort((a, b) => Number(a.problem.endsWith("missing.")) - Number(b.problem.endsWith("missing.")));
  return { findings: findings as [CheckFinding, ...CheckFinding[]] };
}

/** As `readYaml`, for a file of the user's: the first fault is thrown. */
export function requireYaml<Value>(schema: z.ZodMiniType<Value>, source: Source, code: string): Value {
  const read = readYaml(schema, source);
  if (read.findings) throw refusal(code, read.findings[0]);
  return read.value;
}

export function refusal(code: string, { file, line, problem, fix }: CheckFinding): PawlError {
  return badInput(code, `${file}${line ? `:${line}` : ""}: ${problem}`, fix);
}

/** The line of the value at this path, or of the nearest thing around it. */
export function lineOf(source: Source, path: Path): number {
  return lineAt(source, offsetOf(parseDocument(source.text), path));
}

const KINDS: Record<string, string> = {
  string: "text, in quotes if it looks like a number",
  array: "a list, such as [a, b]",
  tuple: "a list, such as [a, b]",
  object: "fields with their values",
  record: "fields with their values",
  boolean: "true or false",
  int: "a whole number",
};

const wording: z.core.$ZodErrorMap = (issue) => {
  if (issue.code === "invalid_value") return `Use one of: ${issue.values.join(", ")}.`;
  if (issue.code === "invalid_type") return `Give ${KINDS[issue.expected] ?? `a ${issue.expected}`}.`;
  if (issue.code !== "unrecognized_keys") return `${english().localeError(issue)}.`;
  const { shape } = (issue.inst as z.core.$ZodObject)._zod.def;
  return `Remove it, or use one of: ${Object.keys(shape).join(", ")}.`;
};

function offsetOf(document: Document, path: Path): number {
  if (path.length === 0) return 0;
  const parent = document.getIn(path.slice(0, -1), true);
  const pair = isMap(parent) ? parent.items.find(({ key }) => isScalar(key) && key.value === path.at(-1)) : undefined;
  const node = pair?.key ?? document.getIn(path, true);
  return isNode(node) && node.range ? node.range[0] : offsetOf(document, path.slice(0, -1));
}

function lineAt({ text, line = 1 }: Source, offset: number): number {
  return line + text.slice(0, offset).split("\n").length - 1;
}
