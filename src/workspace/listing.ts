import { parentOf, type RawPath } from "./raw-path.ts";
import { type Entry, entriesOf, type Place } from "./walk.ts";

type Kind = "file" | "folder";

/**
 * The paths of a tree or an index, by folder. They stay in git's own output until asked for: a string for every file
 * of a large project, made again for every job, would double the driver's memory.
 */
export class Listing {
  readonly #records: Buffer;
  readonly #folders = new Map<RawPath, { offsets: number[]; folders: RawPath[] }>();

  /** Takes file paths that each end in a NUL. */
  constructor(records: Buffer) {
    this.#records = records;
    for (let offset = 0; offset < records.length; ) {
      const path = this.#pathAt(offset);
      this.#folder(parentOf(path)).offsets.push(offset);
      offset += path.length + 1;
    }
  }

  get fileCount(): number {
    return [...this.#folders.values()].reduce((count, { offsets }) => count + offsets.length, 0);
  }

  childrenOf(folder: RawPath): Map<RawPath, Kind> {
    const children = new Map<RawPath, Kind>();
    const listed = this.#folders.get(folder);
    for (const offset of listed?.offsets ?? []) children.set(this.#pathAt(offset), "file");
    for (const path of listed?.folders ?? []) children.set(path, "folder");
    return children;
  }

  filesAt(path: RawPath, kind: Kind): RawPath[] {
    return kind === "file" ? [path] : [...this.childrenOf(path)].flatMap((child) => this.filesAt(...child));
  }

  #pathAt(offset: number): RawPath {
    return this.#records.toString("latin1", offset, this.#records.indexOf(0, offset));
  }

  #folder(path: RawPath): { offsets: number[]; folders: RawPath[] } {
    const known = this.#folders.get(path);
    if (known !== undefined) return known;
    const folder = { offsets: [], folders: [] };
    this.#folders.set(path, folder);
    if (path !== "") this.#folder(parentOf(path)).folders.push(path);
    return folder;
  }
}

interface Comparison {
  /** Sees an entry beside what the listing has at its path. Returns whether to count it as there, and go into it. */
  visit(entry: Entry, listed: Kind | undefined): boolean;
  missing?(file: RawPath): void;
}

export function compareWithListing(place: Place, listing: Listing, comparison: Comparison, folder: RawPath = ""): void {
  const unseen = listing.childrenOf(folder);
  for (const entry of entriesOf(place, folder)) {
    if (!comparison.visit(entry, unseen.get(entry.path))) continue;
    unseen.delete(entry.path);
    if (entry.kind === "folder") compareWithListing(place, listing, comparison, entry.path);
  }
  if (comparison.missing === undefined) return;
  for (const child of unseen) for (const file of listing.filesAt(...child)) comparison.missing(file);
}
