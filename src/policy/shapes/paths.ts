import { join, normalize } from "node:path/posix";
import picomatch from "picomatch";
import type { Machine, Matcher, Shape } from "./shape.ts";
import { below, fold, spotsOf, withHome } from "./spots.ts";
import { alternatives } from "./wildcard.ts";

const FAULTS: [RegExp, string][] = [
  [/^!/, "there is no negation, so use an allow list"],
  [/^\.\.(?:\/|$)/, "name a place outside the project by its absolute path, or with ~/"],
  [/^(?:\$\{?[A-Z_]+\}?(?:\/|$)|~[\w-]+\/)/, "only ~/ is expanded"],
  [/\\(?![[\]{}])/, "separate folders with /"],
  // Each wildcard multiplies the time that a regular expression may take.
  [/(?:\*+[^*/]+){3}\*|(?:\*\*[^*].*){3}\*\*/, "use at most three * in a name, and three ** in all"],
];

export const paths: Shape = {
  fault: (pattern) => alternatives(pattern).map(tidy).map(faultIn).find(Boolean),
  compile(pattern, allowing, machine): Matcher {
    const matchers = alternatives(pattern).map((one) => matcherOf(tidy(one), allowing, machine));
    return (subject) => matchers.some((matches) => matches(subject));
  },
  subjects: ({ scope, subject }, machine, root) =>
    spotsOf(subject, machine, root).map((spot) => ({ scope, spot, text: spot.relative ?? spot.absolute ?? subject })),
};

/** A pattern for places outside the project: a folder named outright, and a glob, which may be empty, below it. */
export interface Anchored {
  base: string;
  glob: string;
}

export function anchorsOf(pattern: string, userHome: string): Anchored[] {
  return alternatives(pattern).flatMap((one) => anchored(tidy(one), userHome) ?? []);
}

/** Tests a relative path. A glob that names a folder covers what is in it. */
export function covering(glob: string, exactCase: boolean): (path: string) => boolean {
  if (["", ".", "**"].includes(glob)) return () => true;
  const spell = exactCase ? (text: string): string => text : fold;
  let expressions: RegExp[] | undefined;
  return (path) => {
    expressions ??= [glob, `${glob}/**`].map((one) => expressionOf(spell(one)));
    return expressions.some((expression) => expression.test(spell(path)));
  };
}

function matcherOf(pattern: string, allowing: boolean, machine: Machine): Matcher {
  const anchor = anchored(pattern, machine.userHome);
  const glob = anchor?.glob ?? pattern;
  const covers = covering(glob, allowing);
  if (anchor) {
    const spell = allowing ? normalize : fold;
    const bases = [anchor.base, machine.follow(anchor.base)].map(spell);
    const matches = (path: string): boolean =>
      bases.flatMap((base) => below(base, path) ?? []).some((relative) => covers(relative));
    return ({ spot }) =>
      spot?.absolute !== undefined &&
      bases.some((base) => allowing || spot.folded.includes(base)) &&
      matches(spell(spot.absolute));
  }
  const clue = longestLiteral(glob);
  const anywhere = !allowing && glob.startsWith("**/");
  return ({ spot }) => {
    if (!spot?.folded.includes(clue)) return false;
    const path = spot.relative ?? (anywhere ? spot.absolute?.slice(1) : undefined);
    return path !== undefined && covers(path);
  };
}

function anchored(pattern: string, userHome: string): Anchored | undefined {
  if (!/^(?:\/|~(?:\/|$))/.test(pattern)) return undefined;
  const names = pattern.split("/");
  const firstGlob = names.findIndex((name) => /[*?[\\]/.test(name));
  const glob = firstGlob < 0 ? "" : names.splice(firstGlob).join("/");
  return { base: join("/", withHome(names.join("/"), userHome)), glob };
}

function tidy(pattern: string): string {
  // A `~` must not be folded away by a `..` after it.
  const [, home = "", rest = ""] = /^(~(?=\/))?(.*)$/s.exec(pattern) ?? [];
  return (home + normalize(rest)).replace(/(?<=.)\/$/, "");
}

function faultIn(pattern: string): string | undefined {
  const fault = FAULTS.find(([symptom]) => symptom.test(pattern))?.[1];
  // This is what picomatch gives for a glob that it cannot read.
  return fault ?? (/[[{]/.test(pattern) && expressionOf(pattern).source === "$^" ? "mend its brackets" : undefined);
}

/** Folders such as `app/(shop)` are common, and picomatch would read their names as regular expressions. */
function expressionOf(glob: string): RegExp {
  return picomatch.makeRe(glob.replace(/[()|"+]/g, "\\$&"), { dot: true, noextglob: true, nonegate: true, flags: "s" });
}

function longestLiteral(glob: string): string {
  const literals = glob === "." ? [] : glob.replace(/[[{\\].*/s, "").split(/[*?/]/);
  return fold(literals.reduce((longest, one) => (one.length > longest.length ? one : longest), ""));
}
