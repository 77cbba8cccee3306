import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import type { Option } from "commander";
import { badInput, messageOf } from "../base/pawl-error.ts";
import { textOf } from "../base/text.ts";
import { option } from "./declared/declaration.ts";
import { planning, working } from "./declared/options.ts";

// A request file holds the options of `pawl run` by their names, and each is read as it would be on the command line.

const FORMAT = "pawl-request";

/** A file may have come from someone else, so consent to these is given where the run is started. */
const NEVER_STORED = ["allow-host-execution", "install-adapter"];

function storable(): Option[] {
  return [option("--workspace <dir>", ""), ...planning(), ...working()].filter(
    (one) => !NEVER_STORED.includes(one.name()),
  );
}

export function requestOf(options: object): Record<string, unknown> {
  const given = new Map(Object.entries(options));
  const named = storable().flatMap((one) =>
    given.get(one.attributeName()) === undefined ? [] : [[one.name(), given.get(one.attributeName())]],
  );
  return { [FORMAT]: 1, ...Object.fromEntries(named) };
}

export function writeRequest(file: string, request: Record<string, unknown>): void {
  if (existsSync(file))
    throw badInput("request-exists", `${resolve(file)} exists already.`, "Give another --output, or remove it.");
  writeFileSync(file, `${JSON.stringify(request, null, 2)}\n`, { flag: "wx", mode: 0o600 });
}

/** The options, with those of the request file that they name beneath them. */
export function withRequest<Options extends { request?: string }>(options: Options): Options {
  const file = options.request;
  if (file === undefined) return options;
  try {
    const { [FORMAT]: version, ...named } = JSON.parse(textOf(readFileSync(file)));
    if (version !== 1) throw new Error(`it does not have "${FORMAT}": 1`);
    return { ...Object.fromEntries(Object.entries(named).map(([name, value]) => read(name, value))), ...options };
  } catch (error) {
    throw badInput(
      "bad-request",
      `${file} is not a request that Pawl can use: ${messageOf(error)}`,
      "`pawl setup` writes one.",
    );
  }
}

function read(name: string, value: unknown): [string, unknown] {
  const known = storable().find((one) => one.name() === name.toLowerCase().replaceAll("_", "-"));
  if (!known)
    throw new Error(
      `"${name}" ${NEVER_STORED.includes(name) ? "is given only on the command line" : "is no option of pawl run"}.`,
    );
  const items = [value].flat();
  if (!items.every((item) => typeof item === "string" || typeof item === "number"))
    throw new Error(`"${name}" takes text or a number.`);
  try {
    const parsed = items.reduce<unknown>(
      (earlier, item) => (known.parseArg ? known.parseArg(String(item), earlier) : String(item)),
      undefined,
    );
    return [known.attributeName(), parsed];
  } catch (error) {
    throw new Error(`"${name}": ${messageOf(error)}`);
  }
}
