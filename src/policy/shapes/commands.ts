import { basename, normalize, resolve } from "node:path/posix";
import { type Call, lettersOf, lineOf } from "../shell/call.ts";
import { Reading } from "../shell/reading.ts";
import { faultIn, type Stage, stagesOf, UNREADABLE } from "./command-pattern.ts";
import { paths } from "./paths.ts";
import type { Matcher, Shape, Subject } from "./shape.ts";
import { alternatives, fits } from "./wildcard.ts";

export const commands: Shape = {
  fault: (pattern) => alternatives(pattern).map(faultIn).find(Boolean),
  compile(pattern, allowing, { userHome }): Matcher {
    if (pattern === UNREADABLE) return ({ call }) => call?.unreadable === true;
    const matcherOf = allowing ? surely : possibly;
    const matchers = alternatives(pattern).map((one) => {
      const [last, feeder] = stagesOf(one, userHome).map(matcherOf).reverse();
      return (call: Call) => last?.(call) && (!feeder || call.fedBy.some(feeder));
    });
    return ({ call }) => call !== undefined && matchers.some((matches) => matches(call));
  },
  subjects(action, machine, root): Subject[] {
    const cwd = resolve(root ?? machine.workspace ?? "/", ("cwd" in action && action.cwd) || ".");
    const { calls, files } = new Reading(action.subject, cwd, machine.userHome);
    return [
      ...calls.map((call) => ({ scope: action.scope, text: lineOf(call), call })),
      ...files.flatMap((file) => paths.subjects(file, machine, root)),
    ];
  },
};

/** For denying and asking: the program wherever it lies, and its words in any position. */
function possibly({ program, flags, words, subcommand }: Stage): (call: Call) => boolean {
  const name = basename(program).toLowerCase();
  return (call) =>
    // A program that is known only at run time may be any, so the rule's other words decide.
    (call.name === undefined ? name === "*" || flags.length + words.length > 0 : fits(name, call.name)) &&
    (!subcommand || !hasSubcommands(call) || call.subcommands.some((word) => fits(subcommand, word))) &&
    flags.every((flag) => hasFlag(call, flag)) &&
    words.every((word) => hasWord(call, word));
}

/** For allowing: the program as the rule spells it, and the rule's words as its first operands. */
function surely({ program, flags, words, subcommand }: Stage): (call: Call) => boolean {
  return (call) => {
    if (!fits(program, call.words[0]?.text ?? "") || !flags.every((flag) => hasFlag(call, flag))) return false;
    if (subcommand && hasSubcommands(call) && call.subcommands.length > 1) return false;
    const isValue = (word: string): boolean =>
      flags.length > 0 && word !== subcommand && call.values.some((value) => fits(word, value));
    return words
      .filter((word) => !isValue(word))
      .every((word, at) => at < call.operands.length && fits(tidy(word), tidy(call.operands[at] ?? "")));
  };
}

function hasSubcommands({ program }: Call): boolean {
  return !program.files && !program.anyOrder;
}

function hasFlag({ flags, program }: Call, flag: string): boolean {
  if (flags.some((given) => fits(flag, given))) return true;
  const letters = /^-[a-z]{2,4}\*?$/i.test(flag) ? lettersOf(flag, program) : [];
  return letters.length > 0 && letters.every((letter) => flags.includes(letter));
}

function hasWord({ operands, values, flags, cwd }: Call, word: string): boolean {
  const wanted = tidy(word);
  const isPlace = word.startsWith("/") && !word.includes("*");
  const matches = (given: string): boolean =>
    fits(word, given) ||
    fits(wanted, tidy(given)) ||
    // All that is in a folder is as good as the folder.
    (isPlace && given !== "" && resolve(cwd, given.replace(/(^|\/)\*$/, "$1.")) === wanted);
  return operands.some(matches) || values.some(matches) || (word.startsWith("*") && flags.some(matches));
}

function tidy(word: string): string {
  return word.includes("/") ? normalize(word).replace(/(?<=.)\/$/, "") : word;
}
