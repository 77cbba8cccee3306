import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { engineFor } from "../../src/workers/engines/engines.ts";
import { tempFolder, writeFile } from "./acp-rig.ts";

export const NO_GRANTS = { hosts: [], env: [] };

export const readJson = (file: string) => JSON.parse(readFileSync(file, "utf8"));

/** A user with no variables, an empty HOME and nothing on PATH, so that no real login or Keychain is in reach. */
export function becomeNewUser() {
  const [home, bin] = [tempFolder(), tempFolder()];
  for (const name of Object.keys(process.env)) vi.stubEnv(name, undefined);
  for (const [name, value] of Object.entries({ HOME: home, PATH: bin, USER: "tester" })) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  return {
    home,
    bin,
    write: (path: string, content: unknown) => writeFile(join(home, path), content),
    install: (name: string, script = "") =>
      chmodSync(writeFile(join(bin, name), `#!${process.execPath}\n${script}`), 0o755),
  };
}

/** A job's HOME, furnished with the user's own login. */
export async function furnished(name: string, model?: string) {
  const home = tempFolder();
  const access = await engineFor({ name, ...NO_GRANTS }).access(model);
  return { ...access, ...(await access.furnish(home, "/checkout")), home };
}
