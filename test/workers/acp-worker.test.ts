import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { afterEach, describe, expect, test, vi } from "vitest";
import { agent, openRig, said } from "./acp-rig.ts";

const UNKNOWN = { tokens: null, costUsd: null };

afterEach(() => void vi.unstubAllEnvs());

describe("conversations", () => {
  const REPORT = "say(JSON.stringify({ prompt, turn, session, started, home: process.env.HOME }));";
  const STARTED = "const started = Math.random();";

  test("a job keeps its conversation, and the next job gets a new one in the same process", async () => {
    const { work } = await agent(REPORT, STARTED);
    const first = said(await work());
    expect(first).toMatchObject({ prompt: "the brief", turn: 0 });
    expect(said(await work({ repair: "mend it" }))).toEqual({ ...first, prompt: "mend it", turn: 1 });
    const next = said(await work({ job: "job-2" }));
    expect(next).toMatchObject({ prompt: "the brief", turn: 0, started: first.started });
    expect(next.session).not.toBe(first.session);
  });

  test("a process that died between turns is replaced, and told the brief again", async () => {
    const { work, processes } = await agent(REPORT, STARTED);
    await work();
    process.kill(Math.min(...processes()), "SIGKILL");
    await vi.waitFor(() => expect(processes()).toEqual([]), 10_000);
    await delay(100);
    expect(said(await work({ repair: "mend it" }))).toMatchObject({ prompt: "the brief\n\nmend it", turn: 0 });
  });

  test("seats work at once, and share neither a process nor a HOME", async () => {
    const { work, newSeat } = await agent(REPORT, STARTED);
    const [one, two] = (await Promise.all([work(), work({ job: "job-2", seat: newSeat("other") })])).map(said);
    expect(one.started).not.toBe(two.started);
    expect(one.home).not.toBe(two.home);
  });

  test("prepare starts the process, but an unknown agent sees the checkout only once the job is there", async () => {
    const before = `export const before = (method) => fs.appendFileSync(".pawl-job/calls", method + " ");`;
    const { worker, seat, work } = await agent("", before);
    const calls = () => readFileSync(join(seat.directory, ".pawl-job/calls"), "utf8");
    worker.prepare(seat);
    await vi.waitFor(() => expect(calls()).toBe("initialize "), 10_000);
    await work();
    expect(calls()).toBe("initialize session/new session/prompt ");
  });

  test.each(["", "export const olderModels = true;"])("the model is the turn's, or else the run's %s", async (how) => {
    const models = `export const models = ["small", "medium", "large"]; ${how}`;
    const { work } = await agent("say(model)", models, { model: "large" });
    expect(await work({ model: "medium" })).toMatchObject({ lastWords: "medium" });
    expect(await work()).toMatchObject({ lastWords: "large" });
    expect(await work({ model: "huge" })).toMatchObject({
      cause: "engine-error",
      message: 'The engine offers no model "huge". Give --model one of: small, medium, large.',
    });
  });

  test("permission is given once, by kind, and an unknown request is answered", async () => {
    const { work } = await agent(`
      const options = [["a", "allow_always"], ["allow", "reject_once"], ["c", "allow_once"]]
        .map(([optionId, kind]) => ({ optionId, kind, name: kind }));
      const permission = await ask("session/request_permission", { toolCall: { toolCallId: "1", kind: "think" }, options });
      say(JSON.stringify([permission.result.outcome.optionId, (await ask("vendor/unknown", {})).error.code]));`);
    expect(said(await work())).toEqual(["c", -32601]);
  });

  test("activity is short, relative and printable", async () => {
    const { work, activity } = await agent(`
      for (const text of "abc") update({ sessionUpdate: "agent_thought_chunk", content: { type: "text", text } });
      say("Let me look.");
      tool("Read", cwd + "/src/a.js");
      tool("cat " + cwd + "/b.js\\n\\u001b[2J\\u0007| wc");
      tool("x".repeat(5000));
      say("All "); say("done.");`);
    expect(await work()).toMatchObject({ lastWords: "All done." });
    expect(activity).toEqual(["thinking", "Read src/a.js", "cat b.js | wc", "x".repeat(120)]);
  });

  test("usage is the turn's own, and unknown where it was not stated", async () => {
    const { work } = await agent(`
      if (prompt === "silent") return;
      const amount = prompt === "unpriced" ? 0 : 0.25 * (turn + 1);
      update({ sessionUpdate: "usage_update", used: 1, size: 9, cost: { amount, currency: "USD" } });
      return { usage: { totalTokens: 70 } };`);
    const meter = { admit: vi.fn(), count: vi.fn(), observe: vi.fn() };
    expect(await work({ meter })).toMatchObject({ usage: { tokens: 70, costUsd: 0.25 } });
    expect(meter.observe.mock.calls.flat()).toEqual([
      { tokens: null, costUsd: 0.25 },
      { tokens: 70, costUsd: 0.25 },
    ]);
    expect(await work({ repair: "again" })).toMatchObject({ usage: { tokens: 70, costUsd: 0.25 } });
    expect(await work({ repair: "silent" })).toMatchObject({ usage: UNKNOWN });
    expect(await work({ job: "job-2", brief: "unpriced" })).toMatchObject({ usage: { tokens: 70, costUsd: null } });
  });
});

