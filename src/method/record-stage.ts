import { fenced } from "../base/text.ts";
import { describeCheck, describeCommand } from "../checks/describe.ts";
import { currentResult, finalSource } from "../flow/digests.ts";
import type { Part } from "../flow/plan.ts";
import { lettered } from "../flow/reply.ts";
import { type RunState, stateOf } from "../flow/state.ts";
import { document, literal } from "./record-text.ts";

// The files that Pawl writes into one stage's folder. Each is left out where there is nothing to say.

export function questionsFile(state: RunState, parts: Part[]): string | undefined {
  const entries = parts.flatMap(({ id }) => {
    const { notes, draft } = stateOf(state, id);
    return [
      ...notes.flatMap(({ answers, text }) =>
        answers ? [`## ${answers.id}. ${literal(answers.question)}\n\n[Answer]: ${literal(text)}`] : [],
      ),
      ...(draft?.assumptions ?? []).map((one) => {
        const heading = [`## ${one.id}. ${literal(one.question)}`, ...one.options.map(literal).map(lettered)].join(
          "\n",
        );
        return `${heading}\n\n[Answer]: ${literal(one.default ?? "")} [assumption]`;
      }),
    ];
  });
  return entries.length > 0 ? document(["# Questions", ...entries]) : undefined;
}

export function reviewFile(state: RunState, parts: Part[]): string | undefined {
  const { review, findings = [] } = parts.map(({ id }) => stateOf(state, id)).findLast((part) => part.review) ?? {};
  if (!review) return undefined;
  const ready = findings.every(({ status, severity }) => status === "fixed" || severity === "minor");
  const rows = findings.map(
    ({ id, status, severity, where, problem, fix }) =>
      `| ${[id, status, severity, where, problem, fix].map(literal).join(" | ")} |`,
  );
  const table = [
    "| ID | Now | Severity | Location | Finding | Required action |",
    "|---|---|---|---|---|---|",
    ...rows,
  ];
  return document([
    `**Verdict:** ${ready ? "READY" : "NOT-READY"}`,
    `**Reviewer:** ${literal(state.started.worker.reviewer ?? state.started.worker.title)}`,
    `**Iteration:** ${review.version}`,
    literal(review.summary),
    "### Findings",
    rows.length > 0 ? table.join("\n") : "None.",
  ]);
}

export function resultsFile(state: RunState, parts: Part[]): string | undefined {
  const results = parts
    .filter(({ authored, merges }) => merges || !authored)
    .flatMap((part) => part.checks.flatMap((check) => currentResult(state, part, check) ?? []));
  if (results.length === 0) return undefined;
  return document([
    "# Test results",
    "## Commands",
    fenced(results.flatMap(({ commands = [] }) => commands.map(describeCommand)).join("\n"), "sh"),
    "## Results",
    `Pawl ran them on a clean copy of the source, tree \`${finalSource(state)}\`.`,
    results
      .flatMap(describeCheck)
      .map((line) => `- ${literal(line)}`)
      .join("\n"),
  ]);
}

export function receiptFile(state: RunState, parts: Part[], textOf: (digest: string) => string): string | undefined {
  const part = parts.find(({ operation }) => operation);
  const { receipt, attempts = 0 } = (part && stateOf(state, part.id).operation) ?? {};
  if (!part?.operation || !receipt) return undefined;
  const outputs = Object.entries(receipt.outputs).map(([path, digest]) => `- ${literal(path)}: SHA-256 ${digest}`);
  return document([
    "# Receipt",
    "## Command",
    fenced(JSON.stringify(part.operation.command), "json"),
    "## Outcome",
    `Attempt ${attempts} ended with ${receipt.exitCode ?? "a signal"}. The final source is the tree \`${finalSource(state)}\`.`,
    ...(outputs.length > 0 ? [outputs.join("\n")] : []),
    fenced(textOf(receipt.log).slice(-4000)),
  ]);
}

export function contributionFiles(state: RunState, parts: Part[]): Record<string, string> {
  const all = parts.flatMap(({ id }) => stateOf(state, id).contributions);
  const bullets = (items: string[]): string => items.map((item) => `- ${literal(item)}`).join("\n") || "None";
  const fileOf = (role: string): string => {
    const own = all.filter((one) => one.role === role);
    const objections = own.flatMap((one) => one.objections.map(({ problem }) => `OBJECT: ${problem}`));
    return document([
      `**Collaborator:** ${role}`,
      "## Contribution",
      bullets(own.flatMap(({ points }) => points)),
      "## Positions",
      bullets(objections),
    ]);
  };
  return Object.fromEntries(all.map(({ role }) => [`contributions/${role}.md`, fileOf(role)]));
}
