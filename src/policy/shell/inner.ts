import { type Call, isFlag } from "./call.ts";
import { among, type Running, SHELLS } from "./programs.ts";
import type { Word } from "./words.ts";

/** What a call runs in its turn. */
export type Inner =
  | { kind: "command"; words: Word[] }
  | { kind: "code"; text: string }
  /** A shell that runs what it is fed. */
  | { kind: "input" }
  /** A shell that runs the output of `<(...)`. */
  | { kind: "substitution" };

const ADDED_LATER: Word = { text: "$ARGS", known: false };

export function innerOf({ name, program, words }: Call): Inner[] {
  const rest = words.slice(1);
  // A program that is not known may be a wrapper, as `$SUDO` is.
  if (name === undefined) return rest[0]?.known ? wrapped(rest, {}) : [];
  if (SHELLS.includes(name) || name === "source" || name === ".") return inShell(rest);
  if (name === "find") return inFind(rest);
  return program.runs ? wrapped(rest, program.runs, program.valued) : [];
}

function wrapped(words: Word[], running: Running, valued?: string): Inner[] {
  let { after, skips = 0 } = running;
  let mayBeValue = false;
  for (let at = 0; at < words.length; at++) {
    const text = words[at]?.text ?? "";
    const [flag = "", ...attached] = text.split("=");
    if (among(running.unless, text)) return [];
    if (among(after, text)) after = undefined;
    else if (among(running.code, flag)) {
      return [{ kind: "code", text: attached.join("=") || (words[at + 1]?.text ?? "") }];
    } else if (takesValue(text, valued)) at++;
    else if (text.startsWith("-") || (!running.joins && /^\w+=/.test(text))) {
      mayBeValue = isFlag(text);
      continue;
    } else if (after) {
      if (!mayBeValue) return [];
    } else if (skips-- <= 0) return [commandOf(words.slice(at), running)];
    mayBeValue = false;
  }
  return [];
}

/** In `-Eu name`, the last letter takes the value. */
function takesValue(flag: string, valued?: string): boolean {
  const letters = /^-[a-z\d]+$/i.test(flag) ? [...flag.slice(1)] : [];
  return letters.length > 0
    ? letters.findIndex((letter) => among(valued, `-${letter}`)) === letters.length - 1
    : among(valued, flag);
}

function commandOf(words: Word[], { joins, appends, versioned }: Running): Inner {
  if (joins) return { kind: "code", text: words.map(({ text }) => text).join(" ") };
  const plain = words.map((word, at) =>
    at === 0 && versioned ? { ...word, text: word.text.replace(/(?<=.)@[^@/]*$/, "") } : word,
  );
  return { kind: "command", words: appends ? [...plain, ADDED_LATER] : plain };
}

function inShell(words: Word[]): Inner[] {
  let letters = "";
  for (let at = 0; at < words.length; at++) {
    const { text, known } = words[at] ?? ADDED_LATER;
    if (/^[-+]/.test(text)) {
      if (/^-\w+$/.test(text)) letters += text;
      if (/^(?:[-+]\w*o|--rcfile|--init-file)$/i.test(text)) at++;
    } else if (letters.includes("c")) return [{ kind: "code", text }];
    else if (letters.includes("s") || text === "/dev/stdin") break;
    else return !known && text.startsWith("<(") ? [{ kind: "substitution" }] : [];
  }
  return letters.includes("n") ? [] : [{ kind: "input" }];
}

function inFind(words: Word[]): Inner[] {
  const commands: Word[][] = [];
  let open: Word[] | undefined;
  for (const word of words) {
    if (word.text === ";" || word.text === "+") open = undefined;
    else if (open) open.push(word);
    else if (/^-(?:exec|ok)(?:dir)?$/.test(word.text)) {
      open = [];
      commands.push(open);
    }
  }
  return commands.map((command) => ({ kind: "command", words: command }));
}
