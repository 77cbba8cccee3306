import { counted, oneLine, someOf } from "../../base/text.ts";
import { describeFinding, describeOutcomes } from "../../checks/describe.ts";
import { blocks } from "../../checks/result.ts";
import type { Review, ReviewedDocument, ReviewedPart } from "../../runs/review.ts";
import type { Change } from "../../workspace/store.ts";
import { fromHere } from "../context.ts";
import { indented, type Lines, paint } from "../output.ts";
import { renderItems, section } from "./decision.ts";
import { flowed } from "./flowed.ts";
import { renderProof } from "./proof.ts";

const MOST_FILES_LISTED = 40;

/** `brief` names the documents, `fresh` prints what this person has not seen, and `whole` prints everything. */
export type Extent = "brief" | "fresh" | "whole";

export function renderReview(review: Review, extent: Extent): Lines {
  const checks = review.parts.flatMap((part) => part.checks);
  const failed = checks.filter(blocks);
  return [
    "",
    `${paint(["bold", review.kind === "failure" ? "red" : "yellow"], review.title)} ${paint("dim", review.id)}`,
    review.parts.map((part) => renderPart(part, review.kind === "failure" && extent === "fresh" ? "brief" : extent)),
    review.edits !== "" && ["", renderPatch(review.edits)],
    section("Changes", renderChanges(review.changes)),
    section(
      "Tests, run by Pawl",
      checks
        .filter(({ name }) => name === "tests")
        .slice(-1)
        .flatMap(describeOutcomes)
        .map((line) => indented(line)),
    ),
    renderProof(review),
    section(
      "Pawl will prove the code with",
      review.commands.map((command) => indented(command)),
    ),
    section(
      "Beside the code, these may be written",
      review.writes.map(({ title, globs }) => flowed("  ", `${title}: ${globs.join(", ")}`, "    ")),
    ),
    section(
      "Failed checks",
      failed.map(({ findings, commands = [] }) => [
        findings.map((finding) => indented(describeFinding(finding))),
        commands.filter(({ exitCode }) => exitCode !== 0).map(({ output }) => paint("dim", indented(output, "    "))),
      ]),
    ),
    renderItems(review, flowed),
    section(
      "Take note",
      review.notices.map((notice) => flowed("  ", notice)),
    ),
  ];
}

function renderPart(part: ReviewedPart, extent: Extent): Lines {
  if (part.skipped) return section(part.title, [`  Does not apply: ${oneLine(part.skipped)}`]);
  if (part.documents.length === 0 && !part.review && !part.summary) return [];
  const quiet = extent === "brief" || (extent === "fresh" && part.background);
  const fixed = part.review?.findings.filter(({ status }) => status === "fixed") ?? [];
  return section(part.title, [
    part.summary !== "" && flowed("  ", oneLine(part.summary)),
    part.requests.map((request) => `  ${paint("dim", "You said:")} ${oneLine(request, 200)}`),
    part.requests.length > 0 && part.unchanged && paint("yellow", "  Nothing here was changed."),
    part.review && flowed("  ", paint("dim", `Reviewer: ${oneLine(part.review.summary) || "no comment."}`)),
    fixed.map(({ id, problem }) => flowed("  ", paint("dim", `${id} was repaired: ${oneLine(problem, 200)}`))),
    Object.entries(part.waived).map(([id, reason]) => flowed("  ", paint("dim", `No ${id}: ${oneLine(reason)}`))),
    part.documents.map((document) => (quiet ? named(document) : renderDocument(document, extent))),
  ]);
}

function named({ file, text, since }: ReviewedDocument): string {
  const lines = counted(text.split("\n").filter((line) => line.trim()).length, "line");
  const change = since === undefined ? "" : since ? ", changed" : ", unchanged";
  return `  ${paint("cyan", fromHere(file))} ${paint("dim", `(${lines}${change})`)}`;
}

/** The bar sets the agent's text apart, so that none of it can pass for Pawl's own. */
function renderDocument(document: ReviewedDocument, extent: Extent): Lines {
  const barred = (lines: string[]): string[] =>
    lines.map((line) => flowed(`  ${paint("dim", "│")} `, line, `  ${paint("dim", "│")}   `));
  const text = document.text.split("\n").filter((line) => line.trim());
  const whole = barred(text.map((line) => (line.startsWith("#") ? paint("bold", line) : line)));
  const since = document.since ? barred(renderPatch(document.since).slice(2)) : [];
  if (extent === "fresh") return [named(document), document.since === undefined ? whole : since];
  return [
    `${named(document)} ${paint("dim", document.digest.slice(0, 12))}`,
    whole,
    since.length > 0 && ["  Since you last ruled on it:", since],
  ];
}

export function renderChanges(changes: Change[], most = MOST_FILES_LISTED): Lines {
  const rows = changes.slice(0, most).map(({ path, kind, added, removed }) => {
    const size = added === null ? "binary" : `${paint("green", `+${added}`)} ${paint("red", `-${removed}`)}`;
    return `  ${kind.padEnd(9)}${path.replaceAll("\n", "\\n")}  ${size}`;
  });
  return [
    rows,
    changes.length > most &&
      `  and ${changes.length - most} more: ${someOf(
        changes.slice(most).map(({ path }) => oneLine(path)),
        3,
      )}`,
  ];
}

export function renderPatch(patch: string): string[] {
  const colours = { "+": "green", "-": "red", "@": "cyan", d: "bold" } as const;
  return patch
    .trimEnd()
    .split("\n")
    .map((line) => {
      const colour = Object.entries(colours).find(([mark]) => line.startsWith(mark))?.[1];
      return colour ? paint(colour, line) : line;
    });
}
