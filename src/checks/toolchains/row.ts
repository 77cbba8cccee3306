export const COMMAND_KINDS = ["setup", "build", "test", "lint", "types"] as const;
export type CommandKind = (typeof COMMAND_KINDS)[number];

/** One package root. Paths are relative to it. */
export interface RootView {
  files: string[];
  /** Empty where there is no such file. */
  text(path: string): string;
  /** Throws where it is not TOML. */
  toml(path: string): unknown;
}

/** A toolchain other than Node's. In its shell lines, `$DEPS` is `folder` and `$ROOT` the package root. */
export interface Row {
  /** Of the rows of one language, the first that fits a root is taken. */
  language: "python" | "go" | "rust" | "java" | "dotnet" | "make";
  program: string;
  howToGet: string;
  /** Tried on file names. */
  manifest: RegExp;
  /** Whether a manifest below another is a root of its own. */
  nests?: true;
  /** Taken only where no other toolchain has tests. */
  lastResort?: true;
  /** What an install fills, beside the manifest. */
  folder: string;
  /** Whether jobs get a copy too. Otherwise they fetch into their own HOME. */
  forJobs?: true;
  /** The files, anywhere in the project, that an install sees. */
  inputs?: RegExp;
  /** Files that must exist for an install, and whose content it does not need. */
  blanks?: RegExp;
  /** Files that Pawl writes for the install, or gives it in another form. */
  written?(root: RootView): Record<string, string>;
  /** Points the tools at `folder`. */
  env?: string;
  /** Added for every command but the set-up. */
  offline?: string;
  /** Goes before `setup`. */
  prepare?: string;
  commands(root: RootView): Partial<Record<CommandKind, string | false>>;
}

export function has({ files }: RootView, pattern: RegExp): boolean {
  return files.some((file) => pattern.test(file));
}

export function mentions(root: RootView, file: RegExp, pattern: RegExp): boolean {
  return root.files.some((path) => file.test(path) && pattern.test(root.text(path)));
}
