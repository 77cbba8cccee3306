import { join } from "node:path/posix";
import { type Digest, digestOf, digestOfValue } from "../../base/digest.ts";
import { contains } from "../../checks/toolchains.ts";
import { fieldsOf, type Installation, type Package, readPackage, stringsIn } from "./packages.ts";
import { type Project, readPlainFile } from "./project.ts";

/** All that an install is given. It sees nothing else of the project, so equal keys mean equal input. */
export interface Recipe {
  key: Digest;
  directory: string;
  command: string;
  prelude?: string[];
  env: Record<string, string>;
  files: Map<string, Buffer | string>;
  /** The dependency folders that it may fill. */
  outputs: string[];
}

const DEPENDENCY_FIELDS = ["dependencies", "devDependencies", "optionalDependencies", "peerDependencies"];
const OVERRIDE_FIELDS = ["overrides", "resolutions", "pnpm"];
const LOCAL_SPEC = /^(?:(?:file|link|portal):(.+)|(\.\.?\/.+|[^:]+\.(?:tgz|patch)))$/;
const BUILD_POLICY = /allowScripts|BuiltDependencies|allowBuilds|enableScripts|"built":/;
const POLICY_FILES = ["package.json", "pnpm-workspace.yaml", ".yarnrc.yml"];

/** Null where there is nothing to install. */
export function recipeFor(project: Project, installation: Installation, image?: string): Recipe | null {
  const { directory, toolchain, manager, root, workspaces } = installation;
  if (workspaces.length === 0 && specsOf(root, DEPENDENCY_FIELDS).length === 0) return null;

  const packages = new Map([root, ...workspaces].map((found) => [found.directory, found]));
  const lockfiles = manager.lockfiles
    .map((name) => join(directory, name))
    .filter((path) => project.files.includes(path));
  const prefix = directory === "." ? "" : `${directory}/`;
  const wanted = [
    ...lockfiles,
    ...project.files.filter((path) => path.startsWith(prefix) && toolchain.settings.test(path.slice(prefix.length))),
  ];
  // The map grows while it is walked, since a local dependency can have local dependencies.
  for (const found of packages.values()) {
    for (const path of localPaths(found).filter((path) => !packages.has(path) && !contains(path, directory))) {
      wanted.push(...project.files.filter((file) => contains(path, file)));
      if (project.files.includes(join(path, toolchain.manifest))) packages.set(path, readPackage(project, path));
    }
  }

  const files: Recipe["files"] = new Map();
  for (const found of workspaces) {
    // A workspace's command is linked only if its file is there. The link then leads to the checkout's own.
    for (const bin of stringsIn(found.manifest.bin).map((path) => join(found.directory, path))) {
      if (bin.startsWith(`${found.directory}/`)) files.set(bin, "#!/usr/bin/env node\n");
    }
  }
  for (const path of wanted) {
    const content = readPlainFile(project.directory, path);
    if (content !== null) files.set(path, content);
  }
  for (const found of packages.values()) {
    // The project's own scripts are an agent's to write, so they never run where others' dependencies are made.
    files.set(join(found.directory, toolchain.manifest), JSON.stringify({ ...found.manifest, scripts: undefined }));
  }

  const policy = POLICY_FILES.map((name) => files.get(join(directory, name))).join();
  const command = lockfiles.length > 0 ? manager.installLocked : manager.install;
  const digests = [...files].map(([path, content]) => `${path} ${digestOf(content)}`).sort();
  return {
    key: digestOfValue([image ?? process.version, process.platform, process.arch, directory, command, digests]),
    directory,
    command,
    env: BUILD_POLICY.test(policy) ? {} : manager.allowBuilds,
    files,
    outputs: [...packages.keys()].map((path) => join(path, toolchain.dependencies)),
  };
}

function specsOf({ manifest }: Package, fields: string[]): string[] {
  return fields.flatMap((field) => stringsIn(fieldsOf(manifest[field])));
}

/** Relative to the project. One that leaves it matches no file, and the install then says what is missing. */
function localPaths(found: Package): string[] {
  return specsOf(found, [...DEPENDENCY_FIELDS, ...OVERRIDE_FIELDS]).flatMap((spec) => {
    const [, explicit, bare] = LOCAL_SPEC.exec(spec) ?? [];
    const path = explicit ?? bare;
    return path === undefined ? [] : join(found.directory, path).replace(/\/$/, "");
  });
}
