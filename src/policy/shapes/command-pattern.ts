import { isFlag } from "../shell/call.ts";
import { withHome } from "./spots.ts";

/** Matches shell code that cannot be parsed, or that is known only at run time. */
export const UNREADABLE = "<unreadable>";

/** One command of a pattern. */
export interface Stage {
  program: string;
  flags: string[];
  /** Values of flags among them. */
  words: string[];
  /** The word right after the program, unless that is a flag, a path or the like. */
  subcommand?: string;
}

const QUOTED = /"([^"]*)"|'([^']*)'/g;
const TOKEN = /(?:"[^"]*"|'[^']*'|[^\s|])+|\|/g;

/** Each is tested on a pattern whose quoted parts are blanked. */
const FAULTS: [RegExp, string][] = [
  [/["']/, "close its quote"],
  [/[;&]|\|\|/, "give each command a rule of its own"],
  [/[<>]/, "a redirection is judged by the filesystem rules"],
  [/[()`]/, 'write the plain command, such as "git push"'],
  [/(?:^|\|)\s*(?:\**-|\w+=|\||$)/, "start with the program's name, or with * for any"],
  [/\|.*\|/, "use one pipe at most"],
  [/^\^|\\[sbw]/, "it is no regular expression, and only * and {a,b} are special"],
];

export function faultIn(pattern: string): string | undefined {
  const bare = pattern.replace(QUOTED, "_");
  return pattern === UNREADABLE ? undefined : FAULTS.find(([symptom]) => symptom.test(bare))?.[1];
}

export function stagesOf(pattern: string, userHome: string): Stage[] {
  const stages: string[][] = [[]];
  for (const token of pattern.match(TOKEN) ?? []) {
    if (token === "|") stages.push([]);
    else stages.at(-1)?.push(withHome(token.replace(QUOTED, "$1$2").replace(/^\$\{?HOME\b\}?/, "~"), userHome));
  }
  return stages.map(stageOf);
}

function stageOf([program = "", ...rest]: string[]): Stage {
  // Further words are always let through, so a last `*` adds nothing.
  while (rest.at(-1) === "*") rest.pop();
  const stage: Stage = { program, flags: [], words: [], subcommand: /^[a-z][\w:*-]*$/i.exec(rest[0] ?? "")?.[0] };
  for (const word of rest) {
    const [flag = "", ...value] = word.split("=");
    if (isFlag(word)) stage.flags.push(flag);
    if (!isFlag(word) || value.length > 0) stage.words.push(isFlag(word) ? value.join("=") : word);
  }
  return stage;
}
