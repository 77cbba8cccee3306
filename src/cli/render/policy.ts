import { oneLine } from "../../base/text.ts";
import type { Verdict } from "../../policy/action.ts";
import type { Step } from "../../policy/evaluator.ts";
import type { PolicyReport, RuleRow } from "../../runs/policy/report.ts";
import { type Lines, paint } from "../output.ts";

const COLOURS = { deny: "red", ask: "yellow", allow: "green", floor: "cyan" } as const;

function effectText(effect: RuleRow["effect"]): string {
  return paint(COLOURS[effect], effect.padEnd(5));
}

export function renderPolicy({ surface, files, rules, disabled }: PolicyReport, userFile: string): Lines {
  const row = ({ effect, pattern, unless, origin }: RuleRow): string => {
    const text = oneLine(pattern ?? "(nothing)") + (unless ? ` (but not ${unless})` : "");
    return `  ${effectText(effect)}  ${text.padEnd(48)}  ${paint("dim", origin)}`;
  };
  return [
    `The ${surface} surface, from ${["the built-in rules", ...files].join(", ")}. The tightest rule wins.`,
    [...new Set(rules.map(({ scope }) => scope))].map((scope) => [
      "",
      paint("bold", scope),
      rules.filter((rule) => rule.scope === scope).map(row),
    ]),
    "",
    disabled.map(({ name, origin }) => `Switched off: ${name} (${origin})`),
    rules.some(({ effect }) => effect === "allow") &&
      "An allow list passes only its matches, and every list must pass.",
    paint("dim", `Add rules in .pawl/policy.yaml or ${userFile}. Only the latter takes \`disable: [built-in rule]\`.`),
  ];
}

export function renderExplanation({ effect, reason, steps }: Verdict & { steps: Step[] }): Lines {
  const row = (step: Step): Lines => [
    `  ${effectText(step.effect)}  ${paint("dim", step.scope.padEnd(16))}  ${oneLine(step.subject, 100)}`,
    step.effect !== "allow" && step.reason !== reason && `         ${paint("dim", step.reason)}`,
  ];
  return [`${paint(COLOURS[effect], `${effect}:`)} ${reason}`, steps.length > 1 && steps.map(row)];
}
