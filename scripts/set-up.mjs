// What a fresh clone needs before it can build or test. It imports nothing that would have to be installed first.
import { spawnSync } from "node:child_process";
import { existsSync, statSync } from "node:fs";
import { delimiter, dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline/promises";
import { fileURLToPath } from "node:url";

export const root = dirname(dirname(fileURLToPath(import.meta.url)));

/** The programs and folders that the tests need on Linux, and the Debian package of each. */
const SYSTEM_PACKAGES = {
  git: "git",
  bwrap: "bubblewrap",
  socat: "socat",
  rg: "ripgrep",
  ip: "iproute2",
  tmux: "tmux",
  podman: "podman",
  runc: "runc",
  newuidmap: "uidmap",
  openssl: "openssl",
  go: "golang-go",
  cargo: "cargo",
  make: "make",
  "/usr/lib/python3/dist-packages/pytest_cov": "python3-pytest-cov",
  "/usr/share/doc/python3-venv": "python3-venv",
};

function run(program, args, env = process.env) {
  // Standard output is left to the command that this prepares for, which may be printing JSON.
  const { status } = spawnSync(program, args, { cwd: root, env, stdio: ["inherit", 2, 2] });
  if (status !== 0) stop(`\`${program} ${args.join(" ")}\` failed.`);
}

function stop(message) {
  console.error(message);
  process.exit(1);
}

export function installDependencies() {
  const installed = statSync(join(root, "node_modules", ".package-lock.json"), { throwIfNoEntry: false });
  const current = installed && installed.mtimeMs >= statSync(join(root, "package-lock.json")).mtimeMs;
  const calledByInstall = process.env.npm_lifecycle_event === "prepare";
  if ((current || calledByInstall) && existsSync(join(root, "node_modules", "esbuild"))) return;
  // `npm install --global git+…` runs this with its own settings, under which nothing would be installed here.
  const inherited = /^npm_config_(?:global|location|prefix|global_prefix|local_prefix|omit|dry_run|json)$/i;
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !inherited.test(name)));
  run("npm", ["ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"], env);
}

export async function installSystemPackages() {
  const folders = [...process.env.PATH.split(delimiter), "/usr/sbin", "/sbin"];
  const has = (program) => folders.some((folder) => existsSync(resolve(folder, program)));
  const wanted = process.platform === "linux" ? Object.keys(SYSTEM_PACKAGES) : ["git", "rg", "tmux"];
  const packages = wanted.filter((program) => !has(program)).map((program) => SYSTEM_PACKAGES[program]);
  if (packages.length === 0) return;
  const needed = `The tests need ${packages.join(", ")}.`;
  if (!has("apt-get")) stop(`${needed} Install them with your package manager, then try again.`);
  const script = `apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq ${packages.join(" ")}`;
  if (process.getuid() === 0) return run("sh", ["-c", script]);
  const manual = `${needed} Install them with: sudo apt-get install ${packages.join(" ")}`;
  if (!process.stdin.isTTY) stop(manual);
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const reply = await terminal.question(`${needed} Install them with sudo now? (yes or no) `);
  terminal.close();
  if (!/^y(?:es)?$/i.test(reply.trim())) stop(manual);
  run("sudo", ["sh", "-c", script]);
}
