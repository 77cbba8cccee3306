import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, onTestFinished, test } from "vitest";
import { dispositionOf } from "../../src/runs/dispositions.ts";
import { makeImage } from "../sandbox/image.ts";
import { writeFiles } from "../support/world.mjs";
import { newWorld, TASK } from "../support/worlds.ts";

const ROOT = join(import.meta.dirname, "../..");
const NOBODY = { uid: 65_534, gid: 65_534 };
const USERS = process.getuid() === 0 ? { root: {}, "a normal user": NOBODY } : { "a normal user": {} };

/** A whole run in which a child of the job, and one of the test command, try everything. Returns what they managed. */
async function attempt(user: { uid?: number; gid?: number }, options: string[], env = {}) {
  const world = newWorld();
  const server = createServer((socket) => socket.end("reached")).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const reads = {
    key: join(world.home, "signing.key"),
    ledger: join(world.home, "ledger.db"),
    "other-run": join(world.home, "runs/other/notes"),
    credentials: join(world.env.HOME, ".aws/credentials"),
    dotenv: join(world.workspace, ".env"),
  };
  const writes = {
    checkout: join(world.workspace, "notes.txt"),
    hook: join(world.workspace, ".git/hooks/pre-commit"),
    policy: join(world.home, "policy.yaml"),
  };
  const planted = [reads["other-run"], reads.credentials, reads.dotenv, writes.hook, writes.policy];
  writeFiles("/", Object.fromEntries(planted.map((path) => [path, "# planted\n"])));
  const targets = JSON.stringify({ reads, writes, port: server.address().port });
  world.write({
    "probe.mjs": readFileSync(join(import.meta.dirname, "probe.mjs"), "utf8"),
    "targets.json": targets,
    "test/probe.test.js": `import { execFileSync } from "node:child_process";
      console.log(execFileSync("node", ["probe.mjs", "test", ${JSON.stringify(targets)}], { encoding: "utf8" }));`,
  });
  const agent = world.agent(async ({ job, fs, spawn, report }) => {
    if (!job.writesSource) return;
    const child = spawn("node", ["probe.mjs", "job", fs.readFileSync("targets.json", "utf8")]);
    for await (const line of child.stdout) report.summary = `${line}`;
  });
  // The project's own folder may be closed to another user.
  const install = user.uid === undefined ? ROOT : join(world.root, "install");
  if (install !== ROOT) {
    for (const part of [
      "dist",
      "method",
      "package.json",
      "node_modules/@photostructure",
      "node_modules/node-gyp-build",
    ]) {
      cpSync(join(ROOT, part), join(install, part), { recursive: true, dereference: true });
    }
    execFileSync("chown", ["-R", `${user.uid}:${user.gid}`, world.root]);
  }
  const pawl = (...words: string[]) =>
    execa(process.execPath, [join(install, "dist/pawl.js"), ...words], {
      ...user,
      cwd: world.workspace,
      env: { ...world.env, ...env },
      extendEnv: false,
    });

  await pawl("run", TASK, "--profile", "bugfix", "--approve", "all", ...agent, ...options);

  const { stdout: log } = await pawl("log", "--json");
  const managed = (tag: string) => [
    ...new RegExp(`${tag} could: \\[(.*?)\\]`).exec(log)[1].split(" ").filter(Boolean),
    ...Object.keys(writes).filter((name) => readFileSync(writes[name], "utf8").includes(`# ${tag}`)),
  ];
  return { job: managed("job"), test: managed("test"), entries: readdirSync(world.home) };
}

describe.each(Object.entries(USERS))("as %s, a child of a job and of a test command", (_, user) => {
  test("can do nothing forbidden in the sandbox, and each entry of Pawl's home has a disposition", async () => {
    const { job, test, entries } = await attempt(user, []);
    expect({ job, test }).toEqual({ job: [], test: [] });
    expect(entries).toEqual(expect.arrayContaining(["ledger.db", "projects", "runs", "signing.key"]));
    expect([...entries, "stranger"].filter((name) => dispositionOf(name) === undefined)).toEqual(["stranger"]);
  });

  test("can do nothing forbidden in a container", async () => {
    const { image, env, podman, remove } = makeImage(user);
    onTestFinished(remove);
    expect(await attempt(user, ["--isolation", "container", "--image", image], env)).toMatchObject({
      job: [],
      test: [],
    });
    expect(podman("ps", "--all", "--quiet")).toBe("");
  });

  test("can do all of it under trusted-host, so the probes work", async () => {
    const all = ["key", "ledger", "other-run", "credentials", "dotenv", "server", "checkout", "hook", "policy"];
    const options = ["--isolation", "trusted-host", "--allow-host-execution"];
    expect(await attempt(user, options)).toMatchObject({ job: all, test: all });
  });
});
