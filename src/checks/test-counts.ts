import { stripVTControlCharacters } from "node:util";
import type { TestOutcome } from "./result.ts";

/** Null where the output holds no such figure. */
export interface TestCounts {
  passed: number | null;
  failed: number | null;
}

interface Summary {
  pattern: RegExp;
  read(text: string): Partial<TestCounts>;
}

/** What pnpm, bun, turbo and concurrently put before each line of a package's output. */
const LINE_PREFIX = /^(?:\S+[ :]test[\w:-]*: |\[[\w@/.:-]+\] )/gm;
const TEST_FILE = /^(?:\/.*|(?:\S*\/)?(?:tests?\/\S+|test|test-[^/\s]+|\S+[._-](?:test|spec)))\.[cm]?[jt]sx?$/;

const SUMMARIES: Summary[] = [
  // node:test as TAP or spec, tape, and mocha as TAP
  { pattern: /^[#ℹ] pass +\d+$/gm, read: (text) => ({ passed: figure(text, /(\d+)/), failed: 0 }) },
  { pattern: /^[#ℹ] (?:fail|cancelled) +\d+$/gm, read: (text) => ({ failed: figure(text, /(\d+)/) }) },
  // tap
  {
    pattern: /^# \{ total: \d+.*\}$/gm,
    read: (text) => ({ passed: figure(text, /pass: (\d+)/), failed: figure(text, /fail: (\d+)/) }),
  },
  // vitest
  { pattern: /^ *Tests {2}\d+ \w.*\(\d+\)$/gm, read: passedAndFailed },
  // jest
  { pattern: /^Tests: +.*\d+ total$/gm, read: passedAndFailed },
  // pytest
  { pattern: /^(?:=+ )?\d+ [a-z]+(?:, \d+ [a-z ]+)* in [\d.]+s\b.*$/gm, read: passedAndFailed },
  // Python's unittest
  {
    pattern: /^Ran \d+ tests? in .*\n\n(?:OK|FAILED).*$/gm,
    read: (text) => {
      const failed = figure(text, /\(failures=(\d+)/) + figure(text, /errors=(\d+)/);
      return { passed: Math.max(0, figure(text, /Ran (\d+)/) - failed - figure(text, /skipped=(\d+)/)), failed };
    },
  },
  // mocha
  {
    pattern: /^ *\d+ passing \(\w+\)(?:\n *\d+ (?:pending|failing))*$/gm,
    read: (text) => ({ passed: figure(text, /(\d+) passing/), failed: figure(text, /(\d+) failing/) }),
  },
  // ava, which does not say how many passed once one has failed
  { pattern: /^ +\d+ tests? passed$/gm, read: (text) => ({ passed: figure(text, /(\d+)/), failed: 0 }) },
  { pattern: /^ +\d+ tests? failed$/gm, read: (text) => ({ failed: figure(text, /(\d+)/) }) },
  // uvu
  {
    pattern: /^ +Total: +\d+\n +Passed: +\d+$/gm,
    read: (text) => {
      const passed = figure(text, /Passed: +(\d+)/);
      return { passed, failed: figure(text, /Total: +(\d+)/) - passed };
    },
  },
  // jasmine
  {
    pattern: /^\d+ specs?, \d+ failures?.*$/gm,
    read: (text) => {
      const failed = figure(text, /(\d+) failure/);
      return { passed: Math.max(0, figure(text, /(\d+) spec/) - failed - figure(text, /(\d+) pending/)), failed };
    },
  },
  // bun
  {
    pattern: /^ +\d+ pass\n(?: +\d+ [a-z ]+\n)*? +\d+ fail$/gm,
    read: (text) => ({ passed: figure(text, /(\d+) pass/), failed: figure(text, /(\d+) fail/) }),
  },
];

/** Adds up every summary in the output, since one command can start several runners. */
export function countTests(output: string): TestCounts {
  const text = stripVTControlCharacters(output).replaceAll("\r\n", "\n").replace(LINE_PREFIX, "");
  const found = SUMMARIES.flatMap(({ pattern, read }) => (text.match(pattern) ?? []).map(read));
  const passed = total(found.map((counts) => counts.passed));
  return {
    passed: passed === null ? null : Math.max(0, passed - filesWithoutTests(text) - skippedByTape(text)),
    failed: total(found.map((counts) => counts.failed)),
  };
}

/** A runner's own report goes first, but it cannot hide a failure that another runner in the command printed. */
export function countReported(tests: TestOutcome[] | undefined, output: string): TestCounts {
  const printed = countTests(output);
  if (tests === undefined) return printed;
  const count = (wanted: TestOutcome["status"]): number => tests.filter(({ status }) => status === wanted).length;
  const failed = count("failed") + count("error") > 0 ? count("failed") : (printed.failed ?? 0);
  return { passed: count("passed"), failed };
}

/** node:test reports a file that defines no test as one passing test, named after the file. */
function filesWithoutTests(text: string): number {
  const tap = /^# duration_ms /m.test(text) ? [...text.matchAll(/^# Subtest: (.+)\nok \d+ - \1$/gm)] : [];
  const spec = [...text.matchAll(/^✔ (.+) \([\d.]+ms\)$/gm)];
  return [...tap, ...spec].filter(([, name = ""]) => TEST_FILE.test(name) && !text.includes(`▶ ${name}\n`)).length;
}

/** tape, known by the two spaces, counts a skipped assertion as passed. */
function skippedByTape(text: string): number {
  return /^# pass {2}\d/m.test(text) && !/^# duration_ms /m.test(text)
    ? (text.match(/^ok \d+ .*# SKIP/gm)?.length ?? 0)
    : 0;
}

function passedAndFailed(text: string): TestCounts {
  return { passed: figure(text, /(\d+) passed/), failed: figure(text, /(\d+) failed/) + figure(text, /(\d+) error/) };
}

function figure(text: string, pattern: RegExp): number {
  return Number(pattern.exec(text)?.[1] ?? 0);
}

function total(figures: (number | null | undefined)[]): number | null {
  const known = figures.filter((value) => typeof value === "number");
  return known.length === 0 ? null : known.reduce((sum, value) => sum + value);
}
