import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { openSandbox, sandboxProblem } from "../../src/sandbox/open.ts";
import { plant, scene } from "./scene.ts";

const read = (paths: string[]) => ["sh", "-c", 'cat "$@"', "sh", ...paths];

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
  const { run } = await open();

  expect((await run(read(secrets))).out).toBe("");
  await run(["sh", "-c", 'for f; do echo changed > "$f"; done; echo mine > made', "sh", ...secrets, join(root, "new")]);

  expect(secrets.map((path) => readFileSync(path, "utf8"))).toEqual(secrets.map(() => "secret"));
  expect(existsSync(join(root, "new"))).toBe(false);
  expect(readFileSync(join(checkout, "made"), "utf8")).toBe("mine\n");
});

test("each process has a temp folder of its own, gone when it ends", async () => {
  const { run } = await scene().open();
  const first = await run('echo x > "$TMPDIR/a" && echo "$TMPDIR"');
  expect(first.code).toBe(0);
  expect(existsSync(first.out)).toBe(false);
  expect(await run('ls -A "$TMPDIR"')).toMatchObject({ out: "", code: 0 });
});

test("a read-only seat writes its report and nothing else of the checkout", async () => {
  const { checkout, privateHome, open } = scene();
  plant(checkout, { "a.js": "source" });
  const { run } = await open();
  const seat = { readable: [checkout], writable: [join(checkout, ".pawl-job"), privateHome] };

  const { err } = await run("cat a.js > .pawl-job/report.json; echo changed > a.js", seat);

  expect(err).toContain("Read-only file system");
  expect(readFileSync(join(checkout, ".pawl-job/report.json"), "utf8")).toBe("source");
  expect(readFileSync(join(checkout, "a.js"), "utf8")).toBe("source");
});

test("a checkout holds no placeholders, and editor and git settings can be edited", async () => {
  const { checkout, seat, open } = scene();
  const { sandbox } = await open();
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
  const { run } = await open();

  expect((await run(["cat", join(checkout, "tool.js")])).out).toBe("");
  await expect(run("true", { readable: [checkout], writable: [join(checkout, "report")] })).rejects.toMatchObject({
    code: "sandbox-link",
  });
});

test("programs installed in HOME run, and the logins beside them stay hidden", async () => {
  const { home, open } = scene();
  plant(home, {
    ".cargo/bin/crate": "#!/bin/sh\necho crate",
    ".cargo/credentials.toml": "secret",
    ".local/share/tool/1/bin/tool": '#!/bin/sh\ncat "$(dirname "$(readlink -f "$0")")/../lib/name"',
    ".local/share/tool/1/lib/name": "tool\n",
    ".local/share/tool/auth.json": "secret",
    ".fnm/v1/bin/shimmed": "#!/bin/sh\necho shimmed",
  });
  mkdirSync(join(home, ".local/bin"));
  symlinkSync("../share/tool/1/bin/tool", join(home, ".local/bin/tool"));
  symlinkSync(".fnm/v1", join(home, "current"));
  vi.stubEnv("PATH", `${home}:${home}/.cargo/bin:${home}/.local/bin:${home}/current/bin:${process.env.PATH}`);
  const { run } = await open();

  expect((await run("crate; tool; shimmed")).out).toBe("crate\ntool\nshimmed");
  expect(
    (await run(read([join(home, ".cargo/credentials.toml"), join(home, ".local/share/tool/auth.json")]))).out,
  ).toBe("");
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
    const { run } = await open();
    expect(await run(["node", script])).toMatchObject({ out: "inner outer", code: 0 });
  },
);

test("paths that lead through a link work as they are spelled", async () => {
  const { root, home, checkout, open } = scene();
  symlinkSync(home, join(root, "alias"));
  const spelled = checkout.replace(home, join(root, "alias"));
  const { run } = await open();
  expect((await run("echo x > made; pwd", { cwd: spelled, writable: [spelled] })).out).toBe(spelled);
  expect(existsSync(join(checkout, "made"))).toBe(true);
});

test.each(["sandbox", "trusted-host"] as const)("%s passes on a minimal environment", async (isolation) => {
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
  expect((await run(["bash", "-c", "echo only"])).out).toBe("only");
  await expect(run(["no-such-engine"])).rejects.toMatchObject({ code: "program-not-found" });
});

test("a missing or refused sandbox is named with its cure", async () => {
  const { root } = scene();
  expect(await sandboxProblem()).toBeNull();
  plant(root, { which: '#!/bin/sh\necho "$1"' });
  vi.stubEnv("PATH", root);
  await expect(openSandbox({ isolation: "sandbox", hidden: [] })).rejects.toMatchObject({
    message: "The sandbox needs bwrap and socat.",
    fix: expect.stringMatching(/apt install bubblewrap socat.*--isolation trusted-host --allow-host-execution/),
  });

  plant(root, {
    bwrap: "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1",
    socat: "#!/bin/sh",
  });
  vi.resetModules();
  const problem = await (await import("../../src/sandbox/open.ts")).sandboxProblem();
  expect(problem?.message).toContain("setting up uid map");
  expect(problem?.fix).toContain("user namespaces");
});
