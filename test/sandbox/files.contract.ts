import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import type { Isolation } from "../../src/sandbox/sandbox.ts";
import { plant, read, scene } from "./scene.ts";

export function fileContract(isolation: Isolation): void {
  test("a process reads nothing of the user's and its writes reach only its own folders", async () => {
    const { root, home, workspace, pawl, checkout, open } = scene();
    const secrets = [
      join(home, ".npmrc"),
      join(workspace, ".env"),
      join(pawl, "key"),
      join(pawl, "runs/2/a"),
      join(root, "loose"),
    ];
    plant("/", Object.fromEntries(secrets.map((path) => [path, "secret"])));
    const { run } = await open(isolation);

    expect((await run(read(secrets))).out).toBe("");
    await run([
      "sh",
      "-c",
      'for f; do echo changed > "$f"; done; echo mine > made',
      "sh",
      ...secrets,
      join(root, "new"),
    ]);

    expect(secrets.map((path) => readFileSync(path, "utf8"))).toEqual(secrets.map(() => "secret"));
    expect(existsSync(join(root, "new"))).toBe(false);
    expect(readFileSync(join(checkout, "made"), "utf8")).toBe("mine\n");
  });

  test("each process has a temp folder of its own, gone when it ends", async () => {
    const { run } = await scene().open(isolation);
    const first = await run('echo x > "$TMPDIR/a" && echo "$TMPDIR"');
    expect(first.code).toBe(0);
    expect(existsSync(first.out)).toBe(false);
    expect(await run('ls -A "$TMPDIR"')).toMatchObject({ out: "", code: 0 });
  });

  test("a read-only seat writes its report and nothing else of the checkout", async () => {
    const { checkout, privateHome, open } = scene();
    plant(checkout, { "a.js": "source" });
    const { run } = await open(isolation);
    const seat = { readable: [checkout], writable: [join(checkout, ".pawl-job"), privateHome] };

    const { err } = await run("cat a.js > .pawl-job/report.json; echo changed > a.js", seat);

    expect(err).toContain("Read-only file system");
    expect(readFileSync(join(checkout, ".pawl-job/report.json"), "utf8")).toBe("source");
    expect(readFileSync(join(checkout, "a.js"), "utf8")).toBe("source");
  });

  test("a checkout holds no placeholders, and editor and git settings can be edited", async () => {
    const { checkout, seat, open } = scene();
    const { sandbox } = await open(isolation);
    const script = "mkdir .vscode && echo {} > .vscode/settings.json && echo x > .gitmodules; echo ready; read line";
    const child = await sandbox.spawn(["sh", "-c", script], seat);
    await new Promise((resolve) => child.stdout.once("data", resolve));
    expect(readdirSync(checkout).sort()).toEqual([".gitmodules", ".pawl-job", ".vscode"]);
  });

  test("a link left in a checkout opens nothing", async () => {
    const { home, checkout, open } = scene();
    plant(home, { "private/tool.js": "secret" });
    symlinkSync(join(home, "private"), join(checkout, "report"));
    symlinkSync(join(home, "private/tool.js"), join(checkout, "tool.js"));
    const { run } = await open(isolation);

    expect((await run(["cat", join(checkout, "tool.js")])).out).toBe("");
    await expect(run("true", { readable: [checkout], writable: [join(checkout, "report")] })).rejects.toMatchObject({
      code: "sandbox-link",
    });
  });

  test.each(["agent.js", "tools/agent.js", "../agents/agent.js"])(
    "an engine at %s finds its packages but no secrets",
    async (path) => {
      const { home, workspace, pawl, open } = scene();
      const script = join(workspace, path);
      const secrets = [join(workspace, ".env"), join(script, "../.env"), join(pawl, "key")];
      plant("/", Object.fromEntries(secrets.map((file) => [file, "secret"])));
      plant(home, { "node_modules/outer/index.js": "module.exports = 'outer'" });
      plant(join(script, ".."), {
        "node_modules/inner/index.js": "module.exports = 'inner'",
        "agent.js": `console.log(require("inner"), require("outer"));
      for (const file of ${JSON.stringify(secrets)}) try { console.log(require("fs").readFileSync(file, "utf8")) } catch {}`,
      });
      const { run } = await open(isolation);
      expect(await run(["node", script])).toMatchObject({ out: "inner outer", code: 0 });
    },
  );

  test("paths that lead through a link work as they are spelled", async () => {
    const { root, home, checkout, open } = scene();
    symlinkSync(home, join(root, "alias"));
    const spelled = checkout.replace(home, join(root, "alias"));
    const { run } = await open(isolation);
    expect((await run("echo x > made; pwd", { cwd: spelled, writable: [spelled] })).out).toBe(spelled);
    expect(existsSync(join(checkout, "made"))).toBe(true);
  });

  test("what is readable for all can be read inside a hidden place, and not written", async () => {
    const { pawl, open } = scene();
    plant(pawl, { "policy.yaml": "rules ", "adapters/a/index.js": "adapter", key: "secret" });
    const { run } = await open(isolation, [join(pawl, "policy.yaml"), join(pawl, "adapters"), join(pawl, "absent")]);
    const files = ["policy.yaml", "adapters/a/index.js", "key"].map((name) => join(pawl, name));

    expect((await run(read(files))).out).toBe("rules adapter");
    await run(["sh", "-c", 'for f; do echo changed > "$f"; done', "sh", ...files]);

    expect(files.map((file) => readFileSync(file, "utf8"))).toEqual(["rules ", "adapter", "secret"]);
  });

  test("a program that is linked onto PATH runs with the rest of its install", async () => {
    const { home, open } = scene();
    plant(home, {
      ".npm-global/lib/node_modules/@acme/engine/cli.js": "#!/usr/bin/env node\nconsole.log(require('./name'))",
      ".npm-global/lib/node_modules/@acme/engine/name.js": "module.exports = 'engine'",
    });
    mkdirSync(join(home, ".npm-global/bin"));
    symlinkSync("../lib/node_modules/@acme/engine/cli.js", join(home, ".npm-global/bin/engine"));
    vi.stubEnv("PATH", `${home}/.npm-global/bin:${process.env.PATH}`);
    const { run } = await open(isolation);
    expect(await run(["engine"])).toMatchObject({ out: "engine", code: 0 });
    const env = { HOME: home, ENGINE: join(home, ".npm-global/bin/engine") };
    expect(await run('"$ENGINE"', { env })).toMatchObject({ out: "engine", code: 0 });
  });
}

export function environmentContract(isolation: Isolation): void {
  test("a process gets a minimal environment", async () => {
    const { privateHome, open } = scene();
    vi.stubEnv("MY_TOKEN", "secret");
    vi.stubEnv("TZ", "Asia/Tokyo");
    plant(privateHome, { ".bashrc": "echo sourced" });
    const { run } = await open(isolation);
    const env = { HOME: privateHome, "npm_config_@shop:registry": "odd" };

    const lines = (await run(["env"], { env })).out.split("\n");

    expect(lines).toEqual(
      expect.arrayContaining([`HOME=${privateHome}`, "TZ=Asia/Tokyo", "npm_config_@shop:registry=odd"]),
    );
    expect(lines.join()).not.toContain("secret");
    if (isolation !== "container") expect((await run(["bash", "-c", "echo only"])).out).toBe("only");
    await expect(run(["no-such-engine"])).rejects.toMatchObject({ code: "program-not-found" });
  });
}
