import { lstatSync, readlinkSync } from "node:fs";
import { isAbsolute, join } from "node:path";

const MOST_LINKS = 40;

/**
 * Where an absolute path leads. Unlike `realpath`, it goes on where the path does not exist yet, and through a dangling
 * link, whose target a write would create.
 */
export function follow(path: string): string {
  const ahead = path.split("/").reverse();
  let [here, links] = ["/", 0];
  for (let name = ahead.pop(); name !== undefined; name = ahead.pop()) {
    const target = links < MOST_LINKS ? linkTarget(join(here, name)) : undefined;
    if (target === undefined) {
      here = join(here, name);
      continue;
    }
    links++;
    if (isAbsolute(target)) here = "/";
    ahead.push(...target.split("/").reverse());
  }
  return here;
}

function linkTarget(path: string): string | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ? readlinkSync(path) : undefined;
  } catch {
    // What this user cannot look into, an agent cannot pass through.
    return undefined;
  }
}
