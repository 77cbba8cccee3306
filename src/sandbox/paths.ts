import { accessSync, constants, lstatSync, readdirSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { delimiter, dirname, isAbsolute, join, resolve } from "node:path";

export interface Link {
  path: string;
  target: string;
}

const MAX_LINKS = 40;

export function isWithin(path: string, directory: string): boolean {
  return path === directory || path.startsWith(directory === "/" ? "/" : `${directory}/`);
}

export function isWithinAny(path: string, directories: string[]): boolean {
  return directories.some((directory) => isWithin(path, directory));
}

/** Null where the path leads nowhere that this user can see. */
export function realPath(path: string): string | null {
  try {
    return realpathSync.native(path);
  } catch {
    return null;
  }
}

export function realPaths(paths: string[]): string[] {
  return [...new Set(paths.flatMap((path) => realPath(path) ?? []))];
}

/** The paths in a directory; none if it cannot be listed. */
export function childrenOf(directory: string): string[] {
  try {
    return readdirSync(directory).map((name) => join(directory, name));
  } catch {
    return [];
  }
}

/** The directory and all above it, nearest first. */
export function upwardFrom(directory: string): string[] {
  return directory === dirname(directory) ? [directory] : [directory, ...upwardFrom(dirname(directory))];
}

/** Every symbolic link that is followed to reach an existing path. */
export function linksOnTheWay(path: string, budget = MAX_LINKS): Link[] {
  if (budget === 0 || (realPath(path) ?? path) === path) return [];
  const link = upwardFrom(path).findLast((step) => lstatSync(step).isSymbolicLink());
  if (link === undefined) return [];
  const target = resolve(dirname(link), readlinkSync(link));
  return [{ path: link, target }, ...linksOnTheWay(target + path.slice(link.length), budget - 1)];
}

export function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** Relative PATH entries are passed over: they would find what a project or an agent wrote. */
export function findProgram(name: string, searchPath = process.env.PATH ?? ""): string | null {
  const directories = searchPath.split(delimiter).filter(isAbsolute);
  return directories.map((directory) => join(directory, name)).find(isExecutable) ?? null;
}
