import { homedir } from "node:os";
import { resolve } from "node:path";
import { badInput, type PawlError } from "../../base/pawl-error.ts";
import type { Action, Verdict } from "../../policy/action.ts";
import { Evaluator, type Step, tightest } from "../../policy/evaluator.ts";
import type { Layer, RuleList, Scope, Surface } from "../../policy/layer.ts";
import { anchorsOf } from "../../policy/shapes/paths.ts";
import { isWithin } from "../../sandbox/paths.ts";
import { follow } from "./follow.ts";
import { placesMatching } from "./hidden-paths.ts";

export function brokenPolicy(fault: string): PawlError {
  return badInput("bad-policy", fault, "Nothing is allowed until that is mended. `pawl policy` checks the file.");
}

/** The evaluator on this machine. It loads no parser, so cached layers can be given to it. */
export class Policy {
  readonly broken: PawlError | null;
  /** With only the rules in force. */
  readonly layers: Layer[];
  readonly #evaluator: Evaluator;
  readonly #workspace?: string;

  constructor(layers: Layer[], surface: Surface, workspace?: string) {
    this.#evaluator = new Evaluator(layers, surface, { userHome: resolve(homedir()), workspace, follow });
    this.#workspace = workspace;
    this.layers = this.#evaluator.layers;
    this.broken = this.#evaluator.fault ? brokenPolicy(this.#evaluator.fault) : null;
  }

  /** Relative paths and patterns refer to `root`. */
  judge(actions: Action[], root: string): Verdict {
    if (this.broken) return this.judgeName({ scope: "commands", subject: "" });
    return tightest(this.explain(actions, root));
  }

  /** Follows no link: for the paths of a git tree, and for whatever is not a path. */
  judgeName(action: Action): Verdict {
    return tightest(this.#evaluator.steps(action));
  }

  explain(actions: Action[], root: string): Step[] {
    return actions.flatMap((action) => this.#evaluator.steps(action, resolve(root)));
  }

  /** Whether the user or the project has rules there. A broken policy restricts everything. */
  restricts(scope: Scope): boolean {
    return this.broken !== null || this.#own(scope).some(({ effect, rules }) => effect === "allow" || rules.length > 0);
  }

  /** The places outside the project that exist now and that a read rule denies. */
  hiddenPaths(): string[] {
    const rules = this.#own("filesystem.read").flatMap(({ effect, rules }) => (effect === "deny" ? rules : []));
    const places = rules.flatMap(({ pattern }) => anchorsOf(pattern, homedir())).flatMap(placesMatching);
    return [...new Set(places)].filter((path) => !this.#workspace || !isWithin(path, this.#workspace));
  }

  #own(scope: Scope): RuleList[] {
    const lists = this.layers.flatMap((layer) => (layer.origin === "built-in" ? [] : layer.lists));
    return lists.filter((list) => list.scope === scope);
  }
}
