import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { onTestFinished, vi } from "vitest";
import { openSandbox } from "../../src/sandbox/open.ts";
import type { Confinement, Isolation } from "../../src/sandbox/sandbox.ts";
import { inUse } from "./image.ts";

export function plant(root: string, files: Record<string, string>): void {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content, { mode: content.startsWith("#!") ? 0o755 : 0o644 });
  }
}

/** A user's HOME with a workspace and Pawl's home in it, all made up. */
export function scene() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "scene-")));
  const home = join(root, "home");
  const workspace = join(home, "my [shop] 'x'");
  const pawl = join(home, ".pawl");
  const checkout = join(pawl, 'runs/1/check, "out"*');
  const privateHome = join(pawl, "runs/1/home");
  for (const path of [workspace, join(checkout, ".pawl-job"), privateHome]) mkdirSync(path, { recursive: true });
  vi.stubEnv("HOME", home);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(root, { recursive: true, force: true });
  });
  const seat: Confinement = {
    cwd: checkout,
    writable: [checkout, privateHome],
    readable: [],
    hosts: [],
    env: { HOME: privateHome },
  };
  async function open(isolation: Isolation = "sandbox", readable: string[] = []) {
    const sandbox = await openSandbox({ isolation, container: inUse.choice, hidden: [pawl, workspace], readable });
    onTestFinished(() => sandbox.close());
    async function run(command: string | string[], changes: Partial<Confinement> = {}) {
      const child = await sandbox.spawn(Array.isArray(command) ? command : ["sh", "-c", command], {
        ...seat,
        ...changes,
      });
      const [out, err, { code }] = await Promise.all([text(child.stdout), text(child.stderr), child.exited]);
      return { out: out.trim(), err, code };
    }
    return { sandbox, run };
  }
  return { root, home, workspace, pawl, checkout, privateHome, seat, open };
}

export async function serve(listener: RequestListener, address = "127.0.0.1"): Promise<string> {
  const server = createServer(listener).listen(0, address);
  onTestFinished(() => void server.close().closeAllConnections());
  await once(server, "listening");
  return `${address}:${(server.address() as AddressInfo).port}`;
}

/** The living processes whose command line holds this text. */
export function processesWith(word: string): string[] {
  return readdirSync("/proc").filter((pid) => {
    try {
      return /^\d/.test(pid) && readFileSync(`/proc/${pid}/cmdline`, "utf8").includes(word);
    } catch {
      return false;
    }
  });
}

export const read = (paths: string[]) => ["sh", "-c", 'cat "$@"', "sh", ...paths];
