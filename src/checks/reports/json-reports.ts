import * as z from "zod/mini";
import type { Reported } from "./reported.ts";

const ownLine = z.object({
  file: z.optional(z.string()),
  name: z.string(),
  status: z.enum(["passed", "failed", "skipped", "error"]),
});

const jestReport = z.object({
  testResults: z.array(
    z.object({
      name: z.string(),
      status: z.string(),
      assertionResults: z.array(
        z.object({ ancestorTitles: z.array(z.string()), title: z.string(), status: z.string() }),
      ),
    }),
  ),
});

const goEvent = z.object({
  Action: z.string(),
  Package: z.optional(z.string()),
  Test: z.optional(z.string()),
  Output: z.optional(z.string()),
});

/** A test that starts and never ends took its process down with it. */
const GO_ACTIONS: Record<string, Reported["status"]> = {
  run: "failed",
  pass: "passed",
  fail: "failed",
  skip: "skipped",
};
/** Before 1.24, Go reports this as plain text among the events. */
const GO_UNBUILT = /^FAIL\s+(\S+) \[(?:build|setup) failed\]$/gm;

/** What Pawl's own reporters for node:test and mocha write: one test on each line. */
export function readOwn(text: string): Reported[] {
  return text.split("\n").flatMap((line) => valueIn(ownLine, line) ?? []);
}

/** jest's `--json`, which vitest writes too. */
export function readJest(text: string): Reported[] {
  return (valueIn(jestReport, text)?.testResults ?? []).flatMap(({ name: file, status, assertionResults }) => {
    const tests = assertionResults.map(
      ({ ancestorTitles, title, status }): Reported => ({
        file,
        name: [...ancestorTitles, title].filter(Boolean).join(" > "),
        status: status === "passed" || status === "failed" ? status : "skipped",
      }),
    );
    const isBroken = status === "failed" && !tests.some((test) => test.status === "failed");
    return isBroken ? [...tests, { file, name: "", status: "error" }] : tests;
  });
}

/** `go test -json`. */
export function readGo(text: string): Reported[] {
  const tests = new Map<string, Reported>();
  const failed = new Set([...text.matchAll(GO_UNBUILT)].map(([, name = ""]) => name));
  for (const { Action, Package = "", Test } of text.split("\n").flatMap((line) => valueIn(goEvent, line) ?? [])) {
    const [status, name] = [GO_ACTIONS[Action], `${Package} > ${Test}`];
    if (status && Test) tests.set(name, { name, status });
    else if (Action === "fail") failed.add(Package);
  }
  for (const { name, status } of tests.values()) if (status === "failed") failed.delete(name.split(" > ")[0] ?? "");
  return [...tests.values(), ...[...failed].map((name): Reported => ({ name, status: "error" }))];
}

/** What `go test` would have printed without `-json`. */
export function printedByGo(text: string): string {
  return text
    .split("\n")
    .map((line) => (line.startsWith("{") ? (valueIn(goEvent, line)?.Output ?? "") : `${line}\n`))
    .filter((line) => !/^\s*(?:=== [A-Z]+ |--- PASS)/.test(line))
    .join("");
}

/** A runner that was stopped leaves its last line cut short. */
function valueIn<Value>(schema: z.ZodMiniType<Value>, json: string): Value | undefined {
  try {
    return schema.parse(JSON.parse(json));
  } catch {
    return undefined;
  }
}
