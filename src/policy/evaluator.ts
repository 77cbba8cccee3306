import { oneLine } from "../base/text.ts";
import type { Action, Effect, Verdict } from "./action.ts";
import { inForce, type Layer, type Rule, type RuleList, type Scope, type Surface, whereIn } from "./layer.ts";
import { SCOPES } from "./scopes.ts";
import type { Machine, Matcher, Subject } from "./shapes/shape.ts";
import { TooLarge } from "./too-large.ts";

const TIGHTNESS: Record<Effect, number> = { allow: 0, ask: 1, deny: 2 };
const ALLOWED: Verdict = { effect: "allow", reason: "No rule stands against it." };

/** One list of one layer. It gives a verdict only where it objects. */
type Gate = (subject: Subject) => Verdict | undefined;

/** The verdict on one of the things that an action does. */
export interface Step extends Verdict {
  scope: Scope;
  subject: string;
}

export function tightest(verdicts: Verdict[]): Verdict {
  const { effect, reason } = verdicts.reduce(
    (most, one) => (TIGHTNESS[one.effect] > TIGHTNESS[most.effect] ? one : most),
    ALLOWED,
  );
  return { effect, reason };
}

/** Every layer must let an action through, so none can widen another. A scope is compiled when first asked about. */
export class Evaluator {
  /** With only the rules in force. */
  readonly layers: Layer[];
  /** What is wrong with the first broken layer, and where. */
  readonly fault?: string;
  readonly #machine: Machine;
  readonly #gates = new Map<Scope, Gate[]>();

  constructor(layers: Layer[], surface: Surface, machine: Machine) {
    this.layers = inForce(layers, surface);
    this.#machine = machine;
    const broken = layers.find(({ fault }) => fault);
    this.fault = broken?.fault && `${whereIn(broken, broken.fault)}: ${broken.fault.message}`;
  }

  /** Relative paths and patterns refer to `root`. Without one, paths are judged by name and no link is followed. */
  steps(action: Action, root?: string): Step[] {
    const refusal = (reason: string): Step[] => [
      { scope: action.scope, subject: shown(action.subject), effect: "deny", reason },
    ];
    if (this.fault) return refusal(`Everything is denied while the policy is broken: ${this.fault}`);
    try {
      return SCOPES[action.scope].shape.subjects(action, this.#machine, root).map((subject) => {
        const { effect, reason } = tightest(this.#gatesOf(subject.scope).map((gate) => gate(subject) ?? ALLOWED));
        return { scope: subject.scope, subject: subject.text, effect, reason };
      });
    } catch (error) {
      if (error instanceof TooLarge) return refusal(`It is too large to judge: ${error.message} at most.`);
      throw error;
    }
  }

  #gatesOf(scope: Scope): Gate[] {
    const gates =
      this.#gates.get(scope) ??
      // A person's own rule is named before a built-in one that says the same.
      this.layers
        .toReversed()
        .flatMap((layer) => layer.lists.filter((list) => list.scope === scope).map((list) => this.#gate(layer, list)));
    this.#gates.set(scope, gates);
    return gates;
  }

  #gate(layer: Layer, list: RuleList): Gate {
    const { scope, effect, surface } = list;
    const { shape, doing } = SCOPES[scope];
    const compile = (allowing: boolean, { pattern, unless }: Rule): Matcher => {
      const matches = shape.compile(pattern, allowing, this.#machine);
      const spared = unless && shape.compile(unless, !allowing, this.#machine);
      return spared ? (subject) => matches(subject) && !spared(subject) : matches;
    };
    const verdict = (outcome: Effect, { text }: Subject, why: string, rule: Pick<Rule, "line" | "name">): Verdict => ({
      effect: outcome,
      reason: `${doing} \`${shown(text)}\` ${why} (${whereIn(layer, rule)}).`,
    });
    if (effect !== "allow") {
      const matchers = list.rules.map((rule) => compile(false, rule));
      const why = effect === "deny" ? "is denied by" : "needs a person's approval under";
      return (subject) => {
        const rule = list.rules[matchers.findIndex((matches) => matches(subject))];
        return rule && verdict(effect, subject, `${why} "${rule.pattern}"`, rule);
      };
    }
    // What the same section asks about counts as listed, or that rule could never take effect.
    const passing = layer.lists.filter(
      (one) => one.scope === scope && one.surface === surface && one.effect !== "deny",
    );
    const matchers = passing.flatMap(({ rules }) => rules.map((rule) => compile(true, rule)));
    const why = shape.floor ? `is below the floor "${list.rules[0]?.pattern}"` : "is not on the allow list";
    return (subject) =>
      subject.call?.neutral || matchers.some((matches) => matches(subject))
        ? undefined
        : verdict("deny", subject, why, list);
  }
}

function shown(text: string): string {
  return oneLine(text.slice(0, 1000), 160);
}
