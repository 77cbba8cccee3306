import { counted, oneLine } from "../base/text.ts";
import type { Account } from "./account.ts";
import { code, prose } from "./markdown.ts";

const MOST_LISTED = 25;

const CHANNELS: Record<string, string> = { terminal: "at a terminal", command: "by a command" };

/** A pull request description, in Markdown. `spent` is the usage in words. */
export function descriptionOf(account: Account, spent: string): string {
  const { task, caveats, summaries, changes, accepted, assumptions, decisions, workers } = account;
  const section = (title: string, ...blocks: string[]): string[] =>
    blocks.some(Boolean) ? [`## ${title}`, ...blocks.filter(Boolean)] : [];
  const blocks = [
    ...caveats.map((caveat) => `> ${prose(caveat)}`),
    ...section(
      "What",
      list(summaries.map(({ title, summary }) => prose(summaries.length > 1 ? `${title}: ${summary}` : summary))),
      `${counted(changes.length, "file")} changed. The documents and the record are in ${code(account.record)}.`,
      list(
        changes.map(
          ({ path, kind, added, removed }) =>
            `${code(oneLine(path, 200))}: ${kind}${added === null ? "" : `, +${added} -${removed}`}`,
        ),
      ),
    ),
    ...section("Why", prose(task, 2000)),
    ...section("Proof", ...proof(account)),
    ...section(
      "Accepted findings",
      list(
        accepted.map(({ id, severity, where, problem }) => `${code(id)} ${prose(`(${severity}) ${where} ${problem}`)}`),
      ) || "None.",
    ),
    ...section(
      "Assumptions",
      list(assumptions.map(({ question, assumed }) => `${prose(question, 200)} Assumed: ${prose(assumed, 200)}`)),
    ),
    ...section(
      "Decisions",
      list(decisions.map(decisionLine).toReversed()),
      "The latest is first. Names are as declared: Pawl verifies no identity.",
    ),
    ...section(
      "Usage and cost",
      `Run ${code(account.run)}, profile ${prose(account.profile)}, by ${prose(workers.join(" and "))}: ${spent}.`,
    ),
  ];
  return blocks.join("\n\n");
}

function list(items: string[]): string {
  const rest = items.length - MOST_LISTED;
  return [...items.slice(0, MOST_LISTED), ...(rest > 0 ? [`and ${rest} more`] : [])]
    .map((item) => `- ${item}`)
    .join("\n");
}

function proof({ checks }: Account): string[] {
  const onSource = checks.filter(({ of }) => of === null);
  const onDocuments = checks.filter(({ of }) => of !== null).map(({ status }) => status);
  const lines = onSource.flatMap(({ name, status, commands, findings }) => [
    `${prose(name)}: **${status.replace("_", " ")}**`,
    ...commands.map(({ command, directory, exitCode, passed, failed }) => {
      const counts = passed === null ? "" : `${passed} passed, ${failed ?? "unknown"} failed, `;
      return `${code(oneLine(command, 200))}${directory === "." ? "" : ` in ${code(directory)}`}: ${counts}exit code ${exitCode ?? "unknown"}`;
    }),
    ...findings.map((finding) => prose(finding)),
  ]);
  const tally = [...new Set(onDocuments)].map(
    (status) => `${onDocuments.filter((one) => one === status).length} ${status.replace("_", " ")}`,
  );
  return [
    lines.length > 0 ? "Pawl ran these itself, on a clean copy of the result." : "No tests were run on the result.",
    list(lines),
    tally.length > 0 ? `Checks of documents: ${tally.join(", ")}.` : "",
  ];
}

function decisionLine({ title, choice, channel, actor, at, reference }: Account["decisions"][number]): string {
  const name = code(oneLine(actor, 80));
  const who = channel === "policy" ? `by a policy (${name}), not a person` : `${name}, ${CHANNELS[channel] ?? channel}`;
  const remark = reference ? ` Reference: ${prose(reference, 200)}` : "";
  return `${prose(title, 100)}: **${choice}**, ${who}, ${at.slice(0, 16).replace("T", " ")} UTC.${remark}`;
}
