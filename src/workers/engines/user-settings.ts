import { existsSync, readFileSync } from "node:fs";
import { parseEnv } from "node:util";
import { type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import { z } from "zod";
import { badInput, messageOf } from "../../base/pawl-error.ts";
import { textOf } from "../../base/text.ts";

type Variables = Record<string, unknown>;

/** The part of a file of the user's that the schema names. Hooks, plugins, servers and permissions are left behind. */
export function readSettings<Shape>(file: string, schema: z.ZodType<Shape>, read = parseJsonc): Shape {
  return settingsIn(file, () => schema.parse(existsSync(file) ? read(textOf(readFileSync(file))) : {}));
}

export function settingsIn<Shape>(source: string, read: () => Shape): Shape {
  try {
    return read();
  } catch (error) {
    // A parser may go on to quote the line, which can hold a key.
    const fault = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error).split("\n")[0];
    throw badInput(
      "engine-config",
      `The engine's settings in ${source} cannot be used: ${fault}`,
      "Correct them, and check that the engine starts by itself.",
    );
  }
}

export function parseJsonc(text: string): unknown {
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [fault] = errors;
  if (!fault) return value ?? {};
  throw new Error(`${printParseErrorCode(fault.error)} on line ${text.slice(0, fault.offset).split("\n").length}`);
}

export function readEnvFile(file: string): Variables {
  return readSettings(file, z.looseObject({}), (text) => ({ ...parseEnv(text) }));
}

/** Those that are wanted and set. A later source wins. */
export function variablesIn(wanted: RegExp | string[], ...sources: (Variables | undefined)[]): Record<string, string> {
  const isWanted = (name: string): boolean => (Array.isArray(wanted) ? wanted.includes(name) : wanted.test(name));
  const entries = sources.flatMap((source) => Object.entries(source ?? {}));
  return Object.fromEntries(entries.flatMap(([name, value]) => (value && isWanted(name) ? [[name, `${value}`]] : [])));
}
