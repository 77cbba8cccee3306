import { mkdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadPolicy, projectPolicyText } from "../../src/runs/policy/load.ts";
import { writeFiles } from "../support/world.mjs";
import { newWorld } from "../support/worlds.ts";

const write = (subject) => ({ scope: "filesystem.write", subject });
const worldWith = (files) => newWorld({ files, git: false });
const load = ({ home, workspace }) =>
  loadPolicy({ home, workspace, projectText: projectPolicyText(workspace), surface: "run" });

test("a path must pass both as given and where it leads", () => {
  const world = worldWith({
    "db/deep/a": "",
    "src/a": "",
    ".pawl/policy.yaml": "filesystem.write: { deny: [db, out] }",
  });
  const links = { data: "db", deep: "db/deep", dangling: "db/new", out: "src", loop: "loop", fine: "src" };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(world.workspace, name));
  const alias = join(world.root, "alias");
  symlinkSync(world.workspace, alias);
  const policy = load(world);
  const stopped = ["data/new/folder/a", "dangling", "deep/../a", "out/a", join(world.workspace, "db/a")];
  const passed = ["fine/new", "loop/a", "src/a/b"];
  for (const root of [world.workspace, alias]) {
    expect([...stopped, ...passed].filter((path) => policy.judge([write(path)], root).effect === "deny")).toEqual(
      stopped,
    );
  }
  expect(policy.judge([write("src/a"), { scope: "commands", subject: "ls > a", cwd: "data" }], alias).reason).toBe(
    'Writing `db/a` is denied by "db" (.pawl/policy.yaml:1).',
  );
  expect(["data/a", "db/a"].map((path) => policy.judgeName(write(path)).effect)).toEqual(["allow", "deny"]);
});

test("absolute patterns meet a checkout's files as the project's own, and hold through links", () => {
  const world = worldWith({});
  const [checkout, vault] = [join(world.home, "runs/a/author"), join(world.root, "vault")];
  for (const folder of [checkout, vault]) mkdirSync(folder, { recursive: true });
  symlinkSync(vault, join(world.root, "keys"));
  const deny = [world.home, join(world.workspace, "db"), join(world.root, "keys")];
  writeFiles(world.home, { "policy.yaml": JSON.stringify({ "filesystem.write": { deny } }) });
  const policy = load(world);
  const effects = ["src/a", "db/a", "../b", join(vault, "a")].map(
    (path) => policy.judge([write(path)], checkout).effect,
  );
  expect(effects).toEqual(["allow", "deny", "deny", "deny"]);
  expect(policy.judgeName(write("db/a")).effect).toBe("deny");
});

test("hidden paths are the denied places outside the project that exist", () => {
  const world = worldWith({ "a.pem": "" });
  writeFiles(world.root, { "vault/a": "", "certs/x/b.pem": "", "certs/x/b.txt": "", "asked/a": "" });
  const at = (...names) => names.map((name) => join(world.root, name));
  const rules = { deny: ["**/*.pem", ...at("{vault,absent}/**", "certs/**/*.pem", "cart/a.pem")], ask: at("asked") };
  expect(load(world).restricts("filesystem.read")).toBe(false);
  world.write({ ".pawl/policy.yaml": JSON.stringify({ "filesystem.read": rules }) });
  const policy = load(world);
  expect(policy.hiddenPaths()).toEqual(at("vault", "certs/x/b.pem"));
  expect([policy.restricts("filesystem.read"), policy.restricts("commands")]).toEqual([true, false]);
});

test("no policy file vanishes for how it was saved", () => {
  const world = worldWith({ ".pawl/Policy.yml": "\uFEFF# ours\r\nfilesystem.write: { deny: [db] }" });
  expect(load(world).judgeName(write("db")).reason).toContain("(.pawl/Policy.yml:2)");
  writeFiles(world.root, { dotfile: "filesystem.write: { deny: [src] }" });
  mkdirSync(world.home);
  symlinkSync(join(world.root, "dotfile"), join(world.home, "policy.yml"));
  expect(load(world).judgeName(write("src")).effect).toBe("deny");
  writeFiles(world.root, { dotfile: Buffer.from("\uFEFFmcp: {}", "utf16le") });
  expect(load(world).broken.message).toContain("is not UTF-8 text");
  rmSync(join(world.root, "dotfile"));
  expect([load(world).broken.code, load(world).judge([], world.workspace).effect]).toEqual(["bad-policy", "deny"]);
  world.write({ ".pawl/policy.yaml": "" });
  expect(() => load(world)).toThrow("holds both Policy.yml and policy.yaml");
});

test("pawl policy shows the rules, explains a verdict and names a broken line", async () => {
  const world = worldWith({ ".pawl/policy.yaml": "commands:\n  ask: [terraform apply]\nnetwork: { allow: [] }" });
  writeFiles(world.home, { "policy.yaml": "disable: [sudo]" });
  const [shown, listed, words, others] = await Promise.all([
    world.pawl("policy"),
    world.json("policy"),
    world.pawl("policy", "explain", "--", "sudo", "terraform", "apply", "-auto-approve"),
    world.json("policy", "explain", "--read", "a", "--host", "example.com", "--write", "~/.pawl/policy.yaml"),
  ]);
  expect(shown.out).toMatch(/ask +terraform apply +\.pawl\/policy\.yaml:2\n/);
  expect(listed.disabled).toEqual([{ name: "sudo", origin: `${world.home}/policy.yaml:1` }]);
  expect(listed.rules.filter(({ name }) => name === "sudo")).toEqual([]);
  expect(words.out).toMatch(/^ask: Running `terraform apply -auto-approve` needs .*\(\.pawl\/policy\.yaml:2\)/);
  expect([others.code, others.effect, others.steps.map(({ effect }) => effect)]).toEqual([
    0,
    "deny",
    ["allow", "deny", "deny"],
  ]);

  world.write({ ".pawl/policy.yaml": "commands:\n  denny: [ls]" });
  const { code, error } = await world.json("policy", "explain", "ls");
  expect([code, error.message]).toEqual([2, '.pawl/policy.yaml:2: commands has no key "denny". Did you mean "deny"?']);
});
