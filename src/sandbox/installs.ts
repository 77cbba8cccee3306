import { existsSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { childrenOf, isExecutable, isWithin, isWithinAny, realPath, realPaths, upwardFrom } from "./paths.ts";

/** What programs need to read in order to run, and what must stay shut inside that. */
export interface Installs {
  open: string[];
  shut: string[];
}

/** Launchers that look for their installs under HOME, which is not the user's in a sandbox. */
const MANAGERS = [
  { entry: "/.cargo/bin", root: "../../.rustup", variable: "RUSTUP_HOME" },
  { entry: "/.volta/bin", root: "..", variable: "VOLTA_HOME" },
  { entry: "/.asdf/shims", root: "..", variable: "ASDF_DATA_DIR" },
  { entry: "/mise/shims", root: "..", variable: "MISE_DATA_DIR" },
  { entry: "/.pyenv/shims", root: "..", variable: "PYENV_ROOT" },
  { entry: "/.rbenv/shims", root: "..", variable: "RBENV_ROOT" },
  { entry: "/.nodenv/shims", root: "..", variable: "NODENV_ROOT" },
];

/** Not `share` or `etc`: programs keep logins there. */
const BESIDE_BIN = ["bin", "lib", "lib64", "libexec", "include", "pyvenv.cfg"];
const SCRIPT = /\.([cm]?[jt]s|py|sh|rb|jar)$/;
const GLOBAL_PACKAGE = /^.*?\/lib\/node_modules\/(@[^/]+\/)?[^/]+/;
const SECRET =
  /^(\.env(\..*)?|\.envrc|\.npmrc|\.yarnrc(\.yml)?|\.netrc|\.git|\.pawl|credentials(\..*)?|.*\.(pem|key))$/;
const SECRET_DEPTH = 3;

/** Each variable that tells a version manager on PATH where its installs are. */
export function managerRoots(entries: string[]): Record<string, string> {
  const roots: Record<string, string> = {};
  for (const { entry, root, variable } of MANAGERS) {
    const found = entries.find((directory) => directory.endsWith(entry));
    if (found !== undefined) roots[variable] = process.env[variable] ?? join(found, root);
  }
  return roots;
}

/** For PATH entries that lie outside the system's own folders. */
export function installsOnPath(entries: string[], hidden: string[]): Installs {
  const directories = realPaths(entries).filter((directory) => !isShared(directory, hidden));
  const linked = realPaths(directories.flatMap(childrenOf))
    .filter((file) => !directories.includes(dirname(file)) && !isWithinAny(file, hidden) && isExecutable(file))
    .flatMap((file) => installAround(dirname(file)) ?? [file]);
  const open = [
    ...entries,
    ...directories.flatMap((directory) => installAround(directory) ?? []),
    ...linked,
    ...Object.values(managerRoots(entries)),
  ];
  return { open: withoutShared(open, hidden), shut: directories.flatMap((directory) => secretsIn(directory, 1)) };
}

/** The program, and the scripts among its arguments. Other files that a command names are not opened for it. */
export function programsIn(argv: string[]): string[] {
  return argv.filter((word, index) => word.startsWith("/") && (SCRIPT.test(word) || (index < 2 && isExecutable(word))));
}

export function installOfProgram(program: string, hidden: string[]): Installs {
  const file = realPath(program);
  if (file === null) return { open: [], shut: [] };
  const above = upwardFrom(dirname(file));
  const modules = above.flatMap((directory) => [join(directory, "node_modules"), join(directory, "package.json")]);
  const install = installAround(dirname(file)) ?? [];
  const own = SCRIPT.test(file) && !file.includes("/node_modules/") ? sourceFolder(file, hidden) : [];
  const launcher = installAround(dirname(program)) ?? [];
  return {
    open: withoutShared([program, ...launcher, ...install, ...own, ...modules], hidden),
    shut: own.flatMap((directory) => secretsIn(directory, SECRET_DEPTH)),
  };
}

/** A global package holds its own dependencies, and the folder around it would replace the image's npm. */
export function installForImage(program: string, hidden: string[]): Installs {
  const global = GLOBAL_PACKAGE.exec(realPath(program) ?? "")?.[0];
  return global === undefined ? installOfProgram(program, hidden) : { open: [global], shut: [] };
}

/** A script's package; in a hidden place, or without one, only the folder that it is in. */
function sourceFolder(script: string, hidden: string[]): string[] {
  const candidates = upwardFrom(dirname(script)).filter((directory) => !isShared(directory, hidden));
  const root = candidates.find((directory) => existsSync(join(directory, "package.json")));
  return root === undefined || isWithinAny(script, hidden) ? candidates.slice(0, 1) : [root];
}

function installAround(directory: string): string[] | null {
  const modules = upwardFrom(directory).findLast((step) => ["node_modules", ".pnpm"].includes(basename(step)));
  if (modules !== undefined) return [modules];
  if (basename(directory) !== "bin") return null;
  const root = dirname(directory);
  // Go compiles its standard library from the source beside its program.
  const isGo = existsSync(join(root, "src/runtime")) && existsSync(join(root, "VERSION"));
  return isGo ? [root] : BESIDE_BIN.map((name) => join(root, name));
}

/** A folder that holds far more than one program, and so is never opened whole. */
function isShared(directory: string, hidden: string[]): boolean {
  const home = homedir();
  const common = [home, tmpdir(), "/tmp", "/var/tmp", "/run", join(home, ".config"), join(home, ".local/share")];
  return [...hidden, ...realPaths(common)].some((place) => isWithin(place, directory));
}

function withoutShared(paths: string[], hidden: string[]): string[] {
  return [...new Set(paths)].filter((path) => !isShared(realPath(path) ?? "/", hidden));
}

function secretsIn(directory: string, depth: number): string[] {
  return childrenOf(directory).flatMap((path) => {
    if (SECRET.test(basename(path))) return [path];
    return depth > 1 && basename(path) !== "node_modules" ? secretsIn(path, depth - 1) : [];
  });
}
