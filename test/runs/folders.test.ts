import { existsSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { TOTAL } from "../support/honest-work.mjs";
import { CART } from "../support/world.mjs";
import { newWorld, statusOf, TASK } from "../support/worlds.ts";

const inFolder = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [`${folder}/${path}`, text]));

test("uncommitted work, the index and unpushed commits survive every command", async () => {
  const world = newWorld();
  world.write({ "unpushed.txt": "mine\n" });
  world.commit("Unpushed");
  world.write({ "notes.txt": "one\nstaged\n" });
  world.git("add", "notes.txt");
  world.write({ "notes.txt": "one\nstaged\nunstaged\n", "untracked.txt": "mine\n", ".env": "KEY=1\n" });
  const before = world.fingerprint();
  const agent = world.agent(({ report, fs }) => {
    report.summary = fs.readFileSync("notes.txt", "utf8") + fs.readFileSync("untracked.txt", "utf8");
  });
  const commands = [
    ["plan", TASK],
    ["run", TASK, ...agent],
    ["cancel"],
    ["clean"],
    ["run", TASK, ...agent],
    ["status"],
    ["list"],
    ["decisions"],
    ["inspect-review"],
    ["decide", "approve"],
    ["resume"],
    ["diff"],
    ["decide", "approve", "--resume"],
    ["log"],
    ["verify"],
    ["apply", "--dry-run"],
    ["clean"],
  ];
  for (const words of commands) {
    expect((await world.json(...words)).error, words[0]).toBeUndefined();
    expect(world.fingerprint(), words[0]).toEqual(before);
  }
  expect((await world.events()).find(({ type }) => type === "draft.delivered").summary).toBe(
    "one\nstaged\nunstaged\nmine",
  );
  const { branch } = await world.json("status");
  expect(world.git("show", `${branch.name}:notes.txt`)).toBe("one");

  await world.json("apply");
  const changed = Object.entries(before).filter(([path, content]) => world.fingerprint()[path] !== content);
  expect(changed.map(([path]) => path)).toEqual([join(world.workspace, "src/total.js")]);
});

test("an empty folder without git becomes a project, and gets no .git", async () => {
  const world = newWorld({ files: {}, git: false });
  const done = await world.json("run", "Fix me a cart", "--approve", "all", ...world.agent());
  expect(done).toMatchObject({ status: "completed", profile: "poc", jobs: 7, branch: { made: false } });
  expect(statusOf(done, "reverse-engineering")).toBe("skipped");
  expect(readdirSync(world.workspace)).toEqual([]);
  await world.json("apply");
  expect(readdirSync(world.workspace).sort()).toEqual(["aidlc", "package.json", "src", "test"]);
});

test("a repository with no commits works, and stays without any", async () => {
  const world = newWorld({ files: {} });
  world.write(CART);
  expect(await world.json("run", TASK, "--approve", "all", ...world.agent())).toMatchObject({
    code: 0,
    branch: { made: false },
  });
  await world.json("apply");
  expect([world.read("src/total.js"), world.git("for-each-ref")]).toEqual([TOTAL, ""]);
});

test("a subfolder with a submodule and odd names works, from anywhere below it", async () => {
  const folder = "-a 'b' $(c) 注文*";
  const library = newWorld({ files: { "lib.js": "export const lib = 1;\n" } });
  const world = newWorld({
    files: { "top.txt": "top\n", ...inFolder(folder, { ...CART, 'odd "name"\n.txt': "odd\n" }) },
  });
  world.git("-c", "protocol.file.allow=always", "submodule", "-q", "add", "--", library.workspace, "vendored");
  world.git("mv", "--", "vendored", `${folder}/vendored`);
  world.commit();
  const task = '--修正: `rm -rf` $(touch owned) "q" ```\n# The task\n\'; DROP TABLE runs; --';
  const agent = world.agent(({ report, fs }) => {
    report.summary = fs.readFileSync("vendored/lib.js", "utf8") + fs.existsSync("../top.txt");
  });
  const cwd = join(world.workspace, folder);
  const first = await world.start(["run", `--prompt=${task}`, "--approve", "plan", "--json", ...agent], { cwd }).done;
  expect(JSON.parse(first.out)).toMatchObject({ task, profile: "bugfix", decision: { kind: "result" } });
  const done = JSON.parse(
    (await world.start(["decide", "1", "--resume", "--json"], { cwd: join(cwd, "src") }).done).out,
  );
  expect(`${world.git("show", `${done.branch.name}:${folder}/src/total.js`)}\n`).toBe(TOTAL);
  expect(world.git("log", "-1", "--format=%b", done.branch.name)).toContain("export const lib = 1; false");
  expect(world.git("status", "--porcelain", "--ignored")).toBe("");
});

