import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import {
  commitAll,
  filesNamed,
  git,
  gitDirDigests,
  ODD_NAMES,
  onDisk,
  PRIVATE_KEY,
  Project,
  pathsOf,
  write,
} from "./project.ts";

test("a plain folder is taken as it is, without Pawl's folders or dependencies, and gains no .git", async () => {
  const left = ["aidlc/spaces/a.md", ".pawl/open/b", ".pawl-job/c", "node_modules/d", "pkg/node_modules/e", "dist/f"];
  const taken = [...ODD_NAMES, "aidlc/notes.md", ".pawl/policy.yaml"];
  const project = new Project({ ...filesNamed(...left, ...taken), ".gitignore": "dist/\n" });
  expect(await project.snapshotPaths()).toEqual([...taken, ".gitignore"].sort());
  expect(fs.existsSync(join(project.top, ".git"))).toBe(false);
});

test("an empty folder, and a repository without commits, have no head", async () => {
  const project = new Project();
  const empty = { tree: "4b825dc642cb6eb9a060e54bf8d69288fbee4904", head: null, withheld: [], nested: [] };
  expect(await (await project.open()).snapshot()).toEqual(empty);
  git(project.top, "init", "-q");
  expect(await (await project.open()).snapshot()).toEqual(empty);
});

test("tracked files are in although ignored, and the repository is not written to", async () => {
  const project = new Project({
    ...filesNamed("a.log", "node_modules/kept.js", "gone", "aidlc/spaces/x"),
    ".gitignore": "*.log\n",
  });
  const commit = commitAll(project.top);
  write(project.top, { "b.log": "x", gone: null, "new.js": "x" });
  const before = gitDirDigests(project.top);
  const store = await project.open();
  const snapshot = await store.snapshot();
  expect(snapshot.head).toEqual({ commit, branch: "main", prefix: "" });
  expect(await pathsOf(store, snapshot.tree)).toEqual([".gitignore", "a.log", "new.js", "node_modules/kept.js"]);
  expect(gitDirDigests(project.top)).toEqual(before);
});

test("a subfolder ignores what git ignores there, in the snapshot and in a job's work", async () => {
  const rules =
    "/out\n/apps/*/gen/\n**/web/tmp\napps/**/cache\n*.log\n!keep.log\n/apps/other/src\napps/web/dist/*\n!apps/web/dist/in\n";
  const project = new Project({
    ".gitignore": rules,
    "apps/.gitignore": "web/local\n!b.log\n",
    "apps/web/index.js": "",
  });
  commitAll(project.top);
  write(project.top, { ".git/info/exclude": "/apps/web/mine\n" });
  write(project.home, { ".config/git/ignore": "*.swp\n" });
  project.workspace = join(project.top, "apps/web");
  const files = filesNamed(
    ...["out/a", "gen/a", "x/gen/a", "tmp", "x/tmp", "x/web/tmp", "x/y/cache/a", "a.log", "b.log", "keep.log"],
    ...["src/a", "dist/in", "dist/out", "local", "mine", "x/mine", "a.swp"],
  );
  const { store, result } = await project.run(files);
  write(project.workspace, files);
  const expected = git(project.workspace, "ls-files", "-co", "--exclude-standard").split("\n").sort();
  expect(expected).toHaveLength(9);
  expect(await pathsOf(store, result)).toEqual(expected);
  expect(await store.snapshot()).toMatchObject({ tree: result, head: { prefix: "apps/web/" } });
});

test("a workspace that the enclosing repository ignores stands alone", async () => {
  const project = new Project({ ".gitignore": "*\n" });
  commitAll(project.top);
  write(project.top, filesNamed("play/a.js"));
  project.workspace = join(project.top, "play");
  expect(await project.snapshotPaths()).toEqual(["a.js"]);
  expect((await (await project.open()).snapshot()).head).toBeNull();
});

test("secret files never reach the store, while samples, source and checked-in test data do", async () => {
  const secrets = {
    ".env": "A=1",
    "api/.env.local": "A=2",
    "test/.env": "A=3",
    ".npmrc": "//registry.example/:_authToken=abc",
    "deploy/id_rsa": PRIVATE_KEY,
    "tls/server.pem": PRIVATE_KEY,
    "credentials.json": '{"client_secret": "abc123def"}',
    ".aws/credentials": "x",
  };
  const harmless = {
    ...filesNamed(".env.example", ".env.local.sample", ".env.template", "src/secret.ts", "src/.env.ts", "py/.env/cfg"),
    "pkg/.npmrc": "save-exact=true\n//registry.example/:_authToken=$" + "{TOKEN}",
    "tls/ca.pem": "-----BEGIN CERTIFICATE-----",
    "locales/secrets.json": '{"secretKey": "Your secret key"}',
    "test/fixtures/key.pem": `${PRIVATE_KEY}fixture`,
    "test/fixtures/.env": "A=4",
  };
  const project = new Project({ ...secrets, ...harmless });
  commitAll(project.top);
  write(project.top, { "test/fixtures/mine.pem": PRIVATE_KEY });
  const store = await project.open();
  const snapshot = await store.snapshot();
  expect(await pathsOf(store, snapshot.tree)).toEqual(Object.keys(harmless).sort());
  expect(snapshot.withheld).toEqual([...Object.keys(secrets), "test/fixtures/mine.pem"].sort());
  const stored = git(store.paths.runStore, "cat-file", "--batch-all-objects", "--batch-check");
  for (const path of Object.keys(secrets)) expect(stored).not.toContain(git(project.top, "hash-object", path));
});

