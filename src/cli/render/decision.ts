import { oneLine } from "../../base/text.ts";
import { lettered } from "../../flow/reply.ts";
import type { Finding, Question } from "../../flow/state.ts";
import type { DecisionSummary } from "../../runs/status.ts";
import type { Speller } from "../context.ts";
import { indented, type Lines, paint } from "../output.ts";

export function section(title: string, lines: Lines): Lines {
  return lines.flat().some(Boolean) ? ["", paint("bold", title), lines] : [];
}

export function renderQuestion({ id, question, options, default: taken }: Question): Lines {
  return [
    `  ${paint("cyan", id)} ${oneLine(question)}${taken ? ` → ${paint("bold", oneLine(taken))}` : ""}`,
    options.length > 0 &&
      paint(
        "dim",
        `     ${options
          .map((option) => oneLine(option))
          .map(lettered)
          .join("   ")}`,
      ),
  ];
}

export function renderFinding({ id, severity, where, problem, fix }: Finding): Lines {
  const weight = paint(severity === "minor" ? "yellow" : "red", severity);
  return [
    `  ${paint("cyan", id)} ${weight} ${oneLine(problem)}`,
    (where || fix) !== "" &&
      paint(
        "dim",
        `       ${[where, fix]
          .filter(Boolean)
          .map((text) => oneLine(text))
          .join(": ")}`,
      ),
  ];
}

/** What must be settled one by one. */
export function renderItems({ kind, questions, findings, problem }: DecisionSummary): Lines {
  return [
    problem && ["", indented(`${problem.message} ${paint("dim", `[${problem.code}]`)}`)],
    section(kind === "questions" ? "Questions" : "Assumed, unless you say otherwise", questions.map(renderQuestion)),
    section("Open findings", findings.map(renderFinding)),
  ];
}

/** The commands that answer a decision. An attached agent reads this, so it is never shown one that approves. */
export function renderWaysOut(decision: DecisionSummary, spell: Speller): Lines {
  const { id, kind, run, findings, questions } = decision;
  const way = (what: string, command: string): string => `  ${paint("dim", what.padEnd(10))}${command}`;
  const decide = (words: string): string => spell.command(`decide ${id} ${words} --resume`);
  const retry = kind === "failure" && way("Try again", spell.about("resume"));
  if (decision.terminalOnly) {
    const wait = way("Then", spell.about("next --wait"));
    return [
      "",
      `A person must decide this, by running \`${spell.command(`resume ${run}`)}\` in a terminal of their own.`,
      retry || wait,
    ];
  }
  const end = way("End it", spell.about("cancel"));
  if (kind === "budget") return ["", way("Extend", decide("extend")), end];
  if (kind === "failure") return ["", retry, way("With help", decide('retry --note "…"')), end];
  if (kind === "questions") {
    const blocking = questions.filter((question) => question.default === undefined);
    return [
      "",
      way("Answer", decide(`answer ${blocking.map((question) => `--answer ${question.id}="…"`).join(" ")}`)),
      end,
    ];
  }
  const accept = findings.length > 0 ? ` --accept ${findings.map((finding) => finding.id).join(",")}` : "";
  return [
    "",
    way("Read", spell.about("inspect-review")),
    way("Approve", decide(`approve${accept}`)),
    way("Change", decide('changes --note "…"')),
    questions[0] && way("Overrule", decide(`changes --answer ${questions[0].id}="…"`)),
    end,
  ];
}
