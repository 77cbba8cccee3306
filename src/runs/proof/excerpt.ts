const FAILURE_CHARS = 3500;
const ENDING_CHARS = 1000;
const LINE_CHARS = 400;

const NOISE =
  /^\s*(?:(?:at )?.*\(node:[\w/]+:\d+:\d+\)|(?:at )?(?:async )?node:[\w/]+:\d+:\d+|duration_ms: .*|npm (?:notice|warn).*|.*\/command-\w+\/reports\/\S+[ -]*)$/;
const PASSED = /^\s*(?:ok \d+|# Subtest: |[✔✓√] |PASS |\(pass\) |---$|\.\.\.$|type: '(?:test|suite)'$)/;
/** Best first: a runner's own account of its failures, then a failed test, then any error. */
const FAILURE_SIGNS = [
  /^(?:✖ failing tests:|⎯+ (?:Failed|Unhandled)|\s*\d+ failing$|Failures:$|=+ (?:FAILURES|ERRORS) |\s*● (?!Console))/,
  /^\s*(?:not ok \d+|[✖✘×] |FAIL\b)/,
  /\b(?:\w*Error|error|ERR_\w+)\b/,
];

/** Makes the paths in a command's output relative to the folder that `roots` spell. */
export function withoutRoots(output: string, roots: string[]): string {
  let text = output;
  for (const root of roots) {
    text = text
      .replaceAll(`file://${encodeURI(root)}/`, "")
      .replaceAll(`${root}/`, "")
      .replaceAll(root, ".");
  }
  return text;
}

/** The part of a command's output that explains how it went. */
export function excerpt(output: string, failed: boolean): string {
  const lines = output
    .split(/\r\n?|\n/)
    .map((line) => (line.length > LINE_CHARS ? `${line.slice(0, LINE_CHARS)}…` : line.trimEnd()))
    .filter((line, index, all) => !NOISE.test(line) && (line !== "" || all[index - 1] !== ""));
  const whole = lines.join("\n").trim();
  if (whole.length <= (failed ? FAILURE_CHARS : 0) + ENDING_CHARS) return whole;
  if (!failed) return `…\n${endOf(whole, ENDING_CHARS)}`;

  const telling = lines.filter((line) => !PASSED.test(line));
  const first = FAILURE_SIGNS.map((sign) => telling.findIndex((line) => sign.test(line))).find((index) => index >= 0);
  if (first === undefined) return `…\n${endOf(whole, FAILURE_CHARS + ENDING_CHARS)}`;
  // A crash is printed before the line that reports its file as failed.
  const lead = endOf(telling.slice(0, first).join("\n"), ENDING_CHARS);
  const rest = `${lead}\n${telling.slice(first).join("\n")}`.trim();
  if (rest.length <= FAILURE_CHARS + ENDING_CHARS) return `…\n${rest}`;
  return `…\n${rest.slice(0, rest.lastIndexOf("\n", FAILURE_CHARS))}\n…\n${endOf(rest, ENDING_CHARS)}`;
}

function endOf(text: string, length: number): string {
  return text.length <= length ? text : text.slice(text.indexOf("\n", text.length - length) + 1);
}
