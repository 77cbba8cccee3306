import { oneLine } from "../../base/text.ts";
import { lettered } from "../../flow/reply.ts";
import type { Finding, Question } from "../../flow/state.ts";
import type { DecisionSummary } from "../../runs/status.ts";
import type { Speller } from "../context.ts";
import { indented, type Lines, paint } from "../output.ts";

export function section(title: string, lines: Lines): Lines {
  return lines.flat().some(Boolean) ? ["", paint("bold", title), lines] : [];
}

/** Lays out a paragraph. The one that wraps it loads a library, which the light commands do without. */
type Flow = (lead: string, text: string, hang?: string) => string;

function renderQuestion({ id, question, options, default: taken }: Question, flow: Flow): Lines {
  const hang = " ".repeat(id.length + 3);
  const others = options.map((option) => oneLine(option)).map(lettered);
  return [
    flow(`  ${paint("cyan", id)} `, `${oneLine(question)}${taken ? ` → ${paint("bold", oneLine(taken))}` : ""}`, hang),
    options.length > 0 && flow(hang, paint("dim", others.join("   "))),
  ];
}

function renderFinding({ id, severity, where, problem, fix }: Finding, flow: Flow): Lines {
  const hang = " ".repeat(id.length + 3);
  const remedy = oneLine([where, fix].filter(Boolean).join(": "));
  return [
    flow(
      `  ${paint("cyan", id)} `,
      `${paint(severity === "minor" ? "yellow" : "red", severity)} ${oneLine(problem)}`,
      hang,
    ),
    remedy !== "" && flow(hang, paint("dim", remedy)),
  ];
}

/** What must be settled one by one. */
export function renderItems(decision: DecisionSummary, flow: Flow = (lead, text) => lead + text): Lines {
  const { kind, questions, findings, problem } = decision;
  const asked = kind === "questions" ? "Questions" : "Assumed, unless you say otherwise";
  return [
    problem && ["", indented(`${problem.message} ${paint("dim", `[${problem.code}]`)}`)],
    section(
      asked,
      questions.map((question) => renderQuestion(question, flow)),
    ),
    section(
      "Open findings",
      findings.map((finding) => renderFinding(finding, flow)),
    ),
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
