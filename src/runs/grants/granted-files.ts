import { lstatSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { isAbsolute, join, relative } from "node:path";
import { badInput } from "../../base/pawl-error.ts";
import { shapesIn } from "../../base/redact-shapes.ts";
import { childrenOf, realPath } from "../../sandbox/paths.ts";
import { withScratch } from "../../workspace/disk.ts";
import { GitError, joinRecords, splitRecords } from "../../workspace/git.ts";
import { writeGitDir } from "../../workspace/git-dir.ts";
import { storeGit } from "../../workspace/git-settings.ts";
import { outerIgnoreRules } from "../../workspace/ignore-rules.ts";
import { rawPath, shownPath } from "../../workspace/raw-path.ts";
import { findRepository } from "../../workspace/repository.ts";
import { isSecret } from "../../workspace/secrets.ts";

export interface GrantedFile {
  /** Relative to the workspace, and to a checkout. */
  path: string;
  /** Where its bytes are, inside the workspace. */
  source: string;
  secret: boolean;
}

const MOST_FILES = 20_000;
const MOST_BYTES = 512 * 1024 * 1024;
const NEVER = /^(\.\.(\/|$)|$|\.pawl(-job)?(\/|$))|(^|\/)\.git(\/|$)/i;
/** A file here need not look like a secret to be one. */
const SECRET_FOLDER = /(^|\/)[._]?(secrets?|credentials?|keys|certs?|private|ssh|aws)\//i;
const SNIFFED_BYTES = 64 * 1024;
const CODE = /\.([cm]?[jt]sx?|py|rb|go|rs|java|kt|cs|map|graphql|proto|prisma)$/i;
const SECRET_NAME = String.raw`(?:secret|token|passw(?:or)?d|api_?key)["']?[ \t]{0,8}[=:][ \t]{0,8}`;
/** Code has fields by these names too, so there only a literal with a digit counts. */
const SECRET_IN_CODE = new RegExp(String.raw`${SECRET_NAME}["'](?=[^\s"']{0,200}\d)[^\s"']{8}`, "i");
const SECRET_IN_DATA = new RegExp(String.raw`${SECRET_NAME}["']?[^\s"'{[]{4}`, "i");

export function isLendable(path: string): boolean {
  return !isAbsolute(path) && !NEVER.test(path) && !path.split("/").includes("..");
}

/**
 * The secret or ignored files at these paths, as the workspace has them now.
 * Any other file there is source, which a run may have changed or deleted, so it comes from the run.
 */
export async function grantedFiles(workspace: string, paths: string[]): Promise<GrantedFile[]> {
  const found = filesAt(workspace, paths);
  // Git will not judge a path that leads through a link.
  const realName = ({ source }: GrantedFile): string => relative(workspace, source);
  const ordinary = found.filter(({ secret }) => !secret).map(realName);
  const ignored = ordinary.length === 0 ? new Set() : await ignoredAmong(workspace, ordinary);
  return found.filter((file) => file.secret || ignored.has(realName(file)));
}

function filesAt(workspace: string, granted: string[]): GrantedFile[] {
  const files: GrantedFile[] = [];
  const pending = new Set(granted);
  let bytes = 0;
  for (const path of pending) {
    const spelled = join(workspace, path);
    const source = realPath(spelled);
    if (source === null || !isLendable(path) || !isLendable(relative(workspace, source))) continue;
    const stats = statSync(source);
    // A link to a folder could lead in a circle, so only one that the user named is entered.
    if (stats.isDirectory() && (granted.includes(path) || !lstatSync(spelled).isSymbolicLink())) {
      for (const child of childrenOf(spelled)) pending.add(relative(workspace, child));
    } else if (stats.isFile()) {
      const names = [path, relative(workspace, source)];
      const byName = names.some((name) => SECRET_FOLDER.test(name) || isSecret(workspace, rawPath(name), false));
      const secret = byName || (stats.size <= SNIFFED_BYTES && holdsSecret(path, readFileSync(source, "utf8")));
      files.push({ path, source, secret });
      bytes += stats.size;
    }
    if (pending.size > MOST_FILES || bytes > MOST_BYTES) {
      const message = `Granted files are limited to ${MOST_FILES} entries and 512 MiB, and ${granted.join(", ")} hold more.`;
      throw badInput("grant-too-large", message, "Grant less: `pawl grant --revoke --file PATH` takes one back.");
    }
  }
  return files;
}

/** An ignored file with an ordinary name, such as local settings or code generated from them, can hold one too. */
function holdsSecret(path: string, text: string): boolean {
  return (CODE.test(path) ? SECRET_IN_CODE : SECRET_IN_DATA).test(text) || shapesIn(text).length > 0;
}

/** Asks a git directory of Pawl's own, since the workspace may have none. */
async function ignoredAmong(workspace: string, paths: string[]): Promise<Set<string>> {
  const rules = await outerIgnoreRules(workspace, await findRepository(workspace));
  return withScratch(tmpdir(), async (gitDir) => {
    writeGitDir(gitDir, { bare: false, alternates: [] });
    writeFileSync(join(gitDir, "info/exclude"), `${rules}node_modules\n`);
    const exit = await storeGit(gitDir)
      .withWorkTree(workspace)
      .attempt(["check-ignore", "--no-index", "-z", "--stdin"], joinRecords(paths.map((path) => rawPath(`./${path}`))));
    if (exit.code !== 0 && exit.code !== 1) throw new GitError("check-ignore", exit);
    return new Set(splitRecords(exit.stdout).map((path) => shownPath(path).slice(2)));
  });
}
