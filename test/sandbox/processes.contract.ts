import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readdirSync, statSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { build } from "esbuild";
import { expect, onTestFinished, test } from "vitest";
import type { Isolation } from "../../src/sandbox/sandbox.ts";
import { inUse } from "./image.ts";
import { processesWith, scene } from "./scene.ts";

/** Leaves a writer behind that has a session of its own and no parent, then does `rest`. */
function withDaemon(word: string, rest: string): string[] {
  const daemon = `(setsid sh -c 'while :; do echo x >> beat; sleep 0.01; done' ${word} >/dev/null 2>&1 &)`;
  return ["sh", "-c", `${daemon}; until [ -s beat ]; do sleep 0.01; done; echo ready; ${rest}`];
}

export function processContract(isolation: Isolation): void {
  async function started(rest: string) {
    const { checkout, seat, open } = scene();
    const { sandbox } = await open(isolation);
    const word = randomUUID();
    const child = await sandbox.spawn(withDaemon(word, rest), seat);
    await once(child.stdout, "data");
    return { sandbox, child, word, beats: () => statSync(join(checkout, "beat")).size };
  }

  test("pause holds a daemon still, resume lets it go on, and kill ends it even while paused", async () => {
    const { child, word, beats } = await started("sleep 60");
    await child.pause();
    const held = beats();
    await sleep(150);
    expect(beats()).toBe(held);
    await child.resume();
    await expect.poll(beats).toBeGreaterThan(held);
    await child.pause();
    await child.kill();
    expect(processesWith(word)).toEqual([]);
    expect(await child.exited).toEqual({ code: null, signal: "SIGKILL" });
  });

  test("what a process started ends with it", async () => {
    const { child, word } = await started("read line; exit $line");
    child.stdin.write("7\n");
    expect(await child.exited).toEqual({ code: 7, signal: null });
    expect(processesWith(word)).toEqual([]);
  });

  test("closing the sandbox ends what is left", async () => {
    const { sandbox, word } = await started("sleep 60");
    expect(processesWith(word)).not.toEqual([]);
    await sandbox.close();
    expect(processesWith(word)).toEqual([]);
    if (isolation === "container") expect(inUse.podman("ps", "--all", "--quiet")).toBe("");
  });

  test("no list of processes shows a variable's value", async () => {
    const { seat, open } = scene();
    const { sandbox } = await open(isolation);
    const secret = randomUUID();
    const child = await sandbox.spawn(["sh", "-c", 'echo "$TOKEN"; read line'], {
      ...seat,
      env: { ...seat.env, TOKEN: secret },
    });
    expect(`${await once(child.stdout, "data")}`).toBe(`${secret}\n`);
    expect(processesWith(secret)).toEqual([]);
  });

  test.each([false, true])("nothing outlives a killed Pawl (paused: %s)", async (paused) => {
    const { root, workspace, checkout, seat } = scene();
    const word = randomUUID();
    const contents = `import { openSandbox } from "./src/sandbox/open.ts";
      const sandbox = await openSandbox(${JSON.stringify({ isolation, container: inUse.choice, hidden: [] })});
      const child = await sandbox.spawn(${JSON.stringify(withDaemon(word, "sleep 60"))}, ${JSON.stringify({ ...seat, hosts: ["models.test"] })});
      child.stdout.once("data", async () => { if (${paused}) await child.pause(); console.log("ready"); });`;
    const outfile = join(root, "driver.mjs");
    await build({
      stdin: { contents, resolveDir: resolve(".") },
      bundle: true,
      packages: "external",
      platform: "node",
      format: "esm",
      outfile,
    });
    symlinkSync(resolve("node_modules"), join(root, "node_modules"));
    const driver = spawn(process.execPath, [outfile], { cwd: workspace, env: { ...process.env, TMPDIR: root } });
    onTestFinished(() => void driver.kill("SIGKILL"));
    await once(driver.stdout, "data");
    const temps = () => readdirSync(root).filter((name) => name.startsWith("pawl-"));
    expect(temps()).toHaveLength(1);

    driver.kill("SIGKILL");

    await expect
      .poll(() => [...processesWith(word), ...processesWith(root), ...temps()], { timeout: 20_000 })
      .toEqual([]);
    expect(readdirSync(checkout).sort()).toEqual([".pawl-job", "beat"]);
    expect(readdirSync(workspace)).toEqual([]);
    if (isolation === "container") expect(inUse.podman("ps", "--all", "--quiet")).toBe("");
  });
}
