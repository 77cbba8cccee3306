import { statSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { extname, join, relative } from "node:path";
import { textOf } from "../../base/text.ts";
import { type LineHits, mergedHits, readGoProfile, readLcov } from "../../checks/reports/coverage.ts";
import { printedByGo, readGo, readJest, readOwn } from "../../checks/reports/json-reports.ts";
import { readCargo, readTap, readUnbuilt } from "../../checks/reports/printed-reports.ts";
import { outcomesOf, type Place, type Reported } from "../../checks/reports/reported.ts";
import { readJunit, readPytest, readTrx } from "../../checks/reports/xml-reports.ts";
import type { TestOutcome } from "../../checks/result.ts";
import { childrenOf } from "../../sandbox/paths.ts";
import { HOOKS, SWITCHES } from "./hooks.ts";
import { isReachedDirectly, readPlainFile } from "./project.ts";

export interface Reports {
  /** Undefined where no runner wrote or printed anything that Pawl reads. */
  tests: TestOutcome[] | undefined;
  hits: LineHits;
  /** Readable output that went to a report instead of the terminal. */
  printed: string;
}

interface Format {
  tests?(text: string): Reported[];
  lines?(text: string, place: Place): [string, boolean][];
  printed?(text: string): string;
}

const FORMATS: Record<string, Format> = {
  ".own": { tests: readOwn },
  ".jest": { tests: readJest },
  ".go-json": { tests: readGo, printed: printedByGo },
  ".pytest": { tests: readPytest },
  ".junit": { tests: readJunit },
  ".trx": { tests: readTrx },
  ".info": { lines: readLcov },
  ".cover": { lines: readGoProfile },
};

const MOST_BYTES = 128 * 1024 * 1024;

/** Fills `folder` with the hooks. Returns the shell lines that switch them on. */
export async function askForReports(folder: string, command: string, coverage: boolean): Promise<string[]> {
  await mkdir(join(folder, "bin"), { recursive: true });
  const files = Object.entries({ ...HOOKS, ...(coverage && { cover: "" }) });
  await Promise.all(files.map(([name, text]) => writeFile(join(folder, name), text, { mode: 0o755 })));
  return SWITCHES.filter(({ when, covering }) => (when?.test(command) ?? true) && (coverage || !covering)).map(
    ({ line }) => line,
  );
}

export function readReports(folder: string, output: string, place: Place): Reports {
  const paths = childrenOf(folder).map((path) => relative(folder, path.endsWith(".d") ? `${path}/lcov.info` : path));
  const found = paths.sort().flatMap((path) => {
    const format = FORMATS[extname(path)];
    const fits = format && isReachedDirectly(folder, path) && statSync(join(folder, path)).size <= MOST_BYTES;
    const bytes = fits ? readPlainFile(folder, path) : null;
    return format && bytes ? [{ format, text: textOf(bytes) }] : [];
  });
  const written = found.flatMap(({ format, text }) => (format.tests ? [format.tests(text)] : []));
  const all = [
    ...(written.length > 0 ? written.flat() : readTap(output)),
    ...readCargo(output),
    ...readUnbuilt(output),
  ];
  return {
    tests: written.length + all.length > 0 ? outcomesOf(all, place) : undefined,
    hits: mergedHits(found.map(({ format, text }) => format.lines?.(text, place) ?? [])),
    printed: found.map(({ format, text }) => format.printed?.(text) ?? "").join(""),
  };
}
