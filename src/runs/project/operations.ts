import { join } from "node:path/posix";
import * as z from "zod/mini";
import { badInput } from "../../base/pawl-error.ts";
import { textOf } from "../../base/text.ts";
import type { CheckFinding } from "../../checks/result.ts";
import type { CommandKind } from "../../checks/toolchains/row.ts";
import type { OperationCommand } from "../../flow/plan.ts";
import { listOf, oneOf } from "../../method/fields.ts";
import type { Method } from "../../method/method.ts";
import { lineOf, readYaml, requireYaml } from "../../method/read-yaml.ts";
import { readDocument } from "../plain-files.ts";

export const CONFIG_FILE = ".pawl/config.yaml";
export const DEFAULT_SECONDS = 120;
export const MOST_SECONDS = 3600;

const NO_SHELL =
  "There is no shell. Give the program and each argument as an item of a list, such as [npm, run, deploy], and put anything more in a script.";

export const argv = z.array(z.string(), NO_SHELL).check(
  z.refine(([program = ""]) => program !== "" && !/^[^/\\]*[\s=]/.test(program), NO_SHELL),
  z.refine((words) => !words.some((word) => /^(?:&&|\|\|?|>>?|2>&1)$|\0/.test(word)), NO_SHELL),
);

const matching = (pattern: RegExp, fix: string): z.ZodMiniString<string> => z.string().check(z.regex(pattern, fix));

/** What a command may touch, spelt the same in config.yaml and parameters.json. */
export const reachFields = {
  outputs: listOf(
    matching(
      /^(?![/~]|[a-z]:|(?:.*\/)?\.\.(?:\/|$))[^\\\0*]*[^\\\0*/]$/i,
      'Name a file from the project root, with forward slashes and no ".." or "*".',
    ),
  ),
  env: listOf(matching(/^[a-z_]\w*$/i, "Give only the variable's name. Its value is taken from your environment.")),
  hosts: listOf(
    matching(
      /^(?:\*\.)?[\w-]+(?:\.[\w-]+)*(?::\d{1,5})?$/,
      "Give a host such as api.example.com, with no scheme or path.",
    ),
  ),
  isolation: z._default(oneOf(["sandbox", "trusted-host"]), "sandbox"),
};

const line = z.string().check(z.regex(/\S/));
const lines = z.optional(
  z.pipe(
    z.union([line, z.array(line), z.literal(false)], "Give a command line, a list of them, or false for none."),
    z.transform((given) => (given === false ? [] : [given].flat())),
  ),
);

type Overrides = Record<string, { [Kind in CommandKind]?: string[] | undefined }>;

const commands = z.nullish(
  z.record(z.string(), z.strictObject({ setup: lines, build: lines, test: lines, lint: lines, types: lines })),
);

const configSchema = z.object({
  commands,
  operations: z.nullish(
    z.record(
      z.string(),
      z.strictObject({
        command: argv,
        timeout_s: z._default(z.int().check(z.gte(1), z.lte(MOST_SECONDS)), DEFAULT_SECONDS),
        ...reachFields,
      }),
    ),
  ),
});

/** The project's commands by stage. Given the method, a stage that runs none is refused. */
export function readOperations(workspace: string, method?: Method): Record<string, OperationCommand> {
  const bytes = readDocument(workspace, CONFIG_FILE);
  if (!bytes) return {};
  const { operations } = requireYaml(configSchema, { file: CONFIG_FILE, text: textOf(bytes) }, "bad-config");
  return operationsOf(operations ?? {}, CONFIG_FILE, method);
}

/** What a config.yaml says to run in each package root, or its first fault. */
export function readCommands(
  text: string,
  isFolder: (path: string) => boolean,
): { value: Overrides; finding?: undefined } | { value?: undefined; finding: CheckFinding } {
  const source = { file: CONFIG_FILE, text };
  const read = readYaml(z.object({ commands }), source);
  if (read.findings) return { finding: read.findings[0] };
  const value: Overrides = {};
  for (const [given, kinds] of Object.entries(read.value.commands ?? {})) {
    const path = join(given.replaceAll("\\", "/"), ".").replace(/(?<=.)\/$/, "");
    if (!isFolder(path)) {
      const [problem, fix] = [
        `"${given}" is not a folder of the project.`,
        'Name one from the project root, or "." for the root.',
      ];
      return { finding: { file: CONFIG_FILE, line: lineOf(source, ["commands", given]), problem, fix } };
    }
    value[path] = { ...value[path], ...kinds };
  }
  return { value };
}

export function operationsOf(
  given: NonNullable<z.output<typeof configSchema>["operations"]>,
  file: string,
  method?: Method,
): Record<string, OperationCommand> {
  const operable = Object.values(method?.stages ?? {}).flatMap(({ slug, needs }) => (needs === "command" ? slug : []));
  return Object.fromEntries(
    Object.entries(given).map(([slug, { command, outputs, timeout_s: seconds, env, hosts, isolation }]) => {
      if (method && !operable.includes(slug)) {
        const fix = `Use one of: ${operable.join(", ")}.`;
        throw badInput("unknown-operation", `${file}: "${slug}" is not a stage that runs a command.`, fix);
      }
      return [slug, { command, outputs, seconds, env, hosts, confined: isolation === "sandbox" }];
    }),
  );
}
