import { cpSync, existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { newWorld } from "./support/worlds.ts";

const ROOT = join(import.meta.dirname, "..");

/** The project as a fresh clone has it. Packing in place would rebuild `dist` under the other tests. */
async function freshClone() {
  const world = newWorld({ files: {} });
  const { stdout } = await execa("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], {
    cwd: ROOT,
  });
  for (const path of stdout.split("\0"))
    if (path && existsSync(join(ROOT, path))) cpSync(join(ROOT, path), join(world.workspace, path));
  world.commit();
  return world;
}

async function demoFrom(world, source: string) {
  const prefix = join(world.root, "prefix");
  mkdirSync(prefix);
  await execa("npm", ["install", "--global", "--prefer-offline", "--prefix", prefix, source], { cwd: world.root });
  const options = { cwd: world.root, env: world.env, extendEnv: false };
  const { stdout } = await execa(join(prefix, "bin/pawl"), ["demo", "--workspace", "shop", "--json"], options);
  return JSON.parse(stdout);
}

test("installed from a packed file, the demo completes", async () => {
  const world = await freshClone();
  const { stdout } = await execa("npm", ["pack", "--silent", "--prefer-offline"], { cwd: world.workspace });
  const packed = join(world.workspace, stdout.trim().split("\n").at(-1));
  expect(await demoFrom(world, packed)).toMatchObject({ status: "completed", applied: true });
}, 300_000);

test("installed from a git URL, the demo completes", async () => {
  const world = await freshClone();
  expect(await demoFrom(world, `git+file://${world.workspace}`)).toMatchObject({ status: "completed", applied: true });
}, 300_000);
