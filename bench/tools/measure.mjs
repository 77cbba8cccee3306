import { spawnSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";

const ROOT = join(import.meta.dirname, "../..");

export function median(values) {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

export async function timed(work) {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

/** The exports of these modules, given by their paths from the project's root, bundled as the product is. */
export async function source(...paths) {
  const folder = join(ROOT, "node_modules/.cache/bench");
  mkdirSync(folder, { recursive: true });
  const outfile = join(folder, `${paths.join("+").replace(/\W/g, "-").slice(0, 200)}.mjs`);
  await build({
    stdin: { contents: paths.map((path) => `export * from "./${path}";`).join("\n"), resolveDir: ROOT },
    bundle: true,
    format: "esm",
    platform: "node",
    packages: "external",
    outfile,
  });
  return import(pathToFileURL(outfile).href);
}

/** How many times as long as `node -e 0` a command takes. The two alternate, with only PATH and HOME set. */
export function timesBareNode(args, { cwd, home }) {
  const once = (words) => {
    const began = performance.now();
    const { status, stderr } = spawnSync(process.execPath, words, { cwd, env: { PATH: process.env.PATH, HOME: home } });
    if (status !== 0) throw new Error(`node ${words.join(" ")} failed: ${stderr}`);
    return performance.now() - began;
  };
  const pairs = Array.from({ length: 31 }, () => [once(["-e", "0"]), once(args)]);
  return median(pairs.map(([, command]) => command)) / median(pairs.map(([bare]) => bare));
}
