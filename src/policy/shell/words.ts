import type { Assignment, Word as WordNode, WordPart } from "unbash";

/** A word without its quotes. What only the shell can fill in stays as written, and the word is then not `known`. */
export interface Word {
  text: string;
  known: boolean;
}

const MOST_VALUE_CHARACTERS = 512;

/** Cannot occur in an argument, so it can mark where an unquoted value splits. */
const BREAK = "\0";

/** The variables that one command line sets to plain text. One that is given two values is unknown from then on. */
export class Variables {
  readonly #values: Map<string, string | undefined>;
  readonly #userHome: string;

  constructor(userHome: string) {
    this.#userHome = userHome;
    this.#values = new Map(Object.entries({ HOME: userHome, SHELL: "sh" }));
  }

  assign({ name, value, append }: Assignment, cwd: string): void {
    const word = value.type === "Word" && !append ? this.#expand(value, cwd, true) : undefined;
    this.bind(name, !this.#values.has(name) || this.#values.get(name) === word?.text ? word : undefined);
  }

  bind(name: string, word: Word | undefined): void {
    this.#values.set(name, word?.known && word.text.length <= MOST_VALUE_CHARACTERS ? word.text : undefined);
  }

  wordsOf(node: WordNode | Assignment, cwd: string): Word[] {
    if (node.type === "Assignment") return [{ text: node.text, known: true }];
    const { text, known } = this.#expand(node, cwd, false);
    const pieces = text.includes(BREAK) ? text.split(BREAK).filter(Boolean) : [text];
    return pieces.map((piece) => ({ text: piece, known }));
  }

  #expand(node: WordNode, cwd: string, quoted: boolean): Word {
    let known = true;
    const textOf = (part: WordPart, inQuotes: boolean): string => {
      if ("value" in part) return part.value;
      if (part.type === "DoubleQuoted" || part.type === "LocaleString") {
        return part.parts.map((inner) => textOf(inner, true)).join("");
      }
      const name = /^\$\{?(\w+)\}?$/.exec(part.text)?.[1] ?? "";
      const value = name === "PWD" || part.text === "$(pwd)" ? cwd : this.#values.get(name);
      if (value !== undefined) return inQuotes ? value : value.replace(/\s+|^$/g, BREAK);
      known &&= part.type === "BraceExpansion";
      return part.text;
    };
    const text = node.parts?.map((part) => textOf(part, quoted)).join("") ?? node.value;
    return { text: /^~(?:\/|$)/.test(node.text) ? this.#userHome + text.slice(1) : text, known };
  }
}
