import { type Document, isAlias, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from "yaml";
import { messageOf } from "../base/pawl-error.ts";
import { brokenLayer, type Layer, type RuleList, type Source, SURFACES, type Surface } from "./layer.ts";
import { schemaFor } from "./schema.ts";
import { SCOPE_NAMES, SCOPES } from "./scopes.ts";

const MOST_CHARACTERS = 128_000;
const MOST_RULES = 2000;

type Path = PropertyKey[];

/** Never throws: what is wrong with the text becomes the layer's fault. */
export function parseLayer(text: string, source: Source): Layer {
  const broken = (line: number, message: string): Layer => brokenLayer(source, { line, message });
  if (text.length > MOST_CHARACTERS) return broken(1, `A policy may have ${MOST_CHARACTERS} characters at most.`);
  const lineCounter = new LineCounter();
  const clean = text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
  const document = parseDocument(clean, { lineCounter, prettyErrors: false, logLevel: "error" });
  const lineAt = (offset: number): number => lineCounter.linePos(Math.min(offset, clean.trimEnd().length)).line;
  const lineOf = (path: Path): number => lineAt(offsetOf(document, path));
  const notYaml = (offset: number, cause: string): Layer =>
    broken(lineAt(offset), `This is not valid YAML (${cause}). Indent with spaces, and put each pattern in quotes.`);

  const [problem] = [...document.errors, ...document.warnings];
  if (problem)
    return notYaml(
      problem.pos[0],
      problem.code === "MULTIPLE_DOCS" ? "a second --- starts another document" : problem.message,
    );
  let data: unknown;
  try {
    data = document.toJS();
  } catch (error) {
    return notYaml(danglingAliasIn(document), messageOf(error));
  }
  const [issue] = schemaFor(source.origin).safeParse(data).error?.issues ?? [];
  if (issue) {
    const path = issue.code === "unrecognized_keys" ? [...issue.path, ...issue.keys.slice(0, 1)] : issue.path;
    const owner = issue.path.filter((key) => typeof key === "string").join(".");
    return broken(lineOf(path), `${owner || "A policy"} ${issue.message}`);
  }
  const sections = [undefined, ...SURFACES].map((surface) => sectionOf(data, surface, lineOf));
  const lists = sections.flatMap((section) => section.lists);
  const excess = lists.flatMap(({ rules }) => rules)[MOST_RULES];
  if (excess) return broken(excess.line ?? 1, `A policy may have ${MOST_RULES} rules at most.`);
  return { origin: source.origin, file: source.file, lists, disabled: sections.flatMap((section) => section.disabled) };
}

function sectionOf(
  data: unknown,
  surface: Surface | undefined,
  lineOf: (path: Path) => number,
): Pick<Layer, "lists" | "disabled"> {
  const top = surface ? ["surfaces", surface] : [];
  const only = surface && { surface };
  const entries = (path: Path): { pattern: string; line: number }[] | undefined => {
    const value = path.reduce((inner, key) => (inner as Record<PropertyKey, unknown> | null)?.[key], data);
    if (value === undefined || value === null) return undefined;
    return ([value].flat() as string[]).map((text, at) => ({ pattern: text.trim(), line: lineOf([...path, at]) }));
  };
  const lists: RuleList[] = [];
  for (const scope of SCOPE_NAMES) {
    const { floor } = SCOPES[scope].shape;
    for (const keys of scope.includes(".") ? [[scope], scope.split(".")] : [[scope]]) {
      for (const effect of floor ? (["allow"] as const) : (["deny", "ask", "allow"] as const)) {
        const path = [...top, ...keys, ...(floor ? [] : [effect])];
        const rules = entries(path);
        if (rules) lists.push({ scope, effect, ...only, line: lineOf(path), rules });
      }
    }
  }
  const disabled = entries([...top, "disable"]) ?? [];
  return { lists, disabled: disabled.map(({ pattern, line }) => ({ name: pattern, line, ...only })) };
}

/** Where the last key or item of the path is written, or the nearest thing above it. */
function offsetOf(document: Document, path: Path): number {
  let node: unknown = document.contents;
  let offset = document.contents?.range?.[0] ?? 0;
  for (const key of path) {
    if (isAlias(node)) node = node.resolve(document);
    const pair = isMap(node)
      ? node.items.find((item) => isScalar(item.key) && String(item.key.value) === key)
      : undefined;
    const written = isSeq(node) ? node.items[Number(key)] : pair?.key;
    if (!isNode(written)) break;
    offset = written.range?.[0] ?? offset;
    node = pair ? pair.value : written;
  }
  return offset;
}

/** An unquoted glob that starts with a star reads as an alias of nothing. */
function danglingAliasIn(document: Document): number {
  let offset = 0;
  visit(document, {
    Alias: (_, alias) => {
      if (alias.resolve(document)) return undefined;
      offset = alias.range?.[0] ?? 0;
      return visit.BREAK;
    },
  });
  return offset;
}
