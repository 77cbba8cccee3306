import { counted, oneLine, someOf } from "../../base/text.ts";
import { lettered } from "../../flow/reply.ts";
import type { Finding, Question } from "../../flow/state.ts";
import type { DecisionSummary } from "../../runs/decision-summary.ts";
import { indented, type Lines, paint, quoted } from "../output.ts";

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

function renderFinding({ id, severity, where, problem, fix, dissenter }: Finding, flow: Flow): Lines {
  const hang = " ".repeat(id.length + 3);
  const remedy = oneLine([where, fix].filter(Boolean).join(": "));
  return [
    flow(
      `  ${paint("cyan", id)} `,
      `${paint(severity === "minor" ? "yellow" : "red", dissenter ? `${dissenter} objects:` : severity)} ${oneLine(problem)}`,
      hang,
    ),
    remedy !== "" && flow(hang, paint("dim", remedy)),
  ];
}

/** What must be settled one by one. */
export function renderItems(decision: DecisionSummary, flow: Flow = (lead, text) => lead + text): Lines {
  const { kind, questions, findings, problem, items, answers, lessons, amendment, operation } = decision;
  const asked = kind === "questions" ? "Questions" : "Assumed, unless you say otherwise";
  return [
    operation && renderOperation(operation),
    problem && ["", indented(`${problem.message} ${paint("dim", `[${problem.code}]`)}`)],
    items.length > 0 && ["", items.map((item) => flow("  - ", oneLine(item), "    "))],
    amendment && renderAmendment(amendment, flow),
    section(
      "You answered",
      answers.map(({ id, question, answer }) => renderQuestion({ id, question, options: [], default: answer }, flow)),
    ),
    section(
      asked,
      questions.map((question) => renderQuestion(question, flow)),
    ),
    section(
      "Open findings",
      findings.map((finding) => renderFinding(finding, flow)),
    ),
    section(
      "Your corrections, which you may keep as lessons",
      lessons.map(({ id, text }) => flow(`  ${paint("cyan", id)} `, oneLine(text), "     ")),
    ),
  ];
}

function row(name: string, text: string | false, flow: Flow = (lead, rest) => lead + rest): string | false {
  return Boolean(text) && flow(`  ${paint("dim", name.padEnd(16))}`, `${text}`, " ".repeat(18));
}

function renderOperation({ command: operation, source, attempt }: NonNullable<DecisionSummary["operation"]>): Lines {
  if (!operation) return [];
  const { command, confined, env, hosts, outputs, seconds } = operation;
  return [
    "",
    row("Command", paint("bold", command.map(quoted).join(" ").replaceAll("\n", "\\n"))),
    row("Source", `the tree ${source}, as approved at the result`),
    row(
      "Runs",
      `${confined ? `in the sandbox, reaching ${someOf(hosts) || "no host"}` : paint("red", "with no sandbox, as you")}, for ${seconds} s at most`,
    ),
    row("Variables", someOf(env, 30)),
    row("Must write", someOf(outputs)),
    row("Attempt", attempt > 1 && paint("yellow", `${attempt}: it has been started before`)),
  ];
}

function renderAmendment({ origin, summary, impact }: NonNullable<DecisionSummary["amendment"]>, flow: Flow): Lines {
  const { redone, mayFollow, reviewedAgain, approvedAgain, added, removed, stands, stops, jobs } = impact;
  const lists = {
    Adds: added,
    Drops: removed,
    Revises: redone,
    "Then perhaps": mayFollow,
    "Reviews again": reviewedAgain,
    "Asks you again": approvedAgain,
  };
  return [
    "",
    flow("  ", `${origin === "agent" ? "The agent proposes" : "Proposed"}: ${oneLine(summary)}`),
    Object.entries(lists).map(([name, titles]) => row(name, someOf(titles, 12), flow)),
    row("Keeps", stands > 0 && counted(stands, "finished part")),
    row(
      "Plan",
      (stops[0] !== stops[1] || jobs[0] !== jobs[1]) &&
        `from ${stops[0]} to ${stops[1]} stops, and from ${jobs[0]} to ${jobs[1]} jobs`,
    ),
  ];
}
