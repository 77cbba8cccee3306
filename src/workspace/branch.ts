import { appendFileSync, createReadStream, existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { digestOf } from "../base/digest.ts";
import { replayOnCommit } from "./branch-tree.ts";
import { withScratch, writeWhole } from "./disk.ts";
import { type Git, GitError } from "./git.ts";
import { writeAlternates } from "./git-dir.ts";
import { PAWL_IDENTITY, userGit } from "./git-settings.ts";
import { differences, type Tree } from "./objects.ts";
import { isWithin, namePaths, rawPath } from "./raw-path.ts";
import { findRepository, type Repository } from "./repository.ts";
import type { Snapshot, SourceStore } from "./store.ts";

export { describeHeadMove } from "./head-move.ts";

export type Published = { made: true; commit: string } | { made: false; reason: string };

interface Request {
  name: string;
  snapshot: Snapshot;
  result: Tree;
  message: string;
}

const STAGING = {
  "core.sparseCheckout": "false",
  "index.sparse": "false",
  "core.safecrlf": "false",
  "core.ignoreStat": "false",
  "core.fsync": "none",
};

/** Makes the branch `name`: the starting HEAD plus the run's changes, as one commit. Safe to repeat. */
export async function publishBranch(store: SourceStore, request: Request): Promise<Published> {
  try {
    return await publish(store, request);
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    return refuse(error.message.replace(/\.?$/, "."));
  }
}

async function publish(store: SourceStore, { name, snapshot, result, message }: Request): Promise<Published> {
  const { head } = snapshot;
  if (head === null) return refuse("The run did not start from a git commit, so there is none to branch from.");
  const repository = await findRepository(store.paths.workspace);
  if (repository === null) return refuse("The workspace is no longer in a git repository.");
  const git = userGit(repository.top);
  const ref = `refs/heads/${name}`;
  const [valid, start, existing] = await Promise.all([
    git.lineOrNull(["check-ref-format", ref]),
    git.lineOrNull(["cat-file", "-e", `${head.commit}^{commit}`]),
    git.lineOrNull(["show-ref", "--verify", "--hash", ref]),
  ]);
  if (valid === null) return refuse(`${JSON.stringify(name)} is not a valid branch name.`);
  if (start === null) return refuse(`The starting commit ${head.commit.slice(0, 8)} is no longer in the repository.`);

  const changed = await differences(store.git, snapshot.tree, result);
  if (changed.length === 0) return { made: false, reason: "The run changed nothing." };
  const nested = snapshot.nested.map(rawPath).filter((folder) => changed.some(({ path }) => isWithin(path, folder)));
  if (nested.length > 0) {
    return refuse(`A branch cannot hold the run's changes to a submodule or nested repository: ${namePaths(nested)}.`);
  }

  return withScratch(store.paths.scratch, async (scratch) => {
    const user = await quarantined(repository, scratch);
    const changes = changed.map((change) => ({ ...change, path: rawPath(head.prefix) + change.path }));
    const replayed = await replayOnCommit({ store: store.git, user, scratch, commit: head.commit, changes });
    if ("uncommitted" in replayed) {
      return refuse(`The run's changes need uncommitted work in ${namePaths(replayed.uncommitted)}.`);
    }
    if (existing !== null) {
      const [tree, ...parents] = (await git.line(["rev-parse", `${existing}^{tree}`, `${existing}^@`])).split("\n");
      if (tree === replayed.tree && parents.join() === head.commit) return { made: true, commit: existing };
      if (!(await isAbandoned(store, git, ref, existing)))
        return refuse(`The branch ${name} already exists and holds something else.`);
    }
    const author = user.with({ config: await missingIdentity(git) });
    const commit = await author.line(["commit-tree", "--no-gpg-sign", "-p", head.commit, replayed.tree], message);
    const pack = await user.line(
      ["pack-objects", "-q", "--revs", join(scratch, "new")],
      `${commit}\n^${head.commit}\n`,
    );
    await git.run(["unpack-objects", "-q"], createReadStream(join(scratch, `new-${pack}.pack`)));
    appendFileSync(madeFor(store, ref), `${commit}\n`);
    await moveRef(store, repository, ref, [commit, existing ?? ""]);
    return { made: true, commit };
  });
}

function madeFor(store: SourceStore, ref: string): string {
  mkdirSync(store.paths.journals, { recursive: true });
  return join(store.paths.journals, `commits-${digestOf(ref)}`);
}

/** Whether the branch is what an attempt that was killed left behind, with nobody working on it. */
async function isAbandoned(store: SourceStore, git: Git, ref: string, commit: string): Promise<boolean> {
  const file = madeFor(store, ref);
  if (!existsSync(file) || !readFileSync(file, "utf8").includes(commit)) return false;
  return !(await git.line(["worktree", "list", "--porcelain"])).split("\n").includes(`branch ${ref}`);
}

function refuse(reason: string): Published {
  return { made: false, reason: `${reason} Use \`pawl apply\` to put the changes into the working files.` };
}

/** New objects go to the scratch folder, so that the user's repository receives only those of a finished commit. */
async function quarantined({ top, commonDir }: Repository, scratch: string): Promise<Git> {
  const objects = join(scratch, "objects");
  writeAlternates(objects, [join(commonDir, "objects")]);
  const gitDir = await userGit(top).line(["rev-parse", "--absolute-git-dir"]);
  return userGit(top).with({ config: STAGING, env: { GIT_DIR: gitDir, GIT_OBJECT_DIRECTORY: objects } });
}

async function missingIdentity(git: Git): Promise<Record<string, string>> {
  const config: Record<string, string> = {};
  for (const [key, fallback] of Object.entries(PAWL_IDENTITY)) {
    if (!(await git.lineOrNull(["config", `user.${key}`]))) config[`user.${key}`] = fallback;
  }
  return config;
}

async function moveRef(
  store: SourceStore,
  { top, commonDir }: Repository,
  ref: string,
  [commit, from]: [string, string],
): Promise<void> {
  // The note outlives only an attempt that was killed, and shows that a lock on the ref is that attempt's.
  const note = join(store.paths.journals, `branch-${digestOf(ref)}`);
  if (existsSync(note)) rmSync(join(commonDir, `${ref}.lock`), { force: true });
  writeWhole(note, ref);
  const git = userGit(top).with({ config: { "core.logAllRefUpdates": "false" } });
  const exit = await git.attempt(["update-ref", "--no-deref", ref, commit, from]);
  if (exit.code !== null) rmSync(note);
  if (exit.code !== 0) throw new GitError("update-ref", exit);
}
