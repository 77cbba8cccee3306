// The real OpenCode, from the project's own install in test/engines.
//
// `installOpenCode()` fetches it if need be, so it is the set-up to give to `inNetns`.
// `openCodeUser(folder, model.url)`, inside the namespace, makes a user who is logged in to a scripted model with a dummy
// key. It returns `{ HOME, PATH }`: the whole environment of a `pawl` process, or what to stub for code under test.
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { assertOffline } from "./netns.ts";

export const DUMMY_KEY = "dummy-key";

const ENGINES = join(import.meta.dirname, "../engines");
const MODULES = join(ENGINES, "node_modules");
// Without install scripts the package's own `bin` is a stub.
const PROGRAM = join(MODULES, `opencode-${process.platform}-${process.arch}/bin/opencode`);

export async function installOpenCode(): Promise<void> {
  if (isInstalled()) return;
  // Test files run side by side, so each installs apart and the first to finish moves its copy into place.
  const staging = mkdtempSync(join(ENGINES, "../../node_modules/.engines-"));
  try {
    for (const file of ["package.json", "package-lock.json"]) cpSync(join(ENGINES, file), join(staging, file));
    await execa("npm", ["ci", "--prefix", staging, "--ignore-scripts", "--no-audit", "--no-fund"], { cwd: staging });
    if (isInstalled()) return;
    if (existsSync(MODULES)) renameSync(MODULES, join(staging, "outdated"));
    renameSync(join(staging, "node_modules"), MODULES);
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
}

export function openCodeUser(folder: string, modelUrl: string): { HOME: string; PATH: string } {
  assertOffline();
  const home = join(folder, "user");
  const bin = join(home, ".opencode/bin");
  const model = { limit: { context: 200_000, output: 8000 }, cost: { input: 3, output: 15 } };
  const options = { baseURL: `${modelUrl}/v1` };
  writeJson(join(home, ".config/opencode/opencode.json"), {
    model: "scripted/first",
    provider: { scripted: { npm: "@ai-sdk/openai-compatible", options, models: { first: model, second: model } } },
  });
  writeJson(join(home, ".local/share/opencode/auth.json"), { scripted: { type: "api", key: DUMMY_KEY } });
  mkdirSync(bin, { recursive: true });
  symlinkSync(PROGRAM, join(bin, "opencode"));
  return { HOME: home, PATH: `${bin}:${process.env.PATH}` };
}

function isInstalled(): boolean {
  const manifest = (folder: string) => JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  return (
    existsSync(PROGRAM) && manifest(join(PROGRAM, "../..")).version === manifest(ENGINES).dependencies["opencode-ai"]
  );
}

function writeJson(file: string, value: unknown): void {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, JSON.stringify(value));
}
