import { lstatSync, mkdirSync, realpathSync, unlinkSync } from "node:fs";
import { join, sep } from "node:path";
import { root } from "./set-up.mjs";

/**
 * To prepare a git dependency, npm runs `npm install` in a temporary clone, and under `--global` that links the clone
 * into the global folder. npm then unpacks the real package through the link and deletes the clone. A plain folder in
 * the link's place receives it safely. What npm had put there is gone by then, hence `bundleDependencies`.
 */
export function unlinkTemporaryClone() {
  const { npm_config_global_prefix: prefix, npm_package_name: name } = process.env;
  if (!prefix || !name || !root.includes(`${sep}tmp${sep}git-clone`)) return;
  const place = join(prefix, "lib", "node_modules", name);
  if (!lstatSync(place, { throwIfNoEntry: false })?.isSymbolicLink() || realpathSync(place) !== realpathSync(root))
    return;
  unlinkSync(place);
  mkdirSync(place);
}
