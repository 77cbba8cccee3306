import { TooLarge } from "../too-large.ts";

const MOST = { characters: 1_000_000, "syntax nodes": 50_000, commands: 2000, files: 2000, "levels of nesting": 100 };

export function limit(what: keyof typeof MOST, count: number): void {
  if (count > MOST[what]) throw new TooLarge(`a command line may have ${MOST[what]} ${what}`);
}
