import { lstatSync, readlinkSync, type Stats } from "node:fs";
import { isAbsolute } from "node:path";

const MOST_LINKS = 40;

/**
 * Where an absolute path leads. Unlike `realpath`, it goes on where the path does not exist yet, and through a dangling
 * link, whose target a write would create.
 */
export function follow(path: string): string {
  const ahead = path.split("/").reverse();
  const names: string[] = [];
  const here = (): string => `/${names.join("/")}`;
  let [existing, links] = [0, 0];
  for (let name = ahead.pop(); name !== undefined; name = ahead.pop()) {
    if (name === "..") names.pop();
    existing = Math.min(existing, names.length);
    if (["", ".", ".."].includes(name)) continue;
    const stats = names.push(name) === existing + 1 ? statsOf(here()) : undefined;
    if (stats?.isSymbolicLink() && links++ < MOST_LINKS) {
      const target = readlinkSync(here());
      names.length = isAbsolute(target) ? 0 : existing;
      ahead.push(...target.split("/").reverse());
    } else if (stats) existing++;
  }
  return here();
}

function statsOf(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    // What this user cannot look into, an agent cannot pass through.
    return undefined;
  }
}
