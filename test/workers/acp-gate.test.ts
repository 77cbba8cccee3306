import { readdirSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { describe, expect, test, vi } from "vitest";
import type { Verdict } from "../../src/policy/action.ts";
import { spokenFailure } from "../../src/workers/acp/failure.ts";
import { probeEngine } from "../../src/workers/acp/probe.ts";
import { actionsOf } from "../../src/workers/acp/tool-actions.ts";
import { engineFor } from "../../src/workers/engines/engines.ts";
import { agent, said } from "./acp-rig.ts";
import { startProvider } from "./broker-rig.ts";

const MAY = `
  const options = ["allow_always", "allow_once", "reject_always", "reject_once"].map((kind) => ({ optionId: kind, kind, name: kind }));
  const may = async (ask, call) =>
    (await ask("session/request_permission", { toolCall: { toolCallId: "1", ...call }, options })).result.outcome.optionId;
  const push = { title: "Push", kind: "execute", rawInput: { command: "git push" } };
  const answers = [];`;
const DENY: Verdict = { effect: "deny", reason: "policy.yaml:3 denies it." };

test.each([
  [{ kind: "execute", title: "ls", rawInput: { command: "rm x" } }, ["commands rm x"]],
  [{ kind: "execute", rawInput: { command: ["/bin/bash", "-lc", "a | b"], cwd: "src" } }, ["commands a | b /c/src"]],
  [{ kind: "execute", rawInput: { cmd: ["git", "commit", "-m", "a; b"] } }, ["commands git commit -m 'a; b'"]],
  [{ kind: "execute", rawInput: { command: ["./sh", "-c", "ls"] } }, ["commands ./sh -c ls"]],
  [{ kind: "read", rawInput: { command: "cat a", path: "a" } }, ["commands cat a", "filesystem.read /c/a"]],
  [
    { kind: "edit", locations: [{ path: "/c/a" }], rawInput: { file_path: "../b" } },
    ["filesystem.write /c/a", "filesystem.write /b"],
  ],
  [{ kind: "delete", content: [{ type: "diff", path: "a" }] }, ["filesystem.write /c/a"]],
  [{ kind: "move", rawInput: { source: "a" } }, ["filesystem.write /c/a", "filesystem.read /c/a"]],
  [{ kind: "search", rawInput: { pattern: "x" } }, ["filesystem.read /c"]],
  [{ kind: "fetch", rawInput: { url: "https://me@A.example:8443/x" } }, ["network a.example:8443"]],
  [{ name: "mcp__orders__run_query" }, ["mcp @orders/run_query"]],
  [{ kind: "execute", rawInput: { server: "a", tool: "b", command: "rm x" } }, ["commands rm x", "mcp @a/b"]],
  [{ kind: "execute", title: "ls" }, undefined],
  [{ kind: "edit", rawInput: "a" }, undefined],
  [{ kind: "fetch", rawInput: { query: "news" } }, undefined],
  [{ kind: "switch_mode", rawInput: { path: "plan.md" } }, undefined],
])("%j is read as %j", (call, expected) => {
  expect(actionsOf({ toolCallId: "1", ...call }, "/c")?.map((action) => Object.values(action).join(" "))).toEqual(
    expected,
  );
});

describe("the gate", () => {
  test("it gets the whole call, may take its time, and only its yes allows", async () => {
    const { work } = await agent(
      `if (prompt === "ask") {
         update({ sessionUpdate: "tool_call", toolCallId: "1", ...push });
         for (const call of [{}, {}, {}, { toolCallId: "unheard of", title: "ls" }]) answers.push(await may(ask, call));
       }
       say(JSON.stringify(answers));`,
      MAY,
    );
    await work();
    const gate = vi
      .fn()
      .mockImplementationOnce(() => delay(700, { effect: "allow" }))
      .mockResolvedValueOnce({ effect: "ask", reason: "" })
      .mockRejectedValueOnce(new Error("broken"));
    expect(said(await work({ repair: "ask", idleMs: 500, gate }))).toEqual([
      "allow_once",
      ...Array(3).fill("reject_once"),
    ]);
    expect(gate.mock.calls).toEqual(Array(3).fill([[{ scope: "commands", subject: "git push" }]]));
  });

  test("the model is told that policy refused and why, but not for ever", async () => {
    const { work } = await agent(
      `if (turn === 0) answers[0] = prompt;
       if (turn === 0 || answers[0] === "stubborn") await may(ask, push);
       say(JSON.stringify({ prompt, turn }));
       return { stopReason: turn === 0 ? "cancelled" : "end_turn", usage: { totalTokens: 10 } };`,
      MAY,
    );
    const outcome = await work({ gate: async () => DENY });
    expect(said(outcome)).toEqual({
      turn: 1,
      prompt: expect.stringMatching(/^Policy refused.*- Push: policy.yaml:3 denies it/s),
    });
    expect(outcome).toMatchObject({ usage: { tokens: 20 } });
    expect(said(await work({ brief: "stubborn", gate: async () => DENY }))).toMatchObject({ turn: 5 });
  });

  test("a request outside a turn's prompt is rejected unasked", async () => {
    const { work } = await agent(
      "answers.ask = ask; say(JSON.stringify(answers));",
      `${MAY} export const before = async (method) => method === "session/new" && answers.ask && answers.push(await may(answers.ask, push));`,
    );
    const gate = vi.fn();
    await work();
    expect([said(await work({ job: "job-2", gate })), gate.mock.calls]).toEqual([["reject_once"], []]);
  });

  test("a host that policy forbids is refused and reported", async () => {
    const { url, received } = await startProvider();
    const [host, onRefused] = [new URL(url).host, vi.fn()];
    const { work } = await agent(
      `await fetch("${url}").catch(() => {});`,
      "",
      { hosts: [host] },
      { forbids: () => true, onRefused },
    );
    await work();
    expect([received, onRefused.mock.calls[0]]).toEqual([[], [host]]);
  });
});

describe("native logins", () => {
  test("an engine's errors are told apart, and a rate limit keeps the conversation", async () => {
    const { work } = await agent(
      `if (prompt[0] === "{") throw JSON.parse(prompt); say(JSON.stringify([turn, "Error: 429"]));`,
    );
    const failure = (error: object) => work({ brief: JSON.stringify(error) });
    expect(await failure({ code: 402, message: "No" })).toMatchObject({ cause: "quota" });
    expect(await failure({ message: "Internal error", data: { errorKind: "rate_limit" } })).toMatchObject({
      cause: "rate-limit",
    });
    expect(await failure({ code: 429, message: "Retry after 30 s" })).toMatchObject({
      cause: "rate-limit",
      retryAfterMs: 30_000,
    });
    expect(said(await work({ repair: "go on" }))).toEqual([1, "Error: 429"]);
    expect(await failure({ code: -32000, message: "Who?" })).toMatchObject({
      cause: "login",
      message: expect.stringContaining("--allow-env"),
    });
  });

  test("of an engine's last words, only the error says what went wrong", () => {
    const plain = engineFor({ name: "command", command: ["agent"], hosts: [], env: [] });
    const engine = { ...plain, providerErrorIn: (words: string) => /^Error: /m.test(words) };
    expect(spokenFailure(engine, "It now handles HTTP 429.")).toBeUndefined();
    expect(spokenFailure(engine, "It now handles HTTP 429.\nError: 402")).toMatchObject({ cause: "quota" });
  });

  test("a probe lists the models, names the cure for each fault, and leaves nothing behind", async () => {
    const { options, processes, scratchDir } = await agent(
      "",
      `export const models = ["small", "large"];
       export const before = (method) => {
         if (process.env.FAULT === "crash") process.exit(3);
         if (process.env.FAULT && method === "session/new") throw { code: -32000, message: "Who?" };
       };`,
    );
    const fault = (more: object) => expect(probeEngine({ ...options, ...more })).rejects;
    expect(await probeEngine(options)).toEqual({ models: ["small", "large"] });
    await fault({ engine: { ...options.engine, model: "huge" } }).toMatchObject({ code: "unknown-model" });
    await fault({ env: { FAULT: "login" } }).toMatchObject({
      code: "engine-login",
      fix: expect.stringContaining("--allow-env"),
    });
    await fault({ env: { FAULT: "crash" } }).toMatchObject({
      code: "engine-failed",
      message: expect.stringContaining("code 3"),
    });
    expect([processes(), readdirSync(scratchDir)]).toEqual([[], []]);
  });
});
