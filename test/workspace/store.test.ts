import { expect, test } from "vitest";
import { ODD_NAMES, Project, pathsOf } from "./project.ts";

test("read gives the files asked for, and omits what is no file", async () => {
  const files = Object.fromEntries(ODD_NAMES.map((name) => [name, `in ${name}`]));
  const store = await new Project({ ...files, empty: "" }).open();
  const { tree } = await store.snapshot();
  const read = await store.read(tree, ["absent", "日本語", "../up", "no\nsuch", "empty", ...ODD_NAMES]);
  expect(Object.fromEntries([...read].map(([path, bytes]) => [path, bytes.toString()]))).toEqual({
    ...files,
    empty: "",
  });
});

test("changes counts lines, and diff shows names as they are", async () => {
  const project = new Project({ "é.txt": "a\nb\n", gone: "x\n", image: Buffer.from([0, 1]) });
  const { store, base, result } = await project.run({
    "é.txt": "a\nc\nd\n",
    gone: null,
    image: Buffer.from([0, 2]),
    ":n\tw": "1\n",
  });
  expect(await store.changes(base, result)).toEqual([
    { path: ":n\tw", kind: "added", added: 1, removed: 0 },
    { path: "gone", kind: "deleted", added: 0, removed: 1 },
    { path: "image", kind: "modified", added: null, removed: null },
    { path: "é.txt", kind: "modified", added: 2, removed: 1 },
  ]);
  expect(await store.diff(base, result)).toContain("--- a/é.txt\n+++ b/é.txt\n@@ -1,2 +1,3 @@\n a\n-b\n+c\n+d\n");
});

test("withFiles adds documents and refuses a path that leaves the tree", async () => {
  const store = await new Project({ a: "1" }).open();
  const { tree } = await store.snapshot();
  const documents = new Map(Array.from({ length: 300 }, (_, n) => [`aidlc/spaces/${n}.md`, Buffer.from(`${n}\r\n`)]));
  const extended = await store.withFiles(tree, documents);
  expect(await pathsOf(store, extended)).toEqual(["a", ...documents.keys()].sort());
  expect(await store.read(extended, [...documents.keys()])).toEqual(documents);
  await expect(store.withFiles(tree, new Map([["../x", Buffer.from("")]]))).rejects.toThrow("cannot hold");
});

test("what a job made lies in a store that another run cannot read", async () => {
  const project = new Project({ a: "1" });
  const { store, result } = await project.run({ a: "2" });
  expect(await store.files(result)).toEqual(["a"]);
  await expect((await project.open("other")).files(result)).rejects.toMatchObject({ code: "git-failed" });
});
