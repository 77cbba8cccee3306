/** What must be known of a program to read its arguments. Most need no row. */
export interface Program {
  /** Flags whose value is the next word. */
  valued?: string;
  /** Flags known to take no value. After any other flag, a word may be its value or the subcommand. */
  bare?: string;
  /** `-name` is one flag, not four. */
  longFlags?: true;
  /** It has no subcommand: its operands are goals or names, in any order. */
  anyOrder?: true;
  /** Its operands are files, in any order too. A copy reads them all but the last, which it writes. */
  files?: "read" | "write" | "copy";
  /** How it runs another command, if it does. */
  runs?: Running;
  /** It only changes how other commands run, so an allow list need not name it. */
  neutral?: true;
}

export interface Running {
  /** It does so only after one of these words. */
  after?: string;
  /** It does not with one of these flags. */
  unless?: string;
  /** Operands of its own, before the command. */
  skips?: number;
  /** Flags whose value is shell code. */
  code?: string;
  /** The command's words are joined and read as shell code. */
  joins?: true;
  /** The command gets further words at run time. */
  appends?: true;
  /** The command may carry a version: `name@1`. */
  versioned?: true;
}

const FETCHER: Program = { valued: "-p --package --from --with", runs: { code: "-c --call", versioned: true } };
const RUNNER: Program = { valued: "--with --python --project --directory --extra --group", runs: { after: "run" } };
const NODE_MANAGER: Program = {
  valued: "--prefix --workspace --filter -F --dir -C --cwd --package",
  bare: "-s --silent -g --global -r --recursive",
  runs: { after: "exec x dlx", code: "-c --call", versioned: true },
};

export const SHELLS = ["sh", "bash", "zsh", "dash", "ksh"];

const ROWS: Record<string, Program> = {
  "command builtin": { neutral: true, runs: { unless: "-v -V" } },
  "nohup setsid": { neutral: true, runs: {} },
  env: { neutral: true, valued: "-u --unset -C --chdir", runs: { code: "-S --split-string" } },
  exec: { neutral: true, valued: "-a", runs: {} },
  time: { neutral: true, valued: "-f --format -o --output", runs: {} },
  "nice ionice": { neutral: true, valued: "-n --adjustment -c --class", runs: {} },
  stdbuf: { neutral: true, valued: "-i -o -e", runs: {} },
  timeout: { neutral: true, valued: "-s --signal -k --kill-after", runs: { skips: 1 } },
  "eval trap": { neutral: true, runs: { joins: true } },
  "cd pushd popd": { neutral: true },
  watch: { valued: "-n --interval", runs: { joins: true } },
  flock: { valued: "-w --timeout -E", runs: { skips: 1, code: "-c --command" } },
  "sudo doas": { valued: "-u --user -g --group -C -D --chdir -h --host -p --prompt -R -T -U", runs: {} },
  su: { valued: "-s --shell -g", runs: { skips: 1, code: "-c --command" } },
  xargs: {
    valued: "-a --arg-file -d --delimiter -E -I -J -L -n --max-args -P --max-procs -s",
    runs: { appends: true },
  },
  "busybox corepack cross-env": { runs: {} },
  "npx pnpx bunx uvx": FETCHER,
  "npm pnpm yarn bun": NODE_MANAGER,
  "uv poetry pipenv pdm pipx": RUNNER,
  bundle: { runs: { after: "exec" } },
  "python python3": { runs: { after: "-m" } },
  git: {
    valued: "-C -c --git-dir --work-tree --namespace -m --message",
    bare: "--no-pager -P --paginate -p --bare --no-optional-locks",
  },
  find: { longFlags: true, anyOrder: true },
  "go java terraform tofu": { longFlags: true },
  cat: { files: "read" },
  "head tail": { valued: "-n -c", files: "read" },
  "rm rmdir tee mv": { files: "write" },
  touch: { valued: "-d -r -t", files: "write" },
  cp: { files: "copy" },
  "chmod chown ln ls mkdir make mvn mvnw gradle gradlew": { anyOrder: true },
};

const BY_NAME = new Map(
  Object.entries(ROWS).flatMap(([names, row]) => names.split(" ").map((name) => [name, row] as const)),
);

export function programNamed(name: string): Program {
  return BY_NAME.get(name) ?? {};
}

export function among(words: string | undefined, word: string): boolean {
  return words?.split(" ").includes(word) === true;
}
