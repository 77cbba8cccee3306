import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { describeHeadMove, type Published, publishBranch } from "../../src/workspace/branch.ts";
import {
  commitAll,
  type Files,
  filesNamed,
  git,
  gitDirDigests,
  ODD_NAMES,
  onDisk,
  Project,
  type Run,
  TEN_LINES,
  write,
} from "./project.ts";

const NAME = "pawl/run";

function publish({ store, snapshot, result }: Run): Promise<Published> {
  return publishBranch(store, { name: NAME, snapshot, result, message: "Do the task\n" });
}

function refusal(...words: string[]): unknown {
  return { made: false, reason: expect.stringMatching(new RegExp([...words, "pawl apply"].join(".*"), "s")) };
}

test("the branch is HEAD plus the run's changes, and unpushed, staged, stashed and untracked work all survive", async () => {
  const project = new Project({ a: TEN_LINES, ...filesNamed("staged", "gone", ".env") });
  const head = commitAll(project.top);
  write(project.top, { staged: "stashed" });
  git(project.top, "stash", "-q");
  write(project.top, { a: TEN_LINES.replace("2", "two"), staged: "mine", untracked: "mine" });
  git(project.top, "add", "staged");
  fs.writeFileSync(join(project.top, ".git/hooks/reference-transaction"), "#!/bin/sh\nexit 1\n", { mode: 0o755 });
  const [files, repository] = [onDisk(project.top), gitDirDigests(project.top)];
  const run = await project.run({
    a: TEN_LINES.replace("2", "two").replace("9", "nine"),
    gone: null,
    ...filesNamed(...ODD_NAMES),
  });
  const published = await publish(run);
  await run.store.removeCheckouts();
  expect(published).toEqual({ made: true, commit: git(project.top, "rev-parse", NAME) });
  expect(git(project.top, "log", "-1", "--format=%P %an %s", NAME)).toBe(`${head} Pawl Do the task`);
  const changed = git(project.top, "diff-tree", "-r", "-z", "--name-only", head, NAME).split("\0").slice(0, -1);
  expect(changed.sort()).toEqual([...ODD_NAMES, "a", "gone"].sort());
  expect(`${git(project.top, "show", `${NAME}:a`)}\n`).toBe(TEN_LINES.replace("9", "nine"));
  expect(onDisk(project.top)).toEqual(files);
  expect(gitDirDigests(project.top)).toEqual({ ...repository, [`refs/heads/${NAME}`]: expect.any(String) });
  expect(git(project.top, "fsck", "--strict")).toBe("");
  expect(await publish(run)).toEqual(published);
});

test.each<[string, Files, Files, Files, string]>([
  ["an uncommitted line", { a: "1\n" }, { a: "2\n" }, { a: "3\n" }, "a"],
  ["an untracked file", {}, { a: TEN_LINES }, { a: `${TEN_LINES}11\n` }, "a"],
  ["an uncommitted deletion", { a: "1" }, { a: null }, { "a/b": "2" }, "a"],
  ["the place of a committed secret", { ".npmrc": "_auth=abc" }, {}, { ".npmrc": "a=1" }, ".npmrc"],
  ["the folder of a committed secret", filesNamed("d/a", "d/.env"), {}, { "d/": null, d: "2" }, "d/.env"],
])("changes that need %s make no branch", async (_, committed, uncommitted, job, path) => {
  const project = new Project({ ...committed, other: "x" });
  commitAll(project.top);
  write(project.top, uncommitted);
  const objects = git(project.top, "count-objects");
  expect(await publish(await project.run(job))).toEqual(refusal("uncommitted", `"${path}"`));
  expect(git(project.top, "branch", "--list", NAME)).toBe("");
  expect(git(project.top, "count-objects")).toBe(objects);
});

