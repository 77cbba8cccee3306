import { existsSync } from "node:fs";
import { join } from "node:path";
import { parse } from "jsonc-parser";
import { PawlError } from "../../base/pawl-error.ts";
import { textOf } from "../../base/text.ts";
import type { Engine } from "./engine.ts";
import { readUnlinked } from "./login/private-file.ts";

/** A project's hooks would run beside the engine's login, and past the gate. */
export function refuseObeyedSettings({ title, obeys = [] }: Engine, checkout: string): void {
  const found = obeys.find(({ path, key }) => {
    const file = join(checkout, path);
    if (!existsSync(file)) return false;
    const bytes = readUnlinked(file);
    return !key || !bytes || parse(textOf(bytes))?.[key] !== undefined;
  });
  if (!found) return;
  throw new PawlError(
    "project-settings",
    `${title} would load the project's ${found.path}, and has no switch against it.`,
    "Choose another engine with --engine, or start a run without that in the project.",
  );
}
