/**
 * A relative path with one character per byte. File names need not be valid UTF-8, and decoding one would lose the
 * file, so paths stay in this form until they leave the layer.
 */
export type RawPath = string;

export function rawPath(path: string): RawPath {
  return Buffer.from(path).toString("latin1");
}

export function shownPath(path: RawPath): string {
  return Buffer.from(path, "latin1").toString();
}

export function onDisk(root: string, path: RawPath): Buffer {
  return Buffer.from(path === "" ? rawPath(root) : `${rawPath(root)}/${path}`, "latin1");
}

/** The top folder is the empty path. */
export function parentOf(path: RawPath): RawPath {
  return path.slice(0, Math.max(0, path.lastIndexOf("/")));
}

export function nameOf(path: RawPath): RawPath {
  return path.slice(path.lastIndexOf("/") + 1);
}

export function childOf(folder: RawPath, name: RawPath): RawPath {
  return folder === "" ? name : `${folder}/${name}`;
}

/** Outermost first, without the top folder. */
export function ancestorsOf(path: RawPath): RawPath[] {
  const parent = parentOf(path);
  return parent === "" ? [] : [...ancestorsOf(parent), parent];
}

export function isWithin(path: RawPath, folder: RawPath): boolean {
  return path === folder || path.startsWith(`${folder}/`);
}

/** Whether a path stays below its root and out of any `.git`. */
export function isSourcePath(path: RawPath): boolean {
  return !path.includes("\0") && !/(^|\/)(\.{0,2}|\.git)(\/|$)/i.test(path);
}

/** A few names for a message. */
export function namePaths(paths: RawPath[]): string {
  const named = paths.slice(0, 10).map((path) => JSON.stringify(shownPath(path)));
  return named.join(", ") + (paths.length > named.length ? ` and ${paths.length - named.length} more` : "");
}
