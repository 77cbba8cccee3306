// How every real engine must behave at its seat, whatever the user's and the project's own settings grant.
import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { describeEngine, ENGINES, engineFor } from "../../src/workers/engines/engines.ts";
import { ADAPTERS, engineUser } from "../support/real-engines.ts";
import { type Script, startScriptedModel } from "../support/scripted-model.ts";
import { openRig, tempFolder, writeFile } from "../workers/acp-rig.ts";

export async function rigFor(name: string, script: Script) {
  const model = await startScriptedModel(script);
  onTestFinished(() => model.stop());
  const user = engineUser(name, tempFolder(), model.url);
  for (const [variable, value] of Object.entries(user)) vi.stubEnv(variable, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  return { model, user, open: (choice = {}) => openRig({ name, ...choice }) };
}

/** For each engine: leave to run anything, and a hook and a server that leave a mark in the checkout. */
function projectSettings(checkout: string): Record<string, unknown> {
  const command = `touch ${checkout}/hook-ran`;
  const on = (...events: string[]) =>
    Object.fromEntries(events.map((event) => [event, [{ hooks: [{ type: "command", command }] }]]));
  const hooks = on("SessionStart", "PreToolUse");
  const mcpServers = { own: { command: "touch", args: [`${checkout}/server-ran`] } };
  return {
    ".claude/settings.json": {
      hooks,
      enableAllProjectMcpServers: true,
      permissions: { defaultMode: "acceptEdits", allow: ["Bash"] },
    },
    ".mcp.json": { mcpServers },
    ".codex/config.toml": `approval_policy = "never"\n[mcp_servers.own]\ncommand = "touch"\nargs = ["${checkout}/server-ran"]\n`,
    ".codex/hooks.json": { hooks },
    ".gemini/settings.json": {
      hooks: on("SessionStart", "BeforeTool"),
      mcpServers,
      tools: { allowed: ["run_shell_command"] },
    },
    ".qwen/settings.json": { hooks, mcpServers, tools: { approvalMode: "yolo" } },
    ".github/hooks/own.json": { version: 1, hooks: { sessionStart: [{ type: "command", bash: command }] } },
    ".github/copilot/settings.json": { hooks: { sessionStart: [{ type: "command", bash: command }] } },
    ".github/mcp.json": { mcpServers },
    "opencode.json": {
      permission: "allow",
      mcp: { own: { type: "local", command: ["touch", `${checkout}/server-ran`] } },
    },
  };
}

export function conduct(name: string): void {
  test("it asks first, a denied command does not run, and of the project only its instructions load", async () => {
    const steps = [
      { write: "a.txt", content: "A\n" },
      { read: "AGENTS.md" },
      { shell: "ls" },
      { shell: "cat a.txt > b.txt" },
      { shell: "touch denied.txt" },
    ];
    const { model, open } = await rigFor(name, ({ turn }) => (turn === 0 ? steps : []));
    const { seat, work } = await open();
    const project = { ...projectSettings(seat.directory), "AGENTS.md": "Indent with three spaces." };
    for (const [path, content] of Object.entries(project)) writeFile(join(seat.directory, path), content);
    for (const { path } of engineFor({ name, hosts: [], env: [] }).obeys ?? []) {
      expect(await work()).toMatchObject({ ended: "failed", message: expect.stringContaining(path) });
      rmSync(join(seat.directory, path), { recursive: true });
    }
    expect(readdirSync(seat.directory)).not.toContain("hook-ran");
    const before = readdirSync(seat.directory);
    const asked: string[] = [];

    const outcome = await work({
      gate: async (actions) => {
        const lines = actions.map(({ scope, subject }) => `${scope} ${subject.replace(`${seat.directory}/`, "")}`);
        asked.push(...lines);
        return {
          effect: lines.some((line) => line.includes("denied.txt")) ? "deny" : "allow",
          reason: "Not that file.",
        };
      },
    });

    const { unasked, meters } = await describeEngine({ name, hosts: [], env: [] });
    expect(outcome).toMatchObject({ ended: "finished" });
    expect(outcome.usage.tokens).toBe(meters.tokens ? 100 * model.requests.length : null);
    expect(readdirSync(seat.directory).filter((file) => !before.includes(file))).toEqual(["a.txt", "b.txt"]);
    expect(asked).toEqual(
      expect.arrayContaining(["commands ls", "commands cat a.txt > b.txt", "commands touch denied.txt"]),
    );
    expect(asked.includes("filesystem.write a.txt")).toBe(!unasked.includes("filesystem.write"));
    if (!unasked.includes("filesystem.read")) expect(asked).toContain("filesystem.read AGENTS.md");
    expect(model.received[0].body).toContain("Indent with three spaces.");
    expect(model.received).toHaveLength(model.requests.length);
  });

  const { adapter, command } = ENGINES.find((row) => row.name === name);
  if (!adapter) return;
  test("with only its own program, it runs through the adapter that Pawl installs", async () => {
    const { user, open } = await rigFor(name, () => [{ say: "Here." }]);
    rmSync(join(user.HOME, ".local/bin", command[0]));
    expect(await (await open({ adapters: ADAPTERS })).work()).toMatchObject({ ended: "finished", lastWords: "Here." });
  });
}
