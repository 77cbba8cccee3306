import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { applyChanges } from "../../src/workspace/apply.ts";
import {
  commitAll,
  type Files,
  filesNamed,
  gitDirDigests,
  ODD_NAMES,
  onDisk,
  Project,
  TEN_LINES,
  write,
} from "./project.ts";

test("apply merges with the user's later edits, touches only working files, and does nothing the second time", async () => {
  const project = new Project({ a: TEN_LINES, "old/gone": "x", "run.sh": "x" });
  commitAll(project.top);
  const added = filesNamed(...ODD_NAMES);
  const run = await project.run((directory) => {
    write(directory, { ...added, a: TEN_LINES.replace("9", "nine"), old: null });
    fs.chmodSync(join(directory, "run.sh"), 0o755);
    fs.symlinkSync("a", join(directory, "link"));
  });
  write(project.top, { a: TEN_LINES.replace("2", "two") });
  fs.chmodSync(join(project.top, "a"), 0o600);
  const [files, repository] = [onDisk(project.top), gitDirDigests(project.top)];
  const dry = await applyChanges(run.store, { ...run, dryRun: true });
  expect([...dry.changed].sort()).toEqual([...ODD_NAMES, "a", "link", "old/gone", "run.sh"].sort());
  expect(onDisk(project.top)).toEqual(files);
  expect(await applyChanges(run.store, run)).toEqual(dry);
  const a = TEN_LINES.replace("9", "nine").replace("2", "two");
  expect(onDisk(project.top)).toEqual({ ...added, a, link: "-> a", "run.sh": "x" });
  expect(fs.existsSync(join(project.top, "old"))).toBe(false);
  expect(fs.statSync(join(project.top, "a")).mode & 0o777).toBe(0o600);
  expect(fs.statSync(join(project.top, "run.sh")).mode & 0o100).toBe(0o100);
  expect(gitDirDigests(project.top)).toEqual(repository);
  expect(await applyChanges(run.store, run)).toEqual({ changed: [], conflicts: [] });
});

test.each<[string, Files, Files, Files, string]>([
  ["the same line", { a: "1\n" }, { a: "2\n" }, { a: "3\n" }, "a"],
  ["a binary file", { a: "\x001" }, { a: "\x002" }, { a: "\x003" }, "a"],
  ["an edit to what the run deleted", { a: "1" }, { a: null }, { a: "3" }, "a"],
  ["a deletion of what the run edited", { a: "1" }, { a: "2" }, { a: null }, "a"],
  ["an ignored file", { ".gitignore": "a", a: "mine" }, { ".gitignore": "", a: "2" }, {}, "a"],
  ["a withheld secret", { ".npmrc": "_auth=abc" }, { ".npmrc": "a=1" }, {}, ".npmrc"],
  [
    "a file that became secret",
    { ".npmrc": TEN_LINES },
    { ".npmrc": `0\n${TEN_LINES}` },
    { ".npmrc": `${TEN_LINES}_auth=abc` },
    ".npmrc",
  ],
  ["a secret in a folder that becomes a file", { "d/a": "1", "d/.env": "A=1" }, { "d/": null, d: "2" }, {}, "d"],
  ["a file where the run needs a folder", {}, { "d/a": "2" }, { d: "mine" }, "d/a"],
])("a conflict over %s changes nothing", async (_, start, job, later, conflict) => {
  const project = new Project(start);
  const run = await project.run({ ...job, "0-clean": "x" });
  write(project.top, later);
  const before = onDisk(project.top);
  expect(await applyChanges(run.store, run)).toEqual({ changed: [], conflicts: [conflict] });
  expect(onDisk(project.top)).toEqual(before);
});

test("apply never goes through a link", async () => {
  const project = new Project(filesNamed("d/edited", "d/deleted"));
  const run = await project.run({ "d/edited": "2", "d/deleted": null, "d/new": "2" });
  fs.renameSync(join(project.top, "d"), join(project.home, "d"));
  fs.symlinkSync(join(project.home, "d"), join(project.top, "d"));
  expect((await applyChanges(run.store, run)).conflicts).toEqual(["d/deleted", "d/edited", "d/new"]);
  expect(onDisk(project.home)).toEqual(filesNamed("d/edited", "d/deleted"));
});

test("files, folders and links change places", async () => {
  const project = new Project(filesNamed("file", "folder/deep/a"));
  fs.symlinkSync(project.home, join(project.top, "link"));
  const result = filesNamed("file/a", "folder", "link/a");
  const run = await project.run((directory) => {
    fs.unlinkSync(join(directory, "link"));
    write(directory, { file: null, "folder/": null, ...result });
  });
  expect((await applyChanges(run.store, run)).changed).toHaveLength(6);
  expect(onDisk(project.top)).toEqual(result);
  expect(onDisk(project.home)).toEqual({});
  expect(await applyChanges(run.store, run)).toEqual({ changed: [], conflicts: [] });
});

test("a second apply finishes what a killed one began", async () => {
  const project = new Project(filesNamed("a", "b", "c", "d"));
  const run = await project.run({ a: null, b: "2", c: "2", d: null, "d/e": "2" });
  write(project.top, { a: null, d: null, b: "2", ".pawl-apply-draft": "half" });
  expect(await applyChanges(run.store, run)).toEqual({ changed: ["c", "d/e"], conflicts: [] });
  expect(onDisk(project.top)).toEqual({ b: "2", c: "2", "d/e": "2" });
});
