import { basename, dirname, join } from "node:path/posix";
import type { RootView, Row } from "./toolchains/row.ts";
import { ROWS } from "./toolchains/table.ts";

export interface PackageManager {
  program: string;
  lockfiles: string[];
  /** Installs exactly what the lockfile says, or fails. */
  installLocked: string;
  install: string;
  /** Followed by the name of a script. */
  run: string;
  test: string;
  /** Lets dependencies build themselves where the project has no list of its own for that. */
  allowBuilds: Record<string, string>;
  howToGet: string;
}

export interface Toolchain {
  manifest: string;
  /** The folder beside a manifest that an install fills. */
  dependencies: string;
  /** Besides manifests and lockfiles, the files of a root that decide what an install gives. */
  settings: RegExp;
  /** The first is taken where nothing names another. */
  managers: [PackageManager, ...PackageManager[]];
}

export interface PackageRoot {
  /** Relative to the project root; "." for the root. */
  directory: string;
  toolchain: Toolchain;
}

export interface RowRoot {
  directory: string;
  row: Row;
  view: RootView;
  commands: ReturnType<Row["commands"]>;
}

const NODE: Toolchain = {
  manifest: "package.json",
  dependencies: "node_modules",
  settings:
    /^(\.npmrc|\.yarnrc(\.yml)?|pnpm-workspace\.yaml|\.pnpmfile\.[cm]js|bunfig\.toml|patches\/.+|\.yarn\/(releases|plugins|patches)\/.+)$/,
  managers: [
    {
      program: "npm",
      lockfiles: ["package-lock.json", "npm-shrinkwrap.json"],
      installLocked: "npm ci",
      install: "npm install",
      run: "npm run",
      test: "npm test",
      allowBuilds: { npm_config_dangerously_allow_all_scripts: "true" },
      howToGet: "Install npm, which comes with Node",
    },
    {
      program: "pnpm",
      lockfiles: ["pnpm-lock.yaml"],
      installLocked: "pnpm install --frozen-lockfile",
      install: "pnpm install --no-frozen-lockfile",
      run: "pnpm run",
      test: "pnpm test",
      allowBuilds: {
        npm_config_dangerously_allow_all_builds: "true",
        pnpm_config_dangerously_allow_all_builds: "true",
      },
      howToGet: "Run `npm install -g pnpm`",
    },
    {
      program: "yarn",
      lockfiles: ["yarn.lock"],
      installLocked: "yarn install --frozen-lockfile",
      install: "yarn install",
      run: "yarn run",
      test: "yarn test",
      allowBuilds: { YARN_ENABLE_SCRIPTS: "true" },
      howToGet: "Run `npm install -g yarn`",
    },
    {
      program: "bun",
      lockfiles: ["bun.lock", "bun.lockb"],
      installLocked: "bun install --frozen-lockfile",
      install: "bun install",
      run: "bun run",
      test: "bun run test",
      allowBuilds: {},
      howToGet: "Run `npm install -g bun`",
    },
  ],
};

const TOOLCHAINS = [NODE];
const NOT_A_PROJECT = /(^|\/)(\.[^/]+|_*(fixtures?|mocks|tests?)_*|testdata|examples?|templates?|vendor|dist|aidlc)\//;

/** Installed packages, and the shell of a mobile app, which needs an SDK that no sandbox has. */
const NOT_OURS = /(^|\/)(node_modules|site-packages|third[_-]party|android)\//;

/** The project's own manifest, or else the outermost ones below it that are not samples or fixtures. */
export function packageRoots(files: string[]): PackageRoot[] {
  return TOOLCHAINS.flatMap((toolchain) => {
    const found = packageDirectories(files, toolchain).filter(
      (path) => path === "." || !NOT_A_PROJECT.test(`${path}/`),
    );
    return found
      .filter((directory) => !found.some((outer) => outer !== directory && contains(outer, directory)))
      .map((directory) => ({ directory, toolchain }));
  });
}

/** The roots of every toolchain but Node's. `tested` are the roots that are known to have tests already. With no `reader`, every file is empty. */
export function rowRoots(
  files: string[],
  tested: { directory: string }[] = [],
  reader?: Omit<RootView, "files">,
): RowRoot[] {
  const roots: RowRoot[] = [];
  const own = files.filter((file) => !NOT_OURS.test(file));
  for (const row of ROWS) {
    const manifests = own.filter((file) => row.manifest.test(basename(file)));
    const isBare = row.lastResort && row.language === "python";
    const found = [...new Set(manifests.map((file) => (isBare ? "." : dirname(file))))]
      .filter((directory) => directory === "." || !NOT_A_PROJECT.test(`${directory}/`))
      .sort((a, b) => a.length - b.length || a.localeCompare(b));
    for (const directory of found) {
      const covers = (outer: RowRoot): boolean =>
        outer.row.language === row.language && contains(outer.directory, directory) && !row.nests;
      const overlaps = (other: { directory: string }): boolean =>
        contains(other.directory, directory) || contains(directory, other.directory);
      const rivals = row.lastResort ? [...tested, ...roots.filter(({ commands }) => commands.test)] : [];
      if (roots.some(covers) || rivals.some(overlaps)) continue;
      const prefix = directory === "." ? "" : `${directory}/`;
      const inside = own.filter((file) => file.startsWith(prefix)).map((file) => file.slice(prefix.length));
      const view: RootView = {
        files: inside,
        text: (path) => reader?.text(prefix + path) ?? "",
        toml: (path) => reader?.toml(prefix + path),
      };
      roots.push({ directory, row, view, commands: row.commands(view) });
    }
  }
  return roots;
}

export function packageDirectories(files: string[], toolchain: Toolchain): string[] {
  return files
    .filter((file) => basename(file) === toolchain.manifest && !file.split("/").includes(toolchain.dependencies))
    .map(dirname)
    .sort();
}

export function contains(directory: string, path: string): boolean {
  return directory === "." || path === directory || path.startsWith(`${directory}/`);
}

/** `named` is the manifest's own choice, such as `pnpm@10.4.1`, and goes before any lockfile. */
export function managerOf(root: PackageRoot, files: string[], named?: string): PackageManager {
  const { managers } = root.toolchain;
  return (
    managers.find(({ program }) => named?.split("@")[0] === program) ??
    managers.find(({ lockfiles }) => lockfiles.some((name) => files.includes(join(root.directory, name)))) ??
    managers[0]
  );
}

/** What Pawl will run, as far as file names can tell. */
export function testCommands(files: string[]): { directory: string; command: string }[] {
  const node = packageRoots(files).map((root) => ({ directory: root.directory, command: managerOf(root, files).test }));
  const others = rowRoots(files, node);
  return [
    ...node,
    ...others.flatMap(({ directory, commands: { test } }) => (test ? { directory, command: test } : [])),
  ];
}
