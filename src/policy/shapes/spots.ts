import { isAbsolute, join, normalize, resolve } from "node:path/posix";
import { TooLarge } from "../too-large.ts";
import type { Machine } from "./shape.ts";

const MOST_PATH_CHARACTERS = 4096;

/** A path as patterns meet it. */
export interface Spot {
  /** Only for a path in the project. */
  relative?: string;
  absolute?: string;
  /** Both, case folded, to rule out most patterns at a glance. */
  folded: string;
}

export function fold(text: string): string {
  return text.normalize("NFC").toLowerCase();
}

export function withHome(path: string, userHome: string): string {
  return path.replace(/^~(?=\/|$)/, () => userHome);
}

/** `..` is left in, because after a link it leads elsewhere than it seems to. */
export function from(folder: string, path: string): string {
  return isAbsolute(path) ? path : `${folder}/${path}`;
}

export function below(folder: string, path: string): string | undefined {
  if (path === folder) return ".";
  const prefix = folder === "/" ? folder : `${folder}/`;
  return path.startsWith(prefix) ? path.slice(prefix.length) : undefined;
}

/** The path as given and, where that differs, where it really leads. */
export function spotsOf(path: string, machine: Machine, root?: string): Spot[] {
  if (path.length > MOST_PATH_CHARACTERS) throw new TooLarge(`a path may have ${MOST_PATH_CHARACTERS} characters`);
  const { workspace, userHome, follow } = machine;
  if (root === undefined) {
    const name = normalize(path).replace(/(?<=.)\/$/, "");
    if (!isAbsolute(name) && !/^\.\.(?:\/|$)/.test(name))
      return [spot(name, workspace && (name === "." ? workspace : `${workspace}/${name}`))];
    const absolute = resolve(workspace ?? "/", name);
    return [spot(workspace && below(workspace, absolute), absolute)];
  }
  const given = from(root, withHome(path, userHome));
  const roots = [resolve(root), follow(root), ...(workspace ? [workspace] : [])];
  // Some tools fold `..` before they open a file, and others leave it to the system.
  const forms = new Set([resolve(given), follow(given), follow(resolve(given))]);
  return [...forms].map((absolute) => {
    const relative = roots.map((folder) => below(folder, absolute)).find(Boolean);
    return spot(relative, relative && workspace ? join(workspace, relative) : absolute);
  });
}

function spot(relative: string | undefined, absolute: string | undefined): Spot {
  return { relative, absolute, folded: fold(`${relative ?? ""}\0${absolute ?? ""}`) };
}