test("a result that needs uncommitted work makes no branch, and a conflicting apply changes nothing", async () => {
  const world = newWorld();
  world.write({ "src/total.js": "export const total = () => null;\n" });
  const done = await world.json("run", TASK, "--approve", "all", ...world.agent());
  expect(done.branch).toMatchObject({ made: false, reason: expect.stringContaining("src/total.js") });
  world.write({ "src/total.js": "export const total = () => 42;\n" });
  const before = world.fingerprint();
  expect((await world.json("apply")).error).toMatchObject({
    code: "apply-conflict",
    message: expect.stringContaining("src/total.js"),
  });
  expect(world.fingerprint()).toEqual(before);
});

test("moving HEAD during a run is explained, and the branch starts from the recorded commit", async () => {
  const world = newWorld();
  const base = world.git("rev-parse", "HEAD");
  await world.json("run", TASK, ...world.agent());
  world.git("checkout", "-q", "--detach");
  world.write({ "later.txt": "later\n" });
  world.commit();
  expect((await world.pawl("decide", "approve", "--resume")).out).toMatch(/detached/);
  expect((await world.json("diff")).changes.map(({ path }) => path)).toEqual(["src/total.js", "test/total.test.js"]);
  const { branch } = await world.json("decide", "approve", "--resume");
  expect(world.git("rev-parse", `${branch.name}^`)).toBe(base);
});

test("a second run's code map replaces the first's, but never one that a person wrote", async () => {
  const world = newWorld();
  const agent = world.agent(({ job, files }) => {
    for (const path of [...job.outputs, ...(job.writesSource ? ["src/total.js"] : [])])
      files[path] += `// ${job.run}\n`;
  });
  await world.json("run", TASK, "--approve", "all", ...agent);
  await world.json("apply");
  const map = "aidlc/spaces/default/codekb/cart";
  world.write({ "src/more.js": "export {};\n" });
  const { run } = await world.json("run", TASK, "--profile", "refactor", "--approve", "all", ...agent);
  world.write({ [`${map}/architecture.md`]: "Mine.\n" });
  expect((await world.json("apply")).kept).toEqual([`${map}/architecture.md`]);
  expect([world.read(`${map}/architecture.md`), world.read(`${map}/code-structure.md`).includes(run)]).toEqual([
    "Mine.\n",
    true,
  ]);
});

test("code in an unexpected folder is existing code, and agents' own files are not", async () => {
  const nested = newWorld({ files: { "shop/api/pom.xml": "<project/>", "shop/api/src/App.java": "class App {}" } });
  expect(await nested.json("plan", "Fix the login")).toMatchObject({ existingCode: true, profile: "bugfix", stops: 2 });
  const tooling = newWorld({
    files: {
      "README.md": "Hi",
      ".claude/hooks/guard.js": "",
      ".kiro/tools/run.ts": "",
      "aidlc/spaces/default/x.js": "",
    },
  });
  expect(await tooling.json("plan", "Fix the login")).toMatchObject({ existingCode: false, profile: "poc" });
  expect(await tooling.json("list")).toHaveLength(0);
});

test("a project cannot steer Pawl's writes elsewhere with a link", async () => {
  const world = newWorld();
  const elsewhere = join(world.root, "elsewhere");
  mkdirSync(elsewhere);
  symlinkSync(elsewhere, join(world.workspace, ".pawl"));
  expect((await world.json("run", TASK, ...world.agent())).error).toMatchObject({
    code: "bad-file",
    message: expect.stringContaining(".pawl is a link"),
  });
  expect(readdirSync(elsewhere)).toEqual([]);
});

test("Pawl's home may not lie in the workspace", async () => {
  const world = newWorld();
  const refused = await world.json("run", TASK, "--controller-root", "state", ...world.agent());
  expect(refused).toMatchObject({ code: 2, error: { code: "home-in-workspace" } });
  expect(existsSync(join(world.workspace, "state"))).toBe(false);
});
