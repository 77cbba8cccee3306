import { existsSync, realpathSync } from "node:fs";
import { basename, dirname } from "node:path";
import * as z from "zod/mini";
import { badInput } from "../../base/pawl-error.ts";
import { textOf } from "../../base/text.ts";
import type { Depth, OperationCommand } from "../../flow/plan.ts";
import { names, oneOf, switchesIn, switchFields } from "../../method/fields.ts";
import { DEPTHS, type Method, type Switches } from "../../method/method.ts";
import { lineOf, readYaml, refusal, requireYaml } from "../../method/read-yaml.ts";
import { readDocument } from "../plain-files.ts";
import { argv, DEFAULT_SECONDS, MOST_SECONDS, operationsOf, reachFields } from "./operations.ts";

export interface Parameters {
  profile?: string;
  projectType?: "greenfield" | "brownfield";
  depth?: Depth;
  testStrategy?: Depth;
  switches: Partial<Switches>;
  add: string[];
  skip: string[];
  operations: Record<string, OperationCommand>;
}

const BAD_PARAMETERS = "bad-parameters";

/** The kit's changes to the list of stages count from this profile where it names none. */
const COMPOSITION_BASE = "classic";

const MEMORY = "Pawl reads org.md, team.md and project.md from aidlc/spaces/default/memory/: move the files there.";
const PROOF = "Pawl runs the project's test script and the commands in the approved code plan: put it in either.";

/** The kit's fields that Pawl does not honour, each with what to do instead. */
const NOT_HONOURED: Record<string, string> = {
  authority_policy: "A file approves nothing in Pawl: name the kinds of decision with --approve.",
  stage_decisions: "List the stages under composition.skip.",
  source_write_stages: "Give the stage `writes` in an override under .pawl/method/stages/.",
  testing_policy: MEMORY,
  memory_paths: MEMORY,
  commands: PROOF,
  write_sensor_policy: PROOF,
  construction_checkpoints: PROOF,
  dispatch_policy: "Pawl sets its own rounds, and review_cap lowers them; --max-turns limits the jobs.",
  max_gate_visits: "Pawl limits jobs and time instead: use --max-turns and --timeout-s.",
  permissions: "What an agent may do is set in .pawl/policy.yaml.",
};

const switchesSchema = z.strictObject(switchFields);

const operationSchema = z.strictObject({
  argv,
  timeout_ms: z._default(z.int().check(z.gte(1), z.lte(MOST_SECONDS * 1000)), DEFAULT_SECONDS * 1000),
  ...reachFields,
});

const parametersSchema = z.strictObject({
  profile: z.optional(z.string()),
  project_type: z.optional(oneOf(["greenfield", "brownfield"])),
  depth: z.optional(oneOf(DEPTHS)),
  test_strategy: z.optional(oneOf(DEPTHS)),
  ceremony: z.optional(switchesSchema),
  composition: z.optional(
    z.strictObject({
      // Only a label, but the kit demands one.
      name: z.optional(z.string()),
      add: names,
      skip: names,
      strict_inputs: z.optional(z.literal(false, "Pawl has no stricter mode for inputs: remove the field.")),
    }),
  ),
  operations: z.optional(z.strictObject({ stages: z.record(z.string(), operationSchema) })),
});

/** Reads the kit's parameters.json. Given the method, a command for a stage that runs none is refused. */
export function readParameters(file: string, method?: Method): Parameters {
  const real = existsSync(file) && realpathSync(file);
  const bytes = real && readDocument(dirname(real), basename(real));
  if (!bytes) throw badInput(BAD_PARAMETERS, `There is no file ${file}.`, "Check the path given to --parameters-file.");
  const source = { file, text: textOf(bytes) };
  if (!source.text.trim()) throw badInput(BAD_PARAMETERS, `${file} is empty.`, "Fill it in, or leave the option out.");
  const given = requireYaml(z.looseObject({}), source, BAD_PARAMETERS);
  for (const [field, fix] of Object.entries(NOT_HONOURED).filter(([name]) => name in given)) {
    const problem = `Pawl does not honour "${field}".`;
    throw refusal(BAD_PARAMETERS, { file, line: lineOf(source, [field]), problem, fix: `Remove it. ${fix}` });
  }
  const fields = requireYaml(parametersSchema, source, BAD_PARAMETERS);
  const commands = Object.entries(fields.operations?.stages ?? {}).map(([slug, operation]) => [
    slug,
    { ...operation, command: operation.argv, timeout_s: Math.ceil(operation.timeout_ms / 1000) },
  ]);
  return {
    profile: fields.profile ?? (fields.composition && COMPOSITION_BASE),
    projectType: fields.project_type,
    depth: fields.depth,
    testStrategy: fields.test_strategy,
    switches: switchesIn(fields.ceremony ?? {}),
    add: fields.composition?.add ?? [],
    skip: fields.composition?.skip ?? [],
    operations: operationsOf(Object.fromEntries(commands), file, method),
  };
}

/** From `--set name=value`. Of two for one name, the later counts. */
export function readSwitches(pairs: string[]): Partial<Switches> {
  const each = pairs.map((pair) => {
    const [, name, value] = /^([^=]+)=(.*)$/.exec(pair) ?? [];
    if (!name) throw badInput("bad-switch", `--set ${pair} is not name=value.`, "Write it as in --set sensors=off.");
    const text = JSON.stringify({ [name.trim().toLowerCase().replaceAll("-", "_")]: value });
    const read = readYaml(switchesSchema, { file: "--set", text });
    if (read.findings) throw badInput("bad-switch", `--set ${pair}: ${read.findings[0].problem}`, read.findings[0].fix);
    return switchesIn(read.value);
  });
  return Object.assign({}, ...each);
}
