import type { Action, Effect } from "./action.ts";

export type Scope = Action["scope"];

export const SURFACES = ["run", "chat", "hook"] as const;

export type Surface = (typeof SURFACES)[number];

export interface Rule {
  pattern: string;
  /** A built-in rule has a name in place of a line. */
  line?: number;
  name?: string;
  /** What this pattern matches is spared. */
  unless?: string;
}

export interface RuleList {
  scope: Scope;
  effect: Effect;
  /** Left out where the list holds on every surface. */
  surface?: Surface;
  line?: number;
  rules: Rule[];
}

/** One source of rules. It is plain JSON, so it can be cached and evaluated with no parser loaded. */
export interface Layer {
  origin: "built-in" | "user" | "project";
  file: string;
  lists: RuleList[];
  /** The built-in rules that it switches off. */
  disabled: { name: string; line: number; surface?: Surface }[];
  /** A layer with a fault denies everything. */
  fault?: Fault;
}

export interface Fault {
  line?: number;
  message: string;
}

export type Source = Pick<Layer, "origin" | "file">;

export function brokenLayer({ origin, file }: Source, fault: Fault): Layer {
  return { origin, file, lists: [], disabled: [], fault };
}

export function whereIn({ file }: Source, { line, name }: Pick<Rule, "line" | "name">): string {
  return name ? `${file} rule ${name}` : line ? `${file}:${line}` : file;
}

/** The layers with only the rules that hold on one surface. */
export function inForce(layers: Layer[], surface: Surface): Layer[] {
  const holds = (entry: { surface?: Surface }): boolean => (entry.surface ?? surface) === surface;
  const disabledBy = (layer: Layer): Layer["disabled"] => (layer.origin === "user" ? layer.disabled.filter(holds) : []);
  const off = new Set<string | undefined>(layers.flatMap(disabledBy).map(({ name }) => name));
  return layers.map((layer) => ({
    ...layer,
    lists: layer.lists
      .filter(holds)
      .map((list) => ({ ...list, rules: list.rules.filter(({ name }) => !off.has(name)) })),
    disabled: disabledBy(layer),
  }));
}
