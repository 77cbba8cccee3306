import { styleText } from "node:util";

/** Control characters, and the marks that reorder text, could redraw the screen or disguise a command. */
const UNSAFE = /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu;

function escaped(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

export function plain(text: string): string {
  return text.replaceAll("\r\n", "\n").replace(UNSAFE, escaped);
}

/** The same data with every string made safe for a terminal. Whatever is rendered passes through here first. */
export function safe<Data>(data: Data): Data {
  return JSON.parse(JSON.stringify(data), (_, value) => (typeof value === "string" ? plain(value) : value));
}

export function paint(style: Parameters<typeof styleText>[0], text: string): string {
  return process.stdout.isTTY && process.stdout.hasColors() ? styleText(style, text) : text;
}

export type Lines = (string | false | undefined | Lines)[];

export function joined(lines: Lines): string {
  const flatten = (some: Lines): string[] =>
    some.flatMap((line) => (Array.isArray(line) ? flatten(line) : typeof line === "string" ? [line] : []));
  return flatten(lines).join("\n");
}

export function indented(text: string, by = "  "): string {
  return text.trimEnd().replace(/^(?=.)/gm, by);
}

export function print(lines: Lines, stream: NodeJS.WriteStream = process.stdout): void {
  stream.write(`${joined(lines)}\n`);
}

/** One JSON value with `--json`, and lines for people without it. */
export function show<Data>(options: { json?: boolean }, data: Data, render: (data: Data) => Lines): void {
  print(options.json ? [JSON.stringify(data, null, 2).replace(UNSAFE, escaped)] : render(safe(data)));
}

export function atTerminal(options: { json?: boolean }): boolean {
  return !options.json && process.stdin.isTTY === true && process.stdout.isTTY === true;
}

/** A word as a shell must be given it. */
export function quoted(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