describe("confinement", () => {
  test("a child that a job leaves running serves its repair rounds, and no later job", async () => {
    const { work, processes } = await agent(
      `if (prompt === "serve") spawn("sleep", ["600"], { detached: true, stdio: "ignore" });
       say(JSON.stringify(started));`,
      "const started = Math.random();",
    );
    const first = said(await work());
    const own = processes().length;
    expect(said(await work({ job: "job-2", brief: "serve" }))).toBe(first);
    expect(said(await work({ job: "job-2", repair: "mend it" }))).toBe(first);
    expect(said(await work({ job: "job-3" }))).not.toBe(first);
    expect(processes()).toHaveLength(own);
  });

  test("a read-only seat writes only its job folder and HOME, and sees only the variables allowed", async () => {
    vi.stubEnv("GRANTED", "yes");
    vi.stubEnv("WITHHELD", "yes");
    const { work, newSeat } = await agent(
      `const writes = (path) => { try { fs.writeFileSync(path, ""); return true; } catch { return false; } };
       const { HOME, GRANTED, WITHHELD } = process.env;
       say(JSON.stringify([["a", ".pawl-job/a", HOME + "/a"].map(writes), GRANTED, WITHHELD]));`,
      "",
      { env: ["GRANTED"] },
    );
    expect(said(await work({ seat: newSeat("review", true) }))).toEqual([[false, true, true], "yes", null]);
  });

  test("a background child holds still between turns and ends with the worker", async () => {
    const { worker, work, seat, processes, scratchDir } = await agent(`
      fs.mkdirSync(process.env.HOME + "/cache/module", { recursive: true });
      fs.chmodSync(process.env.HOME + "/cache", 0o500);
      spawn("sh", ["-c", "while :; do echo x >> ticks; sleep 0.01; done"], { detached: true, stdio: "ignore" });
      while (!fs.existsSync("ticks")) await sleep(5);`);
    await work();
    const ticks = () => readFileSync(join(seat.directory, "ticks"), "utf8");
    const atEnd = ticks();
    await delay(200);
    expect(ticks()).toBe(atEnd);
    await worker.close();
    expect(processes()).toEqual([]);
    expect(readdirSync(scratchDir)).toEqual([]);
  });
});

