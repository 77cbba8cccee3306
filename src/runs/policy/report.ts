import type { Effect } from "../../policy/action.ts";
import { type Rule, type Scope, type Surface, whereIn } from "../../policy/layer.ts";
import { SCOPE_NAMES, SCOPES } from "../../policy/scopes.ts";
import type { Policy } from "./policy.ts";

export interface RuleRow extends Omit<Rule, "pattern"> {
  scope: Scope;
  effect: Effect | "floor";
  /** Null stands for an empty allow list, which passes nothing. */
  pattern: string | null;
  origin: string;
}

export interface PolicyReport {
  surface: Surface;
  files: string[];
  rules: RuleRow[];
  disabled: { name: string; origin: string }[];
}

export function reportOnPolicy({ layers }: Policy, surface: Surface): PolicyReport {
  const rules = layers.flatMap((layer) =>
    layer.lists.flatMap(({ scope, effect, rules, line }) =>
      (effect === "allow" && rules.length === 0 ? [{ pattern: null, line }] : rules).map(
        (rule): RuleRow => ({
          scope,
          effect: SCOPES[scope].shape.floor ? "floor" : effect,
          ...rule,
          origin: whereIn(layer, rule),
        }),
      ),
    ),
  );
  return {
    surface,
    files: layers.filter(({ origin }) => origin !== "built-in").map(({ file }) => file),
    rules: SCOPE_NAMES.flatMap((scope) => rules.filter((rule) => rule.scope === scope)),
    disabled: layers.flatMap((layer) =>
      layer.disabled.map(({ name, line }) => ({ name, origin: whereIn(layer, { line }) })),
    ),
  };
}
