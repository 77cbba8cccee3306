import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { removeSpareCheckouts } from "../../src/workspace/spares.ts";
import { commitAll, filesNamed, git, ODD_NAMES, onDisk, PRIVATE_KEY, Project, pathsOf, write } from "./project.ts";

const SOURCE = { "a.txt": "aaaa", "src/b.txt": "bbbb", "lib/c.txt": "cccc", ".gitignore": "dist/\n" };

async function start() {
  const project = new Project(SOURCE);
  const store = await project.open();
  const { tree } = await store.snapshot();
  const checkout = store.checkout("author");
  await checkout.reset(tree);
  const at = (path: string): string => join(checkout.directory, path);
  return { project, store, tree, checkout, at };
}

test("capture takes the job's source and nothing else, also in a later process", async () => {
  const { project, store, checkout } = await start();
  const left = filesNamed("dist/x", "node_modules/y", ".pawl-job/report.json", "aidlc/spaces/z.md", ".env", "new/tmp");
  const added = { ...filesNamed(...ODD_NAMES), "new/.gitignore": "tmp\n*.txt\n", "test/key.pem": PRIVATE_KEY };
  const built = filesNamed("target/CACHEDIR.TAG", "target/debug/app", "env/pyvenv.cfg", "src/__pycache__/a.pyc");
  write(checkout.directory, { ...left, ...built, ...added, "src/.gitignore": "b.txt", lib: null });
  const later = (await project.open()).checkout("author");
  const expected = [...Object.keys(added), ".gitignore", "a.txt", "src/.gitignore", "src/b.txt"];
  expect(await pathsOf(store, await later.capture())).toEqual(expected.sort());
  expect(later.withheld).toEqual([".env"]);
});

test("reset leaves the tree and what is kept, in the same directories", async () => {
  const { tree, checkout, at } = await start();
  const inodes = (): number[] => [at(""), at(".pawl-job")].map((path) => fs.statSync(path).ino);
  const before = inodes();
  const kept = filesNamed("node_modules/y", "pkg/node_modules/z");
  write(checkout.directory, {
    ...kept,
    ...filesNamed("dist/x", "pkg/x", ".pawl-job/a/r", "aidlc/spaces/z", "a.txt"),
    src: null,
  });
  await Promise.all([checkout.reset(tree, { keep: ["node_modules", "pkg/node_modules/"] }), checkout.ensure()]);
  expect(onDisk(checkout.directory)).toEqual({ ...SOURCE, ...kept });
  expect(inodes()).toEqual(before);
  await checkout.reset(tree);
  expect(fs.readdirSync(checkout.directory).sort()).toEqual([".git", ".gitignore", ".pawl-job", "a.txt", "lib", "src"]);
});

test("an agent's git shows only its own changes, and never finds the user's repository", async () => {
  const project = new Project(SOURCE);
  commitAll(project.top);
  const store = await project.open();
  const { tree } = await store.snapshot();
  const checkout = store.checkout("author", join(project.top, ".pawl/open/author"));
  expect(git(checkout.directory, "rev-parse", "--show-toplevel")).toBe(checkout.directory);
  await checkout.reset(tree);
  write(checkout.directory, { "a.txt": "new\n", n: "", ".pawl-job/report.json": "{}" });
  expect(git(checkout.directory, "status", "--short")).toBe(" M a.txt\n?? n");
  expect(git(checkout.directory, "diff")).toContain("-aaaa");
  commitAll(checkout.directory);
  expect(await store.changes(tree, await checkout.capture())).toHaveLength(2);
  expect((await store.snapshot()).tree).toBe(tree);
  await (await project.open()).removeCheckouts();
  expect(fs.existsSync(checkout.directory)).toBe(false);
  expect(fs.existsSync(store.paths.spares)).toBe(false);
});

test("links, pipes, nested repositories and locked folders neither mislead capture nor survive reset", async () => {
  const { project, store, tree, checkout, at } = await start();
  const outside = join(project.root, "outside");
  write(outside, { "b.txt": "private", HEAD: "private" });
  write(checkout.directory, { src: null, ".git": null, ".pawl-job": null, "a.txt": null });
  for (const path of ["src", ".git", ".pawl-job", "node_modules"]) fs.symlinkSync(outside, at(path));
  write(checkout.directory, filesNamed("a.txt/.git/config", "a.txt/in", "lib/.git/config", "locked/deep/f"));
  execFileSync("mkfifo", ["pipe", ".gitattributes", "lib/.gitignore", "a.txt/.git/HEAD"].map(at));
  write(checkout.directory, filesNamed("lib/new"));
  for (const path of ["locked/deep/f", "locked/deep", "lib", "a.txt/.git"]) fs.chmodSync(at(path), 0);
  fs.chmodSync(at("locked"), 0o500);
  const result = await checkout.capture();
  expect(await pathsOf(store, result)).toEqual([
    ".gitignore",
    "a.txt/in",
    "lib/c.txt",
    "lib/new",
    "locked/deep/f",
    "src",
  ]);
  expect((await store.read(result, ["src"])).get("src")?.toString()).toBe(outside);
  fs.chmodSync(at("locked/deep"), 0);
  await checkout.reset(tree, { keep: ["node_modules"] });
  expect(onDisk(checkout.directory)).toEqual(SOURCE);
  expect(onDisk(outside)).toEqual({ "b.txt": "private", HEAD: "private" });
});

