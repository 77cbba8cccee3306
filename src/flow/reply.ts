import { badInput } from "../base/pawl-error.ts";
import type { Choice } from "./decision.ts";
import type { Question } from "./state.ts";

function normal(text: string): string {
  return text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/\(recommended\)/, "")
    .trim()
    .replace(/[.)。]$/, "")
    .replace(/[\s_-]+/g, " ");
}

/** The position that `2` or `b` names. */
function positionOf(marker: string): number | undefined {
  if (/^\d{1,2}$/.test(marker)) return Number(marker) - 1;
  return /^[a-z]$/.test(marker) ? marker.charCodeAt(0) - "a".charCodeAt(0) : undefined;
}

/** The option that a reply names as a whole: by a spelling, by its position, or by both. Never by a part of it. */
function pick(reply: string, spellings: string[][]): number | undefined {
  const said = normal(reply);
  const options = spellings.map((names) => names.map(normal));
  const named = (text: string): number => options.findIndex((names) => names.includes(text));
  if (named(said) >= 0) return named(said);
  const [, marker = said, label] = /^(\w{1,2})[.)] (.+)$/.exec(said) ?? [];
  const position = positionOf(marker);
  if (position === undefined || !options[position]) return undefined;
  if (label !== undefined) return named(label) === position ? position : undefined;
  // "c" is the third option, but someone may mean the one that starts with that letter.
  const begins = (names: string[]): boolean => names.some((name) => name.startsWith(marker));
  const misleading = /[a-z]/.test(marker) && options.some(begins) && !begins(options[position]);
  return misleading ? undefined : position;
}

function listed(labels: string[]): string {
  return labels.map((label, index) => `${index + 1}. ${label}`).join("  ");
}

export function readChoice(reply: string, choices: Choice[]): Choice {
  const spellings = choices.map(({ name, label, aliases }) => [name, label, ...aliases]);
  const choice = choices[pick(reply, spellings) ?? -1];
  if (choice) return choice;
  const fix = `Reply with one of: ${listed(choices.map(({ name }) => name))}`;
  throw badInput("unclear-reply", `"${reply}" is not one of the choices, so nothing was decided.`, fix);
}

/** An option, or the person's own words. A bare number or letter that names no option is a slip, not an answer. */
export function readAnswer(reply: string, { id, options }: Question): string {
  const spellings = options.map((option) => [option]);
  const said = normal(reply);
  const quantities = options.some((option) => /^\d/.test(option));
  const exact = options.find((option) => normal(option) === said);
  if (exact !== undefined) return exact;
  if (quantities && /^\d+$/.test(said) && options[Number(said) - 1] !== undefined) {
    const fix = `Give the option's letter or its full text: ${options.map(lettered).join("  ")}`;
    throw badInput("unclear-reply", `"${reply}" could be an amount or the position of an option of ${id}.`, fix);
  }
  const position = /^[a-z]$/.test(said) ? positionOf(said) : pick(reply, spellings);
  const option = options[position ?? -1];
  if (option !== undefined) return option;
  const slip = options.length > 0 && positionOf(said) !== undefined && !(quantities && /\d/.test(said));
  if (said !== "" && !slip) return reply.trim();
  const fix = `Answer in your own words${options.length > 0 ? `, or pick one of: ${options.map(lettered).join("  ")}` : "."}`;
  throw badInput("unclear-reply", `"${reply}" does not answer ${id}.`, fix);
}

export function lettered(option: string, index: number): string {
  return `${String.fromCharCode("A".charCodeAt(0) + index)}. ${option}`;
}

/** `R-01`, `r1` and `1` name the same finding; `Q1`, `q01` and `1` the same question. */
export function sameId(given: string, id: string): boolean {
  const [, letters = "", digits] = /^([a-z]*) ?0*(\d+)$/.exec(normal(given)) ?? [];
  const [, ownLetters, ownDigits] = /^([a-z]*) ?0*(\d+)$/.exec(normal(id)) ?? [];
  return digits !== undefined && digits === ownDigits && (letters === "" || letters === ownLetters);
}
