import type { Reported } from "./reported.ts";

const CARGO_STATUS: Record<string, Reported["status"]> = { ok: "passed", FAILED: "failed", ignored: "skipped" };

/** Stable Rust has no machine format, so this reads the line that its harness prints for each test. */
export function readCargo(text: string): Reported[] {
  const tests: Reported[] = [];
  let target: string | undefined;
  for (const line of text.split("\n")) {
    const [, source, crate] = /^ +Running (?:unittests )?(\S+) \(.*\/([^/]+)-[0-9a-f]+\)$/.exec(line) ?? [];
    target = source ? `${crate} ${source}` : (/^ +(Doc-tests \S+)$/.exec(line)?.[1] ?? target);
    const [, name, word = ""] = /^test (.+?)(?: \(line \d+\))?(?: - [a-z ]+)? \.\.\. (\w+)/.exec(line) ?? [];
    const status = CARGO_STATUS[word];
    if (target && status) tests.push({ name: `${target} > ${name}`, status });
    const unbuilt = /^error: could not compile (`.+?`(?: \(.+?\))?)/.exec(line)?.[1];
    if (unbuilt) tests.push({ name: unbuilt.replaceAll("`", ""), status: "error" });
  }
  return tests;
}

/** Maven, Gradle and MSBuild write no report for tests that did not compile. */
export function readUnbuilt(text: string): Reported[] {
  const signs = [
    /^\[ERROR\] Failed to execute goal \S+:(?:testC|c)ompile .* on project (\S+): Compilation failure/gm,
    /^> Task (\S*:compile\w+) FAILED$/gm,
    /: error (?:CS|FS)\d+: .*\[.*?([^/]+proj)\]$/gm,
  ];
  const names = new Set(signs.flatMap((sign) => [...text.matchAll(sign)].map(([, name = ""]) => name)));
  return [...names].map((name) => ({ name, status: "error" }));
}

/** The innermost points of a TAP stream, each named after the subtests or tape's heading around it. */
export function readTap(text: string): Reported[] {
  if (!/^TAP version \d+$/m.test(text)) return [];
  const tests: Reported[] = [];
  const headings: string[] = [];
  /** For each depth, whether a point has failed there since the last point further out. */
  const failedAt: boolean[] = [];
  for (const line of text.split("\n")) {
    const [, indent = "", rest = ""] = /^((?: {4})*)(.*)$/.exec(line) ?? [];
    const depth = indent.length / 4;
    const heading = /^# (?:Subtest: )?(.+)$/.exec(rest)?.[1];
    if (heading) headings.splice(depth, headings.length, heading);
    const [point, not, name = "", directive = ""] = /^(not )?ok \d+(?: -)? ?(.*?)(?: # (.*))?$/.exec(rest) ?? [];
    if (!point) continue;
    const isSummary = failedAt.length > depth + 1 && (!not || failedAt[depth + 1]);
    failedAt[depth] ||= Boolean(not);
    failedAt.length = depth + 1;
    if (headings[depth] === name) headings.length = depth;
    const isFile = /^\S+\.[cm]?[jt]sx?$/.test(name);
    if (isSummary || (isFile && !not)) continue;
    const path = [...headings.slice(0, depth + 1).filter((outer) => outer !== name), name].join(" > ");
    const failure = isFile ? "error" : "failed";
    tests.push({ name: path, status: /^(?:skip|todo)/i.test(directive) ? "skipped" : not ? failure : "passed" });
  }
  return tests;
}