test("an edit that restores size and mtime is seen, however often it is repeated within a second", async () => {
  const { store, tree, checkout, at } = await start();
  const disguise = (content: string, mtime: Date): void => {
    fs.writeFileSync(at("a.txt"), content);
    fs.utimesSync(at("a.txt"), mtime, mtime);
  };
  for (const backdated of [false, true, true]) {
    const mtime = backdated ? new Date(2001, 1) : fs.statSync(at("a.txt")).mtime;
    disguise("aaaa", mtime);
    expect(await checkout.capture()).toBe(tree);
    await checkout.reset(tree);
    disguise("evil", backdated ? mtime : fs.statSync(at("a.txt")).mtime);
    expect(await store.changes(tree, await checkout.capture())).toMatchObject([{ path: "a.txt" }]);
    await checkout.reset(tree);
    expect(onDisk(checkout.directory)).toEqual(SOURCE);
  }
});

test("work past the limits is refused, and reset still clears it", async () => {
  const { tree, checkout, at } = await start();
  fs.truncateSync(at("a.txt"), 2 ** 30);
  await expect(checkout.capture()).rejects.toMatchObject({ code: "source-too-large" });
  await checkout.reset(tree);
  execFileSync("mkdir", ["-p", `${"d".repeat(200)}/`.repeat(25)], { cwd: checkout.directory });
  await expect(checkout.capture()).rejects.toMatchObject({ code: "source-too-large" });
  await checkout.reset(tree);
  expect(onDisk(checkout.directory)).toEqual(SOURCE);
});

test("a stale lock and a torn index do not block reset, and a lost checkout is not a job that deleted everything", async () => {
  const { store, tree, checkout } = await start();
  const [state = ""] = fs.readdirSync(store.paths.checkoutStates);
  write(join(store.paths.checkoutStates, state), { index: "torn", "index.lock": "" });
  write(checkout.directory, { "a.txt": "half" });
  await checkout.reset(tree);
  expect(onDisk(checkout.directory)).toEqual(SOURCE);
  fs.rmSync(checkout.directory, { recursive: true });
  await expect(store.checkout("author").capture()).rejects.toMatchObject({ code: "checkout-not-ready" });
});

test("the next run adopts a retired checkout, and finds nothing of the last run in it", async () => {
  const { project, store, tree, checkout, at } = await start();
  write(checkout.directory, { "src/b.txt": "run one", "src/new": "run one" });
  await checkout.reset(await checkout.capture());
  write(checkout.directory, filesNamed("dist/x", "node_modules/y", ".pawl-job/report.json"));
  const folder = fs.statSync(at("lib"));
  await store.removeCheckouts();
  expect(fs.existsSync(checkout.directory)).toBe(false);
  const next = (await project.open("next")).checkout("review");
  expect(onDisk(next.directory)).toEqual({});
  await next.reset(tree, { keep: ["node_modules"] });
  expect(onDisk(next.directory)).toEqual(SOURCE);
  expect(fs.statSync(join(next.directory, "lib"))).toMatchObject({ ino: folder.ino, mtimeMs: folder.mtimeMs });
  expect(await next.capture()).toBe(tree);
});

test("the pool of spares is bounded, and can be emptied", async () => {
  const { project, store, tree } = await start();
  await Promise.all(["b", "c", "d", "../e"].map((name) => store.checkout(name).reset(tree)));
  await store.removeCheckouts();
  expect(fs.readdirSync(store.paths.spares)).toHaveLength(3);
  await removeSpareCheckouts(project.projectDir);
  expect(fs.readdirSync(project.projectDir)).toEqual(["source.git"]);
});

test("a checkout is not placed behind a link in the workspace", async () => {
  const { project, store } = await start();
  fs.symlinkSync(project.home, join(project.top, ".pawl"));
  expect(() => store.checkout("author", join(project.top, ".pawl/open/author"))).toThrow("symbolic link");
  expect(fs.readdirSync(project.home)).toEqual([]);
});
