import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { digestOf } from "../../src/base/digest.ts";
import { removeTree } from "../../src/workspace/disk.ts";
import { type Snapshot, SourceStore, type Tree } from "../../src/workspace/store.ts";

/** Null deletes. */
export type Files = Record<string, string | Buffer | null>;

export const ODD_NAMES = ["a b", "new\nline", "q\"uo'te", "-dash", ":(top)x", "*", "back\\slash", "日本語/é.txt"];
export const PRIVATE_KEY = "-----BEGIN PRIVATE KEY-----\nnot a real one\n";
export const TEN_LINES = "1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n";

export function write(root: string, files: Files): void {
  for (const [path, content] of Object.entries(files)) {
    if (content === null) {
      fs.rmSync(join(root, path), { recursive: true });
      continue;
    }
    fs.mkdirSync(dirname(join(root, path)), { recursive: true });
    fs.writeFileSync(join(root, path), content);
  }
}

export function git(cwd: string, ...args: string[]): string {
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
  return execFileSync("git", [...identity, ...args], { cwd, encoding: "utf8", stdio: "pipe" }).trimEnd();
}

export function commitAll(root: string, ...initOptions: string[]): string {
  if (!fs.existsSync(join(root, ".git"))) git(root, "init", "-q", "-b", "main", ...initOptions);
  git(root, "add", "-A", "-f");
  git(root, "commit", "-qm", "work");
  return git(root, "rev-parse", "HEAD");
}

/** Every file, link and pipe below a folder, but for its own `.git`. */
export function onDisk(root: string, folder = ""): Record<string, string> {
  const found: Record<string, string> = {};
  for (const entry of fs.readdirSync(join(root, folder), { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (path === ".git") continue;
    if (entry.isDirectory()) Object.assign(found, onDisk(root, path));
    else if (entry.isSymbolicLink()) found[path] = `-> ${fs.readlinkSync(join(root, path))}`;
    else found[path] = entry.isFile() ? fs.readFileSync(join(root, path), "latin1") : "special";
  }
  return found;
}

export function gitDirDigests(root: string): Record<string, string> {
  const files = Object.entries(onDisk(join(root, ".git"))).filter(([path]) => !path.startsWith("objects/"));
  return Object.fromEntries(files.map(([path, content]) => [path, digestOf(content)]));
}

/** A temporary workspace, Pawl home and user home. */
export class Project {
  readonly root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "pawl source:")));
  readonly home = join(this.root, "home");
  readonly projectDir = join(this.root, "pawl/project");
  readonly top = join(this.root, "work");
  workspace = this.top;

  constructor(files: Files = {}) {
    for (const folder of [this.home, this.top]) fs.mkdirSync(folder);
    write(this.top, files);
    vi.stubEnv("HOME", this.home);
    vi.stubEnv("XDG_CONFIG_HOME", undefined);
    vi.stubEnv("GIT_CONFIG_GLOBAL", undefined);
    vi.stubEnv("GIT_CONFIG_NOSYSTEM", "1");
    onTestFinished(() => {
      vi.unstubAllEnvs();
      removeTree(this.root);
    });
  }

  open(run = "run"): Promise<SourceStore> {
    const runDir = join(this.root, "pawl/runs", run);
    return SourceStore.open({ workspace: this.workspace, projectDir: this.projectDir, runDir });
  }

  async snapshotPaths(): Promise<string[]> {
    const store = await this.open();
    return pathsOf(store, (await store.snapshot()).tree);
  }

  /** A run of one job. */
  async run(job: Files | ((directory: string) => void)): Promise<Run> {
    const store = await this.open();
    const snapshot = await store.snapshot();
    const checkout = store.checkout("author");
    await checkout.reset(snapshot.tree);
    if (typeof job === "function") job(checkout.directory);
    else write(checkout.directory, job);
    return { store, snapshot, base: snapshot.tree, result: await checkout.capture() };
  }
}

export interface Run {
  store: SourceStore;
  snapshot: Snapshot;
  base: Tree;
  result: Tree;
}

export async function pathsOf(store: SourceStore, tree: Tree): Promise<string[]> {
  return (await store.files(tree)).sort();
}

export function filesNamed(...paths: string[]): Record<string, string> {
  return Object.fromEntries(paths.map((path) => [path, "x\n"]));
}
