import { existsSync, lstatSync, mkdtempSync, realpathSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Digest, digestOf } from "../../base/digest.ts";
import { RECORDS_DIR } from "../../base/layout.ts";
import { badInput } from "../../base/pawl-error.ts";
import { createRedactor } from "../../base/redact.ts";
import { textOf } from "../../base/text.ts";
import { judgeRules, overall } from "../../checks/standards/judge.ts";
import { parseStandards } from "../../checks/standards/parse.ts";
import { refusal } from "../../method/read-yaml.ts";
import { removeFolder } from "../../sandbox/folders.ts";
import type { Sandbox } from "../../sandbox/sandbox.ts";
import { userGit } from "../../workspace/git-settings.ts";
import { shownPath } from "../../workspace/raw-path.ts";
import { findRepository } from "../../workspace/repository.ts";
import { SourceStore } from "../../workspace/store.ts";
import { Confines } from "../confines.ts";
import { filesBelow } from "../folder-check/find.ts";
import type { NamedCheck } from "../folder-check/named-check.ts";
import type { Home } from "../home.ts";
import { isRealFolder, readDocument } from "../plain-files.ts";
import { projectPolicyText } from "../policy/load.ts";
import { readPlainFile } from "../proof/project.ts";
import { commandsIn, textsFrom } from "./access.ts";

const UNTRACKED = ["ls-files", "-z", "--others", "--exclude-standard"];

/** Judges the working files. Nothing is written to them, or to Pawl's home. */
export async function checkStandardsAt(
  directory: string,
  file: string,
  { home, since }: { home: Home; since?: string },
): Promise<NamedCheck> {
  const root = realpathSync(directory);
  const bytes = readDocument(root, file) ?? Buffer.alloc(0);
  const { rules, faults } = parseStandards({ file, text: textOf(bytes) });
  if (faults[0]) throw refusal("bad-standards", faults[0]);
  const digests: Record<string, Digest> = { [file]: digestOf(bytes) };
  const read = async (paths: string[]): Promise<Map<string, Buffer>> => {
    const contents = new Map<string, Buffer>();
    for (const path of paths) {
      const content = readPlainFile(root, path);
      if (content) digests[path] = digestOf(content);
      if (content) contents.set(path, content);
    }
    return contents;
  };
  const opened: { scratch?: string; sandbox?: Sandbox } = {};
  const run = commandsIn(async () => {
    opened.scratch = realpathSync(mkdtempSync(join(tmpdir(), "pawl-check-")));
    const copy = await confinedCopy(home, root, opened.scratch);
    opened.sandbox = copy.sandbox;
    return { ...copy, scratchDir: opened.scratch, redact: createRedactor([]).redact };
  }, new AbortController().signal);
  try {
    const verdicts = await judgeRules(rules, { ...(await listFiles(root, since)), texts: textsFrom(read), run });
    return {
      name: "standards",
      status: overall(verdicts).status,
      findings: verdicts.flatMap(({ findings, rule }) => findings.map((one) => ({ ...one, level: rule.level }))),
      rules: verdicts.map(({ rule: { name, level }, status }) => ({ name, level, status })),
      files: digests,
    };
  } finally {
    await opened.sandbox?.close();
    if (opened.scratch) await removeFolder(opened.scratch);
  }
}

/** What changed is all that differs from where HEAD left `since`, committed or not. */
async function listFiles(root: string, since?: string): Promise<{ files: string[]; changed?: string[] }> {
  const [git, repository] = [userGit(root), await findRepository(root)];
  const base = since && repository && (await git.lineOrNull(["merge-base", "--end-of-options", since, "HEAD"]));
  if (since !== undefined && !base)
    throw badInput(
      "bad-ref",
      `git finds no history that HEAD shares with "${since}".`,
      "Name a branch or commit. A shallow clone must fetch it first.",
    );
  // As in a run, AI-DLC's records are no part of the source.
  const source = (paths: string[]): string[] =>
    [...new Set(paths)].filter((path) => !path.startsWith(`${RECORDS_DIR}/`));
  if (!repository) return { files: source(filesBelow(root)) };
  const list = async (words: string[]): Promise<string[]> => (await git.records(words)).map(shownPath);
  const [tracked, untracked, different] = await Promise.all([
    list(["ls-files", "-z"]),
    list(UNTRACKED),
    base ? list(["diff", "-z", "--name-only", "--no-renames", "--no-ext-diff", "--relative", base, "--"]) : undefined,
  ]);
  const present = tracked.filter((path) => lstatSync(join(root, path), { throwIfNoEntry: false }));
  return { files: source([...present, ...untracked]), changed: different && source([...different, ...untracked]) };
}

/** A copy without secret files, as a run would take it, which can read the dependencies that are installed. */
async function confinedCopy(home: Home, root: string, scratch: string): Promise<{ root: string; sandbox: Sandbox }> {
  const terms = { worker: { kind: "attached" }, isolation: "sandbox", policy: projectPolicyText(root) } as const;
  const { policy, withhold } = new Confines(home, root, { ...terms, approve: [] });
  if (policy.broken) throw policy.broken;
  const store = await SourceStore.open({
    workspace: root,
    projectDir: join(scratch, "project"),
    runDir: join(scratch, "run"),
  });
  const checkout = store.checkout("standards");
  await checkout.reset((await store.snapshot(withhold)).tree);
  const readable = isRealFolder(root, "node_modules") ? [join(root, "node_modules")] : [];
  const link = join(checkout.directory, "node_modules");
  if (readable[0] && !existsSync(link)) symlinkSync(readable[0], link);
  const { openSandbox } = await import("../../sandbox/open.ts");
  const hidden = [home.directory, root, ...policy.hiddenPaths()];
  return { root: checkout.directory, sandbox: await openSandbox({ isolation: "sandbox", hidden, readable }) };
}