test("bytes, exec bits, links and names are kept exactly, and outlive the user's repository", async () => {
  const attributes = "* text=auto eol=lf ident\n*.u working-tree-encoding=UTF-16\n";
  const project = new Project({ "run.sh": "a\r\n$Id$\r\n", "a.u": Buffer.from([0, 255, 1]) });
  commitAll(project.top);
  write(project.top, { ".gitattributes": attributes });
  fs.chmodSync(join(project.top, "run.sh"), 0o755);
  fs.symlinkSync("../nowhere", join(project.top, "link"));
  const store = await project.open();
  const { tree } = await store.snapshot();
  const expected = onDisk(project.top);
  fs.rmSync(project.top, { recursive: true });
  const checkout = (await project.open()).checkout("author");
  await checkout.reset(tree);
  expect(onDisk(checkout.directory)).toEqual(expected);
  expect(fs.statSync(join(checkout.directory, "run.sh")).mode & 0o100).toBe(0o100);
  expect(await checkout.capture()).toBe(tree);
});

test.runIf(process.platform === "linux")("a name that is not UTF-8 survives", async () => {
  const project = new Project();
  const named = (root: string): Buffer => Buffer.concat([Buffer.from(`${root}/`), Buffer.from([0xff, 0xe9])]);
  fs.writeFileSync(named(project.top), "x");
  const { base, result } = await project.run((directory) =>
    expect(fs.readFileSync(named(directory), "utf8")).toBe("x"),
  );
  expect(result).toBe(base);
});

test("submodules and nested repositories are plain files, under their own ignore rules", async () => {
  const project = new Project({ ".gitignore": "*.o\n", "sub/a.o": "x", "sub/.gitignore": "junk\n" });
  commitAll(join(project.top, "sub"));
  commitAll(project.top);
  write(project.top, filesNamed("sub/junk", "sub/new.o", "vendor/lib/b"));
  git(join(project.top, "vendor/lib"), "init", "-q");
  const store = await project.open();
  const { tree, nested } = await store.snapshot();
  expect(await pathsOf(store, tree)).toEqual([".gitignore", "sub/.gitignore", "sub/a.o", "sub/new.o", "vendor/lib/b"]);
  expect(nested).toEqual(["sub", "vendor/lib"]);
});

test("later snapshots see every kind of change, even past a damaged index, and runs can take them at once", async () => {
  const many = Array.from({ length: 150 }, (_, n) => `many/${n}`);
  const project = new Project({ ...filesNamed("a", "b", "c/d", ...many), ".npmrc": "a=1" });
  const stores = await Promise.all(["1", "2", "3"].map((run) => project.open(run)));
  const trees = await Promise.all(stores.map(async (store) => (await store.snapshot()).tree));
  expect(new Set(trees).size).toBe(1);
  write(project.top, { a: "y\n", b: null, c: null, many: null, ".npmrc": "_auth=abc" });
  write(project.top, filesNamed("b/e", "c"));
  const store = await project.open();
  const { tree } = await store.snapshot();
  expect(await pathsOf(store, tree)).toEqual(["a", "b/e", "c"]);
  fs.writeFileSync(store.paths.snapshotIndex, "torn");
  expect((await store.snapshot()).tree).toBe(tree);
});

test("GIT_ variables, hooks and a file monitor have no effect", async () => {
  const project = new Project(filesNamed("a"));
  commitAll(project.top);
  const script = join(project.home, "monitor");
  fs.writeFileSync(script, `#!/bin/sh\ntouch "$0.ran"\n`, { mode: 0o755 });
  git(project.top, "config", "core.fsmonitor", `'${script}'`);
  vi.stubEnv("GIT_DIR", join(project.root, "absent"));
  vi.stubEnv("GIT_INDEX_FILE", join(project.home, "index"));
  expect((await (await project.open()).snapshot()).head?.branch).toBe("main");
  expect(fs.readdirSync(project.home)).toEqual(["monitor"]);
});

test("a missing git, a missing workspace and an outsize file are errors for the user", async () => {
  const project = new Project({ huge: "" });
  const store = await project.open();
  fs.truncateSync(join(project.top, "huge"), 2 ** 31);
  await expect(store.snapshot()).rejects.toMatchObject({
    code: "source-too-large",
    message: expect.stringContaining("huge"),
  });
  vi.stubEnv("PATH", project.home);
  await expect(store.snapshot()).rejects.toMatchObject({ code: "git-missing" });
  fs.rmSync(project.top, { recursive: true });
  await expect(store.snapshot()).rejects.toMatchObject({ code: "workspace-missing" });
});
