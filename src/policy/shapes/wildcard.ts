export const MOST_ALTERNATIVES = 64;

const BRACES = /\{([^{}]*,[^{}]*)\}/;

/** `a{b,c}` as `ab` and `ac`. It stops as soon as there are too many. */
export function alternatives(pattern: string): string[] {
  const done: string[] = [];
  const open = [pattern];
  for (let text = open.pop(); text !== undefined && done.length <= MOST_ALTERNATIVES; text = open.pop()) {
    const choices = BRACES.exec(text)?.[1]?.split(",");
    if (!choices) done.push(text);
    for (const choice of choices ?? []) open.push(text.replace(BRACES, () => choice));
  }
  return done;
}

/** `*` stands for any text. It never backtracks, since a cloned project's patterns are not to be trusted. */
export function fits(pattern: string, text: string): boolean {
  if (!pattern.includes("*")) return pattern === text;
  const [first = "", ...pieces] = pattern.split("*");
  const last = pieces.pop() ?? "";
  if (!text.startsWith(first)) return false;
  let at = first.length;
  for (const piece of pieces) {
    const found = text.indexOf(piece, at);
    if (found < 0) return false;
    at = found + piece.length;
  }
  return text.length - last.length >= at && text.endsWith(last);
}
