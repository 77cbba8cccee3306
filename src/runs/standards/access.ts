import { readdirSync } from "node:fs";
import { join } from "node:path";
import { textOf } from "../../base/text.ts";
import type { Subject } from "../../checks/standards/judge.ts";
import { quote } from "../../sandbox/shell.ts";
import { isRealFolder } from "../plain-files.ts";
import { Runner, type RunnerOptions } from "../proof/runner.ts";
import { standardsFileIn } from "./stored.ts";

// What runs and `pawl check` share in reaching the source that the standards judge.

const TIME_LIMIT_MS = 5 * 60 * 1000;
const FILES_AT_ONCE = 500;
/** Git, too, takes a file with a zero among its first bytes for binary. */
const SNIFFED_BYTES = 8000;

export function standardsFileAt(root: string): string | undefined {
  const names = isRealFolder(root, ".pawl") ? readdirSync(join(root, ".pawl")) : [];
  return standardsFileIn(names.map((name) => `.pawl/${name}`));
}

export function textsFrom(read: (paths: string[]) => Promise<Map<string, Buffer>>): Subject["texts"] {
  return async function* (paths) {
    for (let at = 0; at < paths.length; at += FILES_AT_ONCE) {
      for (const [path, bytes] of await read(paths.slice(at, at + FILES_AT_ONCE)))
        if (!bytes.subarray(0, SNIFFED_BYTES).includes(0)) yield [path, textOf(bytes).replace(/\r\n?/g, "\n")];
    }
  };
}

/** Commands run in a copy of the source, with no network. It is made when the first of them needs it. */
export function commandsIn(
  prepare: () => Promise<Omit<RunnerOptions, "limitMs"> & { root: string }>,
  signal: AbortSignal,
): Subject["run"] {
  let prepared: ReturnType<typeof prepare> | undefined;
  return async (argv) => {
    prepared ??= prepare();
    const { root, ...options } = await prepared;
    const command = { root, directory: ".", command: `exec ${quote(...argv)}`, access: { hosts: [], env: {} } };
    return new Runner({ ...options, limitMs: TIME_LIMIT_MS }).run(command, signal);
  };
}
