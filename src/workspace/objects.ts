import { type Git, joinRecords } from "./git.ts";
import { type RawPath, shownPath } from "./raw-path.ts";

/** A git tree id in Pawl's own store. */
export type Tree = string;

export interface Change {
  path: string;
  kind: "added" | "modified" | "deleted";
  /** Lines. Null for a binary file. */
  added: number | null;
  removed: number | null;
}

export interface TreeEntry {
  mode: string;
  oid: string;
}

/** One path in two trees. Null where a tree lacks it. */
export interface Difference {
  path: RawPath;
  before: TreeEntry | null;
  after: TreeEntry | null;
}

export const DIFF_TREE = ["diff-tree", "-r", "--no-renames", "--no-ext-diff", "--ignore-submodules=none"];

export async function listTree(git: Git, tree: Tree): Promise<{ path: string; oid: string }[]> {
  const records = await git.records(["ls-tree", "-r", "-z", tree]);
  return records.map((record) => {
    const tab = record.indexOf("\t");
    return { path: shownPath(record.slice(tab + 1)), oid: record.slice(record.lastIndexOf(" ", tab) + 1, tab) };
  });
}

export async function differences(git: Git, from: string, to: string): Promise<Difference[]> {
  return takeDifferences(await git.records([...DIFF_TREE, "-z", "--raw", from, to]));
}

export async function countChanges(git: Git, from: Tree, to: Tree): Promise<Change[]> {
  const records = await git.records([...DIFF_TREE, "-z", "--raw", "--numstat", from, to]);
  const found = takeDifferences(records);
  const count = (text: string | undefined): number | null => (text === "-" ? null : Number(text));
  return found.map(({ path, before, after }, position) => {
    const [added, removed] = records[2 * found.length + position]?.split("\t") ?? [];
    const kind = before === null ? "added" : after === null ? "deleted" : "modified";
    return { path: shownPath(path), kind, added: count(added), removed: count(removed) };
  });
}

function takeDifferences(records: string[]): Difference[] {
  const entry = (mode = "", oid = ""): TreeEntry | null => (mode === "000000" ? null : { mode, oid });
  const found: Difference[] = [];
  for (let position = 0; records[position]?.startsWith(":"); position += 2) {
    const [oldMode, newMode, oldOid, newOid] = records[position]?.slice(1).split(" ") ?? [];
    found.push({ path: records[position + 1] ?? "", before: entry(oldMode, oldOid), after: entry(newMode, newOid) });
  }
  return found;
}

/** Contents by object name, in one process. A name that is not a blob's is absent. Names hold no line break. */
export async function readBlobs(git: Git, names: string[]): Promise<Map<string, Buffer>> {
  const blobs = new Map<string, Buffer>();
  if (names.length === 0) return blobs;
  const output = await git.run(["cat-file", "--batch", "--buffer"], `${names.join("\n")}\n`);
  let offset = 0;
  for (const name of names) {
    const start = output.indexOf("\n", offset) + 1;
    const [, type, size] = /^[0-9a-f]+ (\w+) (\d+)\n$/.exec(output.toString("latin1", offset, start)) ?? [];
    if (type === "blob") blobs.set(name, output.subarray(start, start + Number(size)));
    offset = size === undefined ? start : start + Number(size) + 1;
  }
  return blobs;
}

export async function setIndexEntries(git: Git, entries: (TreeEntry & { path: RawPath })[]): Promise<void> {
  if (entries.length === 0) return;
  const records = entries.map(({ mode, oid, path }) => `${mode} ${oid}\t${path}`);
  await git.run(["update-index", "-z", "--index-info"], joinRecords(records));
}
