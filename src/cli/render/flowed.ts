import { stripVTControlCharacters } from "node:util";
import wrapAnsi from "wrap-ansi";

const WIDEST = 120;

/** Prose that breaks between words at a terminal. `lead` opens its first line, and `hang` each later one. */
export function flowed(lead: string, text: string, hang = lead): string {
  if (!process.stdout.isTTY) return lead + text;
  const width = Math.min(process.stdout.columns || WIDEST, WIDEST) - stripVTControlCharacters(hang).length;
  return lead + wrapAnsi(text, Math.max(width, 20), { trim: false }).replace(/\n ?/g, `\n${hang}`);
}
