import { statSync } from "node:fs";
import { join, resolve } from "node:path";
import { badInput } from "../../base/pawl-error.ts";
import type { Tasks } from "../../checks/folders/folder.ts";
import { type CheckFinding, resultOf } from "../../checks/result.ts";
import type { Home } from "../home.ts";
import { standardsFileAt } from "../standards/access.ts";
import { findFolders } from "./find.ts";
import type { NamedCheck } from "./named-check.ts";
import { type CheckedFolder, checkFolder } from "./read.ts";

/** Paths are from the folder that was checked. */
export interface CheckReport {
  folders: { path: string; format: CheckedFolder["format"]; tasks?: Tasks }[];
  checks: NamedCheck[];
  tasks?: Tasks;
}

const NOTHING = {
  file: ".",
  line: 1,
  problem: "There is no AI-DLC document, Kiro spec or standard to check here.",
  fix: "Name the project's root, or the folder that holds the documents.",
};

export async function checkDirectory(path: string, options: { home: Home; since?: string }): Promise<CheckReport> {
  const root = resolve(path);
  if (!statSync(root, { throwIfNoEntry: false })?.isDirectory())
    throw badInput("no-folder", `${root} is not a folder.`, "Name the folder that holds the documents.");
  const found = findFolders(root).map(({ path, kind }) => ({ path, ...checkFolder(join(root, path), kind) }));
  const checks = gathered(found);
  const file = standardsFileAt(root);
  if (file) checks.push(await (await import("../standards/on-disk.ts")).checkStandardsAt(root, file, options));
  const unreadable = found.flatMap(({ path, unreadable }) => unreadable.map((finding) => below(path, finding)));
  const isIdle = checks.every(({ status }) => status === "not_applicable") && !(file && options.since);
  if (unreadable.length > 0 || isIdle)
    checks.unshift({
      name: "files",
      status: "not_verified",
      findings: unreadable.length > 0 ? unreadable : [NOTHING],
      files: {},
    });
  const sum = (count: keyof Tasks): number => found.reduce((total, { tasks }) => total + tasks[count], 0);
  return {
    folders: found.map(({ path, format, tasks }) => ({ path, format, ...(tasks.total > 0 && { tasks }) })),
    checks,
    ...(sum("total") > 0 && { tasks: { done: sum("done"), total: sum("total") } }),
  };
}

function below(folder: string, finding: CheckFinding): CheckFinding {
  return { ...finding, file: join(folder, finding.file ?? "") };
}

/** One result for each check, over all the folders. */
function gathered(found: (CheckedFolder & { path: string })[]): NamedCheck[] {
  const names = new Set(found.flatMap(({ readings }) => readings.map(({ name }) => name)));
  return [...names].map((name) => {
    const own = found.flatMap(({ readings, ...folder }) =>
      readings.filter((one) => one.name === name).map((one) => ({ ...one, ...folder })),
    );
    const files = own.flatMap(({ saw, path, digests }) => saw.map((file) => [join(path, file), digests.get(file)]));
    const result = resultOf(own.flatMap(({ findings, path }) => findings.map((finding) => below(path, finding))));
    return {
      name,
      ...result,
      ...(files.length === 0 && { status: "not_applicable" }),
      files: Object.fromEntries(files),
    };
  });
}
