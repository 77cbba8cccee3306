import { XMLParser } from "fast-xml-parser";
import type { Reported } from "./reported.ts";

interface Element {
  tag: string;
  attributes: Record<string, string | undefined>;
  children: Element[];
}

const TRX_OUTCOMES: Record<string, Reported["status"]> = {
  Passed: "passed",
  NotExecuted: "skipped",
  Inconclusive: "skipped",
  Error: "error",
};

/** As Maven and Gradle write it, where `error` is any exception but an assertion's. */
export function readJunit(text: string): Reported[] {
  return elements(text, "testcase").map((test) => {
    const { classname, name = "" } = test.attributes;
    const status = name === "" || name === "initializationError" ? "error" : statusOf(test, "failed");
    return { name: [classname, name].filter(Boolean).join(" > "), status };
  });
}

/** As pytest writes it, where `error` is a file that could not be collected or a fixture that broke. */
export function readPytest(text: string): Reported[] {
  return elements(text, "testcase").map((test) => {
    const { classname = "", name = "", file } = test.attributes;
    const module = file?.replace(/\.py$/, "").replaceAll("/", ".") ?? "";
    const owner = `${classname}.`.startsWith(`${module}.`) ? classname.slice(module.length + 1) : classname;
    const names = classname === "" && file ? [] : [owner, name];
    return { file, name: names.filter(Boolean).join(" > "), status: statusOf(test, "error") };
  });
}

/** Visual Studio's format, which `dotnet test` writes. */
export function readTrx(text: string): Reported[] {
  return elements(text, "UnitTestResult").map(({ attributes: { testName = "", outcome = "" } }) => ({
    name: testName,
    status: TRX_OUTCOMES[outcome] ?? "failed",
  }));
}

function statusOf({ children }: Element, onError: Reported["status"]): Reported["status"] {
  const has = (name: string): boolean => children.some(({ tag }) => tag === name);
  if (has("failure")) return "failed";
  if (has("error")) return onError;
  return has("skipped") ? "skipped" : "passed";
}

function elements(text: string, tag: string): Element[] {
  // Entities are left to `unescaped`: the parser would expand those that a report defines for itself.
  const options = { preserveOrder: true, ignoreAttributes: false, attributeNamePrefix: "", processEntities: false };
  const find = (element: Element): Element[] => (element.tag === tag ? [element] : element.children.flatMap(find));
  try {
    return treeOf(new XMLParser(options).parse(text)).flatMap(find);
  } catch {
    return [];
  }
}

function treeOf(nodes: unknown): Element[] {
  return (Array.isArray(nodes) ? nodes : []).flatMap(({ ":@": given = {}, ...rest }) => {
    const attributes = Object.fromEntries(Object.entries(given).map(([name, value]) => [name, unescaped(`${value}`)]));
    return Object.entries(rest).map(([tag, children]) => ({ tag, attributes, children: treeOf(children) }));
  });
}

function unescaped(text: string): string {
  const named: Record<string, string> = { lt: "<", gt: ">", amp: "&", quot: '"', apos: "'" };
  return text.replace(/&(lt|gt|amp|quot|apos);/g, (whole, name: string) => named[name] ?? whole);
}
