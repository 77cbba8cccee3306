import type { DecisionSummary } from "../../runs/decision-summary.ts";
import type { Speller } from "../context.ts";
import { type Lines, paint } from "../output.ts";

/** The commands that answer a decision. An attached agent reads this, so it is never shown one that approves. */
export function renderWaysOut(decision: DecisionSummary, spell: Speller): Lines {
  const { id, kind, run, findings, questions, lessons, choices } = decision;
  const way = (what: string, command: string): string => `  ${paint("dim", what.padEnd(10))}${command}`;
  const decide = (what: string, words: string): string | false =>
    choices.includes(words.split(" ")[0] ?? "") && way(what, spell.command(`decide ${id} ${words} --resume`));
  const retry = choices.includes("retry") && way(kind === "parked" ? "Go on" : "Try again", spell.about("resume"));
  if (decision.terminalOnly) {
    const person = `A person must decide this, by running \`${spell.command(`resume ${run}`)}\` in a terminal of their own.`;
    return ["", person, retry || way("Then", spell.about("next --wait"))];
  }
  const accept = findings.length > 0 ? ` --accept ${findings.map((finding) => finding.id).join(",")}` : "";
  const unanswered = questions.filter((question) => question.default === undefined);
  const isCheckpoint = ["plan", "stage", "result"].includes(kind);
  return [
    "",
    (isCheckpoint || kind === "operation") && way("Read", spell.command(`inspect-review ${id}`)),
    decision.operation?.command === null &&
      way(
        "Configure",
        `set operations.${decision.operation.stage} in .pawl/config.yaml, then ${spell.about("recompose")}`,
      ),
    decide("Approve", `approve${accept}`),
    lessons[0] && decide("And keep", `approve${accept} --keep ${lessons.map((lesson) => lesson.id).join(",")}`),
    retry,
    kind === "failure" && decide("With help", 'retry --note "…"'),
    decide("Answer", `answer ${unanswered.map((question) => `--answer ${question.id}="…"`).join(" ")}`),
    isCheckpoint && decide("Change", 'changes --note "…"'),
    isCheckpoint && questions[0] && decide("Overrule", `changes --answer ${questions[0].id}="…"`),
    ["Proceed", "Extend", "Allow", "Refuse", "Apply", "Discard", "Skip"].map((what) =>
      decide(what, what.toLowerCase()),
    ),
    choices.includes("decline") && way("End it", spell.about("cancel")),
  ];
}
