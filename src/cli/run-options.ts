import { badInput } from "../base/pawl-error.ts";
import type { Depth, Pace } from "../flow/plan.ts";
import type { ReviewClass } from "../method/method.ts";
import { workspaceAt } from "../runs/home.ts";
import { loadMethod } from "../runs/project/load-method.ts";
import { readParameters, readSwitches } from "../runs/project/parameters.ts";
import type { Wish } from "../runs/propose.ts";
import type { Recomposition } from "../runs/recompose.ts";
import type { CommonOptions } from "./context.ts";
import { type LimitOptions, limitsIn } from "./limit-options.ts";

// From the options that shape a plan to what the services take.

export interface ComposeOptions extends CommonOptions {
  profile?: string;
  add?: string[];
  skip?: string[];
  pace?: Pace;
  depth?: Depth;
  testStrategy?: Depth;
  reviewCap?: ReviewClass;
  set?: string[];
}

export interface PlanOptions extends ComposeOptions, LimitOptions {
  prompt?: string;
  projectType?: "greenfield" | "brownfield";
  parametersFile?: string;
}

export function compositionIn({
  profile,
  add = [],
  skip = [],
  pace,
  depth,
  testStrategy,
  reviewCap,
  set = [],
}: ComposeOptions): Recomposition & Required<Pick<Recomposition, "add" | "skip">> {
  const slugs = (names: string[]): string[] => names.map((name) => name.toLowerCase().replace(/[\s_]+/g, "-"));
  return {
    profile,
    add: slugs(add),
    skip: slugs(skip),
    pace,
    depth,
    testStrategy,
    switches: { ...readSwitches(set), ...(reviewCap && { reviewCap }) },
  };
}

/** A flag outranks the parameters file. */
export function wishIn(words: string[], options: PlanOptions): Wish {
  if (options.prompt !== undefined && words.length > 0) {
    throw badInput("bad-usage", "The task was given both as an argument and as --prompt.", "Give it once, in quotes.");
  }
  const workspace = workspaceAt(options.workspace);
  const file =
    options.parametersFile === undefined
      ? undefined
      : readParameters(options.parametersFile, loadMethod(workspace).method);
  const flags = compositionIn(options);
  const projectType = options.projectType ?? file?.projectType;
  return {
    workspace,
    task: options.prompt ?? words.join(" "),
    profile: flags.profile ?? file?.profile,
    pace: flags.pace,
    depth: flags.depth ?? file?.depth,
    testStrategy: flags.testStrategy ?? file?.testStrategy,
    add: [...(file?.add ?? []), ...flags.add],
    skip: [...(file?.skip ?? []), ...flags.skip],
    switches: { ...file?.switches, ...flags.switches },
    operations: file?.operations,
    existingCode: projectType && projectType === "brownfield",
    limits: limitsIn(options),
  };
}
