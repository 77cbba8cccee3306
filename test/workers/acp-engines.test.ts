import { chmodSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { describeEngine, findEngines, parseEngineCommand } from "../../src/workers/engines/engines.ts";
import { tempFolder, writeFile } from "./acp-rig.ts";

const NO_GRANTS = { hosts: [], env: [] };

afterEach(() => void vi.unstubAllEnvs());

test("an engine command is split like a shell's, with files made absolute", () => {
  const cwd = tempFolder();
  for (const file of ["my agent.mjs", "node", "acp/index.js"]) writeFile(join(cwd, file), "");
  vi.stubEnv("HOME", "/home/u");
  expect(parseEngineCommand(`node "my agent.mjs" acp ./acp --say='$5 "x"' a\\ b ~/x *.js ''`, cwd)).toEqual([
    "node",
    join(cwd, "my agent.mjs"),
    "acp",
    join(cwd, "acp"),
    '--say=$5 "x"',
    "a b",
    "/home/u/x",
    "*.js",
    "",
  ]);
});

test.each(["", "a 'b", "a | b", "a; b", "a && b", "a &", "a > f", "KEY=1 a", "a $KEY", 'a "$(b)"'])(
  "an engine command that needs a shell, or is none, is refused: %s",
  (text) =>
    expect(() => parseEngineCommand(text, "/")).toThrow(expect.objectContaining({ code: "bad-engine-command" })),
);

test("engines are found on PATH, and a missing or unknown one is explained", async () => {
  const bin = tempFolder();
  vi.stubEnv("PATH", bin);
  expect(await findEngines()).toEqual([]);
  await expect(describeEngine({ name: "opencode", ...NO_GRANTS })).rejects.toMatchObject({
    code: "engine-not-installed",
    fix: expect.stringContaining("opencode-ai"),
  });
  await expect(describeEngine({ name: "hal", ...NO_GRANTS })).rejects.toMatchObject({ code: "unknown-engine" });
  chmodSync(writeFile(join(bin, "opencode"), ""), 0o755);
  expect(await findEngines()).toEqual(["opencode"]);
});

test("a command gets only what the user grants", async () => {
  vi.stubEnv("AGENT_KEY", "secret");
  const choice = {
    name: "command",
    command: ["/bin/sh", "--acp"],
    hosts: ["models.example"],
    env: ["AGENT_KEY", "UNSET"],
  };
  expect(await describeEngine(choice)).toMatchObject({
    title: "sh --acp",
    credential: "AGENT_KEY",
    hosts: ["models.example"],
  });
});
