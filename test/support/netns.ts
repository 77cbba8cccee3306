// Runs a test file's tests in a network namespace that has only loopback, with an empty environment and a fresh HOME:
//
//   inNetns(import.meta.filename, installOpenCode, () => { test("...", async () => { ... }); });
//
// Outside, this is one test, which runs the set-up (with the network) and then the same file again in the namespace.
// In there the tests are ordinary ones: servers that they start and programs that they spawn share its loopback.
// A set-up that returns the path of a `node` has them run on that.
// It needs Linux and bubblewrap, and works as root and as a normal user.
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { execa } from "execa";
import { test } from "vitest";

const ROOT = join(import.meta.dirname, "../..");
const TIMEOUT_MS = 600_000;

export function inNetns(file: string, setUp: () => Promise<string | undefined>, tests: () => void): void {
  if (process.env.PAWL_TEST_NETNS) {
    assertOffline();
    tests();
    return;
  }
  test.runIf(process.platform === "linux")(
    `${basename(file)}, in a network namespace`,
    async () => {
      await runInside(file, (await setUp()) ?? process.execPath);
    },
    TIMEOUT_MS,
  );
}

export function assertOffline(): void {
  const routes = readFileSync("/proc/net/route", "utf8").trim().split("\n").slice(1);
  if (!process.env.PAWL_TEST_NETNS || routes.length) throw new Error("Real engines run only inside inNetns().");
}

async function runInside(file: string, node: string): Promise<void> {
  const home = mkdtempSync(join(tmpdir(), "pawl-netns-"));
  // Not Node's own folder, where the developer's agents may be installed.
  const bin = join(home, "bin");
  mkdirSync(bin);
  symlinkSync(node, join(bin, "node"));
  for (const name of ["npm", "npx"]) {
    const program = join(dirname(process.execPath), name);
    if (existsSync(program)) symlinkSync(realpathSync(program), join(bin, name));
  }
  const namespace = ["--dev-bind", "/", "/", "--unshare-net", "--die-with-parent"];
  const vitest = [join(ROOT, "node_modules/vitest/vitest.mjs"), "run", file, "--reporter=verbose", "--no-cache"];
  const only = ["--testNamePattern", process.env.PAWL_TEST_ONLY ?? ""];
  const { failed, all, shortMessage } = await execa("bwrap", [...namespace, node, ...vitest, ...only], {
    cwd: ROOT,
    env: { PATH: `${bin}:/usr/bin:/bin`, HOME: home, NO_COLOR: "1", PAWL_TEST_NETNS: "1", PAWL_TEST_ENGINES: "1" },
    extendEnv: false,
    stdin: "ignore",
    all: true,
    reject: false,
    timeout: TIMEOUT_MS,
  });
  rmSync(home, { recursive: true, force: true });
  if (failed) throw new Error(all || shortMessage);
  if (process.env.PAWL_TEST_VERBOSE) console.log(all);
}