test.each<[string, Files, Files]>([
  ["autocrlf", {}, { ".gitconfig": "[core]\nautocrlf = true\nsafecrlf = true\n" }],
  ["text=auto", { ".gitattributes": "* text=auto\n" }, {}],
  ["a filter", { ".gitattributes": "a filter=cr\n" }, { ".gitconfig": "[filter \"cr\"]\nclean = tr -d '\\\\r'\n" }],
])("with %s the branch is in the repository's own form", async (_, files, home) => {
  const crlf = TEN_LINES.replaceAll("\n", "\r\n");
  const project = new Project({ ...files, a: crlf });
  write(project.home, home);
  commitAll(project.top);
  write(project.top, { a: crlf.replace("2", "two") });
  expect(await publish(await project.run({ a: crlf.replace("2", "two").replace("9", "nine") }))).toMatchObject({
    made: true,
  });
  expect(`${git(project.top, "show", `${NAME}:a`)}\n`).toBe(TEN_LINES.replace("9", "nine"));
});

test("a subfolder of a sparse, linked worktree of a sha256 repository", async () => {
  const project = new Project(filesNamed("app/a", "other/b"));
  commitAll(project.top, "--object-format=sha256");
  git(project.top, "config", "user.name", "Ada");
  const linked = join(project.root, "linked");
  git(project.top, "worktree", "add", "-q", linked);
  git(linked, "sparse-checkout", "set", "--sparse-index", "app");
  project.workspace = join(linked, "app");
  const run = await project.run({ a: "2" });
  const result = await run.store.withFiles(run.result, new Map([["aidlc/spaces/x.md", Buffer.from("x")]]));
  expect(await publish({ ...run, result })).toMatchObject({ made: true });
  expect(git(project.top, "show", "--format=%an", "--name-status", NAME)).toBe(
    "Ada\n\nM\tapp/a\nA\tapp/aidlc/spaces/x.md",
  );
});

test("a submodule stays as committed, and a change inside it makes no branch", async () => {
  const project = new Project(filesNamed("a", "sub/b"));
  commitAll(join(project.top, "sub"));
  commitAll(project.top);
  expect(await publish(await project.run({ "sub/b": "2" }))).toEqual(refusal("submodule", '"sub"'));
  await publish(await project.run({ a: "2" }));
  expect(git(project.top, "diff", "--name-only", "main", NAME)).toBe("a");
});

test("no commit, or a name in use, gives a reason and moves nothing", async () => {
  const project = new Project(filesNamed("a"));
  expect(await publish(await project.run({ a: "2" }))).toEqual(refusal("git commit"));
  const head = commitAll(project.top);
  const run = await project.run({ a: "2" });
  git(project.top, "branch", "pawl");
  expect(await publish(run)).toEqual(refusal("refs/heads/pawl"));
  git(project.top, "branch", "-m", "pawl", NAME);
  expect(await publish(run)).toEqual(refusal("already exists"));
  expect(git(project.top, "rev-parse", NAME)).toBe(head);
});

test("a branch that an interrupted attempt left is replaced, unless someone is on it", async () => {
  const project = new Project(filesNamed("a"));
  commitAll(project.top);
  const [first, second] = [await project.run({ a: "2" }), await project.run({ a: "3" })];
  await publish(first);
  await publish({ ...first, result: second.result });
  expect(git(project.top, "show", `${NAME}:a`)).toBe("3");
  git(project.top, "switch", "-q", NAME);
  expect(await publish(first)).toEqual(refusal("already exists"));
});

test("a move of HEAD is explained, and the branch still starts from the recorded commit", async () => {
  const project = new Project(filesNamed("a"));
  const start = commitAll(project.top);
  const run = await project.run({ a: "2" });
  const describe = (): Promise<string | null> => describeHeadMove(project.top, run.snapshot);
  expect(await describe()).toBeNull();
  write(project.top, { a: "3" });
  const later = commitAll(project.top).slice(0, 8);
  expect(await describe()).toBe(
    `main has moved to ${later} since the run started; its changes are still based on ${start.slice(0, 8)}.`,
  );
  git(project.top, "branch", "-m", "trunk");
  expect(await describe()).toContain("switched from main to trunk");
  git(project.top, "checkout", "-q", "--detach");
  expect(await describe()).toContain("detached from main");
  await publish(run);
  expect(git(project.top, "rev-parse", `${NAME}^`)).toBe(start);
});