describe("failures", () => {
  test("an exit is reported with its code and last output, and the next turn has a new process", async () => {
    const { work, processes } = await agent(
      `if (prompt === "the brief") { console.error("out of cheese"); process.exit(7); }`,
    );
    expect(await work()).toMatchObject({ cause: "died", message: expect.stringMatching(/code 7.*out of cheese/s) });
    expect(processes()).toEqual([]);
    expect(await work({ repair: "mend it" })).toMatchObject({ ended: "finished" });
  });

  test("a fault in prepare shows in the first turn", async () => {
    for (const [command, cause, words] of [
      [["no-such-agent"], "engine-error", "is not on PATH"],
      [["sh", "-c", "echo bad flag >&2; exit 2"], "died", "bad flag"],
    ] as const) {
      const { worker, seat, work } = await openRig({ command: [...command] });
      worker.prepare(seat);
      expect(await work()).toMatchObject({ cause, message: expect.stringContaining(words) });
    }
  });

  test.each(["initialize", "session/new", "session/prompt"])("silence at %s is a hang", async (method) => {
    const { worker, seat, work, processes } = await agent(
      "",
      `export const before = (m) => m === "${method}" && forever;`,
    );
    worker.prepare(seat);
    expect(await work({ idleMs: 600 })).toMatchObject({ cause: "hung", usage: UNKNOWN });
    expect(processes()).toEqual([]);
  });

  test("any update is a sign of life, but noise is not", async () => {
    const { work } = await agent(`
      for (let i = 0; turn > 0 && i < 15; i++) {
        await sleep(100);
        if (prompt === "updates") update({ sessionUpdate: "from_the_future" });
        else console.log("still here");
      }`);
    await work();
    expect(await work({ repair: "updates", idleMs: 800 })).toMatchObject({ ended: "finished" });
    expect(await work({ repair: "noise", idleMs: 300 })).toMatchObject({ cause: "hung" });
  });

  test.each(["await forever", "for (;;);"])("cancelling ends an agent that does `%s`", async (rest) => {
    const before = `export const before = (method) => fs.writeFileSync("last", method);`;
    const { work, seat, processes } = await agent(`fs.writeFileSync("busy", ""); ${rest}`, before);
    const cancel = new AbortController();
    const working = work({ signal: cancel.signal });
    await vi.waitFor(() => expect(existsSync(join(seat.directory, "busy"))).toBe(true), 10_000);
    cancel.abort();
    expect(await working).toMatchObject({ cause: "aborted" });
    expect(processes()).toEqual([]);
    if (rest === "await forever") expect(readFileSync(join(seat.directory, "last"), "utf8")).toBe("session/cancel");
  });

  test("closing ends a turn, and a start, that are under way", async () => {
    const { worker, work, newSeat, processes } = await agent("await forever");
    const working = work();
    worker.prepare(newSeat("other"));
    await worker.close();
    expect(await working).toMatchObject({ cause: "aborted" });
    expect(await work()).toMatchObject({ cause: "aborted" });
    expect(processes()).toEqual([]);
  });

  test("errors and stop reasons name their cure", async () => {
    const { work } = await agent(`
      const { stopReason, ...error } = JSON.parse(prompt);
      if (stopReason) return { stopReason };
      throw error;`);
    for (const [reply, words] of [
      [{ message: "getaddrinfo EAI_AGAIN models.example" }, "--allow-host"],
      [{ message: "something odd" }, "failed: something odd"],
      [{ stopReason: "refusal" }, "refused"],
      [{ stopReason: "max_tokens" }, "output limit"],
      [{ stopReason: "new_reason" }, "new_reason"],
    ] as const) {
      const outcome = await work({ brief: JSON.stringify(reply) });
      expect(outcome).toMatchObject({ cause: "engine-error", message: expect.stringContaining(words) });
    }
  });

  test("garbage and floods are dropped without a word", async () => {
    const complaints = vi.spyOn(console, "error");
    const { work } = await agent(`
      for (const line of ['"jsonrpc"', '["jsonrpc"]', '{"jsonrpc"', '{"jsonrpc":"2.0"}', '{"jsonrpc":"2.0","id":99,"result":1}'])
        console.log(line);
      update({ sessionUpdate: "tool_call", title: 7 });
      await pour(process.stdout, Buffer.alloc(1 << 20, 0xfe), 300);
      await pour(process.stdout, "\\nlog line".repeat(1e5) + "\\n", 5);
      await pour(process.stderr, Buffer.alloc(1 << 20, 0x78), 100);
      for (let i = 0; i < 20000; i++) say("word ".repeat(100));
      say("the end");`);
    const before = process.memoryUsage.rss();
    expect(await work()).toMatchObject({ ended: "finished", lastWords: expect.stringMatching(/^.{0,2000}the end$/) });
    expect(process.memoryUsage.rss() - before).toBeLessThan(150e6);
    expect(complaints).not.toHaveBeenCalled();
  });

  test("an agent that asks without ever reading is dropped", async () => {
    const { work, processes } = await agent(`
      process.stdin.pause();
      const request = JSON.stringify({ jsonrpc: "2.0", id: "x".repeat(1e5), method: "vendor/unknown" });
      await pour(process.stdout, request + "\\n", 1e6);`);
    expect(await work()).toMatchObject({ cause: "died", message: expect.stringContaining("does not read") });
    expect(processes()).toEqual([]);
  });
});
