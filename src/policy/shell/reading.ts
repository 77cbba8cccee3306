import { resolve } from "node:path/posix";
import { type Command, type For, forEachChild, parse, type Redirection, type SyntaxNode } from "unbash";
import { from } from "../shapes/spots.ts";
import { type Call, callOf, lineOf } from "./call.ts";
import { type FileUse, filesOf, redirected } from "./files.ts";
import { type Inner, innerOf } from "./inner.ts";
import { limit } from "./limits.ts";
import { SHELLS } from "./programs.ts";
import { Variables, type Word } from "./words.ts";

/** A loop over this many plain words is read once for each. */
const MOST_UNROLLED = 12;

/** `eval "$(pyenv init -)"` and its like, by which tools set up a shell. */
const SHELL_SET_UP = /^(?:ssh-agent|\S+ (?:init|env|shellenv|hook|activate|export|completion|shell\.\w+))(?: |$)/;

/** The shell's state at one point. A subshell gets a copy. */
interface Shell {
  cwd: string;
  previousCwd: string;
  fedBy: Call[];
}

/** All that a command line would run, read and write, as far as its text tells. */
export class Reading {
  readonly calls: Call[] = [];
  readonly files: FileUse[] = [];
  readonly #variables: Variables;
  readonly #line: string;
  readonly #start: string;
  readonly #userHome: string;
  #characters = 0;
  #nodes = 0;
  #depth = 0;
  #unrolling = false;

  constructor(line: string, cwd: string, userHome: string) {
    this.#variables = new Variables(userHome);
    this.#line = line;
    this.#start = cwd;
    this.#userHome = userHome;
    this.#code(line, { cwd, previousCwd: cwd, fedBy: [] });
  }

  #code(text: string, shell: Shell): void {
    this.#spend(text.length);
    this.#visit(parse(text.replaceAll("\r\n", "\n")), shell);
  }

  #visit(node: SyntaxNode, shell: Shell): void {
    limit("syntax nodes", ++this.#nodes);
    limit("levels of nesting", ++this.#depth);
    if (node.type === "Script" && node.errors?.length) this.#unreadable(this.#line, shell, []);
    if (node.type === "Command") this.#command(node, shell);
    else if (node.type === "For") this.#loop(node, shell);
    else if (node.type === "Pipeline" && node.commands.length > 1) {
      const first = this.calls.length;
      for (const stage of node.commands) {
        this.#visit(stage, { ...shell, fedBy: [...shell.fedBy, ...this.calls.slice(first)] });
      }
    } else {
      if (node.type === "Redirect" && node.target) {
        const targets = this.#variables.wordsOf(node.target, shell.cwd);
        for (const { text } of targets) this.#use(redirected(node.operator, text), shell);
      }
      const own = ["Subshell", "CommandExpansion", "ProcessSubstitution"].includes(node.type) ? { ...shell } : shell;
      forEachChild(node, (child) => this.#visit(child, own));
    }
    this.#depth--;
  }

  #loop({ name, wordlist = [], body }: For, shell: Shell): void {
    for (const word of wordlist) this.#visit(word, shell);
    const items = wordlist.flatMap((word) => this.#variables.wordsOf(word, shell.cwd));
    const nested = this.#unrolling;
    this.#unrolling = true;
    for (const item of !nested && items.length > 0 && items.length <= MOST_UNROLLED ? items : [undefined]) {
      this.#variables.bind(name.value, item);
      this.#visit(body, shell);
    }
    this.#unrolling = nested;
  }

  #command(node: Command, shell: Shell): void {
    const first = this.calls.length;
    forEachChild(node, (child) => this.#visit(child, shell));
    const nodes = node.name ? [node.name, ...node.args] : [];
    const words = nodes.flatMap((word) => this.#variables.wordsOf(word, shell.cwd));
    for (const part of node.name ? node.args : node.prefix) {
      if (part.type === "Assignment") this.#variables.assign(part, shell.cwd);
    }
    this.#run(words, shell, { substituted: this.calls.slice(first), redirects: node.redirects });
  }

  #run(words: Word[], shell: Shell, around: Around): void {
    if (words.length === 0) return;
    this.#spend(words.reduce((sum, { text }) => sum + text.length + 1, 0));
    limit("levels of nesting", ++this.#depth);
    const call = callOf(words, shell.cwd, shell.fedBy);
    const inners = innerOf(call);
    if (SHELLS.includes(call.name ?? "") && inners[0]?.kind !== "input") {
      // It has code of its own, so what it is fed is only data.
      call.fedBy = [];
    }
    if (call.name === undefined && words.length === 1 && /^[$`]/.test(words[0]?.text ?? "")) {
      this.#unreadable(words[0]?.text ?? "", shell, around.substituted);
    } else this.#add(call);
    this.#use(filesOf(call), shell);
    if (call.name === "cd" || call.name === "pushd" || call.name === "popd") this.#move(call, shell);
    for (const inner of inners) this.#enter(inner, call, call.program.neutral ? shell : { ...shell }, around);
    this.#depth--;
  }

  #enter(inner: Inner, outer: Call, shell: Shell, around: Around): void {
    if (inner.kind === "command") {
      this.#run(inner.words, outer.program.runs?.appends ? { ...shell, fedBy: [] } : shell, around);
      return;
    }
    const input = around.redirects.findLast(({ operator }) => operator.startsWith("<"));
    const code = inner.kind === "code" ? inner.text : inner.kind === "input" ? codeIn(input) : undefined;
    if (code !== undefined) {
      // A shell that is handed its code is judged by that code.
      if (SHELLS.includes(outer.words[0]?.text ?? "")) outer.neutral = true;
      this.#code(code, shell);
      return;
    }
    const feeders = inner.kind === "substitution" || input ? around.substituted : shell.fedBy;
    if (feeders.length > 0) this.#unreadable(lineOf(outer), shell, feeders);
  }

  #unreadable(text: string, { cwd }: Shell, fedBy: Call[]): void {
    const isSetUp = fedBy.length > 0 && fedBy.every((call) => SHELL_SET_UP.test(lineOf(call)));
    this.#add({
      ...callOf([{ text: "sh", known: true }], cwd, fedBy),
      words: [{ text, known: false }],
      unreadable: !isSetUp,
    });
  }

  /** A folder known only at run time is taken to be the first one, as `$(git rev-parse --show-toplevel)` is. */
  #move({ name, operands: [target = this.#userHome], words }: Call, shell: Shell): void {
    const { cwd, previousCwd } = shell;
    if (name === "popd" || target === "-") shell.cwd = previousCwd;
    else shell.cwd = /^[$`]/.test(target) && words.some(({ known }) => !known) ? this.#start : resolve(cwd, target);
    shell.previousCwd = cwd;
    this.#spend(shell.cwd.length);
  }

  #add(call: Call): void {
    limit("commands", this.calls.push(call));
  }

  #use(files: FileUse[], { cwd }: Shell): void {
    for (const { scope, subject } of files) {
      this.#spend(cwd.length);
      limit("files", this.files.push({ scope, subject: from(cwd, subject) }));
    }
  }

  #spend(characters: number): void {
    this.#characters += characters;
    limit("characters", this.#characters);
  }
}

/** What a wrapped command shares with the command that wraps it. */
interface Around {
  substituted: Call[];
  redirects: readonly Redirection[];
}

function codeIn(input: Redirection | undefined): string | undefined {
  return input?.type === "HereDoc" ? input.body.text : input?.type === "HereString" ? input.target?.value : undefined;
}
