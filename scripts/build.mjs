// Bundles the source into dist/. Also npm's `prepare` step, so that an install from git has a program to run.
import { chmodSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { unlinkTemporaryClone } from "./global-git-install.mjs";
import { installDependencies, root } from "./set-up.mjs";

installDependencies();
unlinkTemporaryClone();
const { build } = await import("esbuild");
const { dependencies } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
const dist = join(root, "dist");

rmSync(dist, { recursive: true, force: true });
const { metafile } = await build({
  absWorkingDir: root,
  entryPoints: { pawl: "src/cli/main.ts" },
  outdir: dist,
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  // The UMD build of jsonc-parser cannot be bundled.
  mainFields: ["module", "main"],
  target: "node20.19",
  // The libraries among the dev dependencies are bundled: a few files load several times faster than hundreds.
  external: Object.keys(dependencies),
  banner: {
    js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
  },
  metafile: true,
  logLevel: "warning",
});
chmodSync(join(dist, "pawl.js"), 0o755);

const bundled = new Set(
  Object.keys(metafile.inputs).flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []),
);
const licences = [...bundled].sort().map((folder) => {
  const { name, version, license } = JSON.parse(readFileSync(join(root, folder, "package.json"), "utf8"));
  const files = readdirSync(join(root, folder)).filter((file) => /^(?:licen[cs]e|notice)/i.test(file));
  return [
    `${name} ${version} (${license})`,
    ...files.map((file) => readFileSync(join(root, folder, file), "utf8")),
  ].join("\n\n");
});
writeFileSync(join(dist, "THIRD-PARTY-LICENCES.txt"), licences.join("\n\n---\n\n"));
