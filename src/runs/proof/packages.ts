import { join, relative } from "node:path/posix";
import { messageOf } from "../../base/pawl-error.ts";
import {
  contains,
  managerOf,
  type PackageManager,
  type PackageRoot,
  packageDirectories,
  packageRoots,
} from "../../checks/toolchains.ts";
import { type Project, readPlainFile, Unverifiable } from "./project.ts";

export interface Package {
  directory: string;
  manifest: Record<string, unknown>;
}

/** A package root as its manifests describe it. */
export interface Installation extends PackageRoot {
  manager: PackageManager;
  root: Package;
  workspaces: Package[];
}

export async function readInstallations(project: Project): Promise<Installation[]> {
  return Promise.all(
    packageRoots(project.files).map(async (found) => {
      const root = readPackage(project, found.directory);
      const named = root.manifest.packageManager;
      return {
        ...found,
        manager: managerOf(found, project.files, typeof named === "string" ? named : undefined),
        root,
        workspaces: await workspacesOf(project, found, root),
      };
    }),
  );
}

export function readPackage(project: Project, directory: string): Package {
  const file = join(directory, "package.json");
  try {
    const text = readPlainFile(project.directory, file)?.toString("utf8");
    if (text === undefined) throw new Error("it is not a plain file");
    return { directory, manifest: fieldsOf(JSON.parse(text.replace(/^\uFEFF/, ""))) };
  } catch (error) {
    throw new Unverifiable(`${file} cannot be read: ${messageOf(error)}`, "Make it a file of valid JSON.", file);
  }
}

export function scriptOf({ manifest }: Package, name: string): string | null {
  const script = fieldsOf(manifest.scripts)[name];
  return typeof script === "string" && script.trim() !== "" ? script.trim() : null;
}

export function fieldsOf(value: unknown): Record<string, unknown> {
  return typeof value === "object" && value !== null ? { ...value } : {};
}

/** Every string in a value, however deep. */
export function stringsIn(value: unknown): string[] {
  return typeof value === "string" ? [value] : Object.values(fieldsOf(value)).flatMap(stringsIn);
}

async function workspacesOf(
  project: Project,
  { directory, toolchain }: PackageRoot,
  root: Package,
): Promise<Package[]> {
  const { workspaces } = root.manifest;
  const patterns = [
    ...stringsIn(Array.isArray(workspaces) ? workspaces : fieldsOf(workspaces).packages),
    ...(await pnpmPatterns(project, join(directory, "pnpm-workspace.yaml"))),
  ].map((pattern) => pattern.replace(/^(!?)\.\//, "$1").replace(/\/$/, ""));
  const wanted = patterns.filter((pattern) => pattern !== "" && !pattern.startsWith("!"));
  if (wanted.length === 0) return [];
  const { default: picomatch } = await import("picomatch");
  const ignore = patterns.filter((pattern) => pattern.startsWith("!")).map((pattern) => pattern.slice(1));
  const matches = picomatch(wanted, { ignore });
  return packageDirectories(project.files, toolchain)
    .filter((path) => path !== directory && contains(directory, path) && matches(relative(`/${directory}`, `/${path}`)))
    .map((path) => readPackage(project, path));
}

async function pnpmPatterns(project: Project, file: string): Promise<string[]> {
  const text = readPlainFile(project.directory, file)?.toString("utf8");
  if (text === undefined) return [];
  const { parse } = await import("yaml");
  try {
    return stringsIn(fieldsOf(parse(text)).packages);
  } catch (error) {
    throw new Unverifiable(`${file} cannot be read: ${messageOf(error)}`, "Make it valid YAML.", file);
  }
}
