import { basename } from "node:path/posix";
import { among, type Program, programNamed } from "./programs.ts";
import type { Word } from "./words.ts";

/** One program with its arguments, sorted by what they are. */
export interface Call {
  words: Word[];
  /** Without its folder, in lower case. Left out where it is known only at run time. */
  name?: string;
  program: Program;
  /** Each as written, and `-rf` as `-r` and `-f` too. */
  flags: string[];
  /** What belongs to a flag for certain. */
  values: string[];
  operands: string[];
  /** The first operands, up to one that cannot be a flag's value. */
  subcommands: string[];
  cwd: string;
  /** The calls whose output it reads. */
  fedBy: Call[];
  /** An allow list need not name it. */
  neutral: boolean;
  /** It stands for shell code that could not be read. */
  unreadable?: boolean;
}

export function lineOf({ words }: Call): string {
  return words.map(({ text }) => text).join(" ");
}

export function isFlag(word: string): boolean {
  return /^-[^\s=]+(?:=|$)/.test(word);
}

export function lettersOf(flag: string, program: Program): string[] {
  const letters = program.longFlags ? undefined : /^-([a-z\d]+)/i.exec(flag)?.[1];
  return [...new Set(letters)].map((letter) => `-${letter}`);
}

export function callOf(words: Word[], cwd: string, fedBy: Call[]): Call {
  const [{ text, known } = { text: "", known: true }, ...rest] = words;
  const last = basename(text);
  const name = known || !/[$`)}]/.test(last) ? last.toLowerCase() : undefined;
  const program = programNamed(name ?? "");
  const neutral = program.neutral === true && text === name;
  return { words, name, program, cwd, fedBy, neutral, ...sorted(rest, program) };
}

type Arguments = Pick<Call, "flags" | "values" | "operands" | "subcommands">;

function sorted(words: Word[], program: Program): Arguments {
  const { flags, values, operands, subcommands }: Arguments = { flags: [], values: [], operands: [], subcommands: [] };
  let [flag, flagsEnded, subcommandFound] = ["", false, false];
  for (const { text } of words) {
    const before = flag;
    flag = "";
    if (among(program.valued, before)) {
      values.push(text);
    } else if (!flagsEnded && isFlag(text)) {
      const [name = "", ...value] = text.split("=");
      flags.push(name, ...lettersOf(name, program));
      if (value.length > 0) values.push(value.join("="));
      else if (text === "--") flagsEnded = true;
      else flag = name;
    } else {
      operands.push(text);
      if (subcommandFound) continue;
      subcommands.push(text);
      // `cargo +nightly publish` names a toolchain first.
      subcommandFound = (before === "" || among(program.bare, before)) && !text.startsWith("+");
    }
  }
  return { flags, values, operands, subcommands };
}
