import { badInput } from "../base/pawl-error.ts";
import { oneLine } from "../base/text.ts";
import { type Outline, outlineOf } from "../checks/markdown.ts";

/** The order in which tests and code are written. */
export interface Posture {
  methodology: string;
  ordering?: string;
  /** `project`, `team`, `org` or `default`. */
  source: string;
}

/** How prose names each method, and what the method asks of a plan. */
const METHODS: Record<string, { named?: RegExp; order: string }> = {
  tdd: {
    named: /\btdd\b|(?<!acceptance[- ])\btest[- ]driven|\btests?[- ]first\b/,
    order: "Layer by layer, from the data outwards: write a failing test, make it pass, then tidy.",
  },
  bdd: {
    named: /\bbdd\b|\bbehaviou?r[- ]driven/,
    order: "Behaviour by behaviour: write a failing scenario, then make it pass through every layer.",
  },
  atdd: {
    named: /\batdd\b|\bacceptance[- ]test[- ]driven/,
    order: "Write the failing acceptance tests first, then build through every layer until they pass.",
  },
  "test-after": {
    named: /\btest[- ]after\b|\btests (?:\w+ ){0,2}after (?:the )?(?:code|implement)/,
    order: "Layer by layer, from the data outwards: write the code, then its tests, before going on.",
  },
  custom: { order: "Follow the Testing Posture in the standing rules." },
};

const NEGATED = /(?:\b(?:not|no|never|avoid|without|instead of|rather than)\b|n['’]t\b)[^.,;:\n]*/g;
const SOME_FIRST = /\b(?:tests?|scenarios)\b[^.;\n]{0,80}\b(?:first|before (?:the )?(?:code|implement))/;
const SOME_AFTER = /\btests?\b[^.\n]{0,120}(?<!refactor )\bafter(?:wards?)?\b(?! each| every| any)/;
const CONTRACT = "Testing Contract";

/** Pure. Takes the text of each memory file that exists. */
export function postureOf(texts: { org?: string; team?: string; project?: string }): Posture {
  const [project, team, org] = (["project", "team", "org"] as const).map((source) => stated(source, texts[source]));
  const refines = project?.posture.methodology === "custom" && project.named.includes(team?.posture.methodology ?? "");
  if (project && team && project.posture.methodology !== team.posture.methodology && !refines) {
    const [own, theirs] = [project.posture.methodology, team.posture.methodology];
    const fix = `Make them agree, or give project.md "Methodology: custom" and an "Ordering:" that names ${theirs}.`;
    throw badInput("posture-conflict", `The testing posture is ${own} in project.md and ${theirs} in team.md.`, fix);
  }
  return (project ?? team ?? org)?.posture ?? { methodology: "test-after", source: "default" };
}

function stated(source: string, text = ""): { posture: Posture; named: string[] } | undefined {
  const outline = outlineOf(text.replace(/^\uFEFF/, "").replaceAll("\u00A0", " "));
  const spans = spansOf(outline, "Testing Posture");
  const lines = outline.prose
    .filter(({ line, heading }) => !heading && spans.some(({ start, end }) => line > start && line < end))
    .map(({ text: raw, line }) => ({ text: raw.replace(/\*+|`|(?<!\w)_+|_+(?!\w)/g, "").trim(), line }));
  const field = (name: string): typeof lines =>
    lines.flatMap(({ text: whole, line }) => {
      const [, value] = new RegExp(`^${name}\\s*[:：]\\s*(.*)`, "i").exec(whole) ?? [];
      return value === undefined ? [] : [{ text: value, line }];
    });
  const declared = field("methodology").map(({ text: value, line }) => ({
    word: value
      .toLowerCase()
      .replace(/\.$/, "")
      .replace(/[\s_]+/g, "-"),
    line,
  }));
  const wrong = declared.find(({ word }) => !Object.hasOwn(METHODS, word) || word !== declared[0]?.word);
  if (wrong) {
    const fix = `Give one "Methodology:" line, with one of: ${Object.keys(METHODS).join(", ")}.`;
    throw badInput("bad-posture", `${source}.md:${wrong.line}: the methodology cannot be "${wrong.word}".`, fix);
  }
  const prose = lines.map((line) => line.text).join("\n");
  const affirmed = prose.toLowerCase().replace(NEGATED, "");
  const named = Object.keys(METHODS).filter((name) => METHODS[name]?.named?.test(affirmed));
  const both = SOME_FIRST.test(affirmed) && SOME_AFTER.test(affirmed);
  const implied = both || /\b(?:mixed|hybrid)\b/.test(affirmed) ? "custom" : named.length === 1 ? named[0] : undefined;
  const methodology = declared[0]?.word ?? implied;
  if (!methodology) return undefined;
  const ordering = field("ordering")[0]?.text || (!declared[0] && methodology === "custom" && oneLine(prose, 600));
  const posture = { methodology, ...(ordering && { ordering }), source };
  return { posture, named: both ? [...named, "tdd", "test-after"] : named };
}

/** Pure. The plan with Pawl's contract in place of any that it had. */
export function stampContract(planText: string, posture: Posture, strategyText: string): string {
  const plan = withoutContract(planText);
  const eol = /\r\n|\n/.exec(planText)?.[0] ?? "\n";
  const origin = posture.source === "default" ? "by default" : `from the ${posture.source} rules`;
  const order = posture.ordering ?? METHODS[posture.methodology]?.order;
  const contract = [
    `## ${CONTRACT}`,
    `- ${oneLine(`Order (${posture.methodology}, ${origin}): ${order}`)}`,
    `- ${oneLine(strategyText)}`,
    "- Get the test runner working first. Never lower a target to pass.",
    "",
  ].join(eol);
  const stamped = `${plan}${plan.endsWith("\n") ? "" : eol}${eol}${contract}`;
  if (withoutContract(stamped) !== stamped) return stamped;
  // The plan ends inside a code block or a comment, which would hide whatever follows.
  return `${contract}${eol}${/^##? /.test(plan) ? "" : `# Plan${eol}`}${plan}`;
}

export function withoutContract(text: string): string {
  const spans = spansOf(outlineOf(text), CONTRACT);
  const lines = text.split(/(?<=\n|\r(?!\n))/);
  const kept = lines.filter((_, index) => !spans.some(({ start, end }) => index + 1 >= start && index + 1 < end));
  const wasLast = spans.some(({ end }) => end > lines.length);
  return (wasLast && kept.at(-1)?.trim() === "" ? kept.slice(0, -1) : kept).join("");
}

/** From the line of each heading with this title up to, and without, the line of the next as high. */
function spansOf({ headings }: Outline, title: string): { start: number; end: number }[] {
  return headings
    .filter(
      ({ text }) =>
        text
          .replace(/[*_`:]/g, "")
          .trim()
          .toLowerCase() === title.toLowerCase(),
    )
    .map(({ level, line: start }) => {
      const following = headings.find((other) => other.line > start && other.level <= Math.max(level, 2));
      return { start, end: following?.line ?? Number.POSITIVE_INFINITY };
    });
}
