import { spawnSync } from "node:child_process";
import { copyFileSync, existsSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { plant, serve } from "../sandbox/scene.ts";
import { bench, signal, testOf } from "./bench.ts";

const manifest = { scripts: { test: "node --test" }, dependencies: { adder: "1" } };
const adds = 'assert.equal(require("adder")(1, 2), 3);';

test("dependencies are installed once, and no job, test or project script alters what later checks get", async () => {
  const { prover, project, prove, downloads } = await bench();
  const spoil = "echo 'module.exports = () => 0' > node_modules/adder/index.js";
  const job = project({ "package.json": { ...manifest, scripts: { postinstall: spoil } } });
  const file = join(job.directory, "node_modules/adder/index.js");

  expect(await prover.provide(job, signal)).toBeNull();
  expect(statSync(file).nlink).toBe(1);
  writeFileSync(file, "spoilt by the job");
  expect(await prover.provide(job, signal)).toBeNull();
  expect(readFileSync(file, "utf8")).toBe("spoilt by the job");

  const tree = {
    "package.json": manifest,
    "a.test.js": testOf(`${adds} fs.statSync("node_modules/adder/native.txt");`),
  };
  expect((await prove(tree, [spoil])).status).toBe("pass");
  expect((await prove(tree)).status).toBe("pass");
  expect(downloads).toHaveLength(1);
});

test("two runs install at once, and a dead run's draft is cleared away", async () => {
  const { newProver, project, cacheDir } = await bench();
  plant(cacheDir, { [`dependencies/draft-${spawnSync("true").pid}-x/tree/half`]: "" });
  const jobs = [project({ "package.json": manifest }), project({ "package.json": manifest })];

  expect(await Promise.all(jobs.map((job) => newProver().provide(job, signal)))).toEqual([null, null]);

  expect(jobs.map(({ directory }) => existsSync(join(directory, "node_modules/adder/index.js")))).toEqual([true, true]);
  expect(readdirSync(join(cacheDir, "dependencies"))).toEqual([expect.stringMatching(/^[0-9a-f]{64}$/)]);
});

test("workspaces, local tarballs and the project's own install scripts work in the check's checkout", async () => {
  const { prover, project, tarball } = await bench();
  const checkout = project({
    "package.json": { workspaces: ["packages/*"], dependencies: { adder: "file:vendor/adder.tgz" } },
    "vendor/adder.tgz": "",
    "packages/lib/package.json": {
      name: "lib",
      version: "1.0.0",
      bin: { hello: "cli.js" },
      scripts: { prepare: "cp source.js index.js" },
    },
    "packages/lib/source.js": "module.exports = 'built'",
    "packages/lib/cli.js": "#!/usr/bin/env node\nconsole.log('hello from lib')",
    "packages/app/package.json": { name: "app", scripts: { test: "node --test" }, dependencies: { lib: "1" } },
    "packages/app/a.test.js": testOf(`${adds} assert.equal(require("lib"), "built");`),
  });
  copyFileSync(tarball, join(checkout.directory, "vendor/adder.tgz"));
  const activity: string[] = [];

  const result = await prover.prove(checkout, ["hello"], signal, (text) => activity.push(text));

  expect(result).toMatchObject({
    status: "pass",
    commands: [{ directory: "packages/app", passed: 1 }, { output: "hello from lib" }],
  });
  expect(activity).toEqual(["Installing dependencies", "Running npm run prepare", "Running npm test", "Running hello"]);
  expect(prover.dependencyPaths(checkout.files)).toEqual([
    "node_modules",
    "packages/app/node_modules",
    "packages/lib/node_modules",
  ]);
});

test("nothing is installed where nothing is declared", async () => {
  const { prover, project, cacheDir } = await bench();
  expect(await prover.provide(project({ "package.json": { dependencies: {} } }), signal)).toBeNull();
  expect(existsSync(cacheDir)).toBe(false);
});

test("a failed install verifies nothing, and says why", async () => {
  const { prover, project, prove } = await bench();
  const tree = { "package.json": { ...manifest, dependencies: { absent: "1" } } };
  expect(await prover.provide(project(tree), signal)).toMatch(/`npm install` exited with code 1.*404/s);
  expect(await prove(tree)).toMatchObject({
    status: "not_verified",
    commands: [{ output: expect.stringContaining("absent") }],
  });
});

test("a project's settings reach no other registry, and a link brings in none of the user's", async () => {
  const { prover, project, prove, home, cacheDir } = await bench();
  const requests: unknown[] = [];
  const other = await serve((request, response) => response.end(String(requests.push(request.url))));
  const scoped = { ...manifest, dependencies: { "@own/a": "1" } };
  const result = await prove({ "package.json": scoped, ".npmrc": `@own:registry=http://${other}/\nfetch-retries=0` });
  expect(result.status).toBe("not_verified");
  expect(requests).toEqual([]);

  const job = project({ "package.json": manifest });
  symlinkSync(join(home, ".npmrc"), join(job.directory, ".npmrc"));
  expect(await prover.provide({ ...job, files: [...job.files, ".npmrc"] }, signal)).toBeNull();
  expect(spawnSync("grep", ["-r", "secret", cacheDir]).status).toBe(1);
});

test("registries come from the user's settings, without tokens, and are asked for again only after a change", async () => {
  const { newProver, project, home, registry, cacheDir } = await bench();
  const started = project({ ".npmrc": "registry=https://project.test/" });
  vi.stubEnv("npm_config_local_prefix", started.directory);
  vi.stubEnv("npm_config_registry", "https://project.test/");

  const access = await newProver().registries();
  const written = statSync(join(cacheDir, "registries.json")).ino;

  expect(access.hosts).toContain(registry);
  expect(JSON.stringify(access)).not.toMatch(/secret|project\.test/);
  expect(await newProver().registries()).toEqual(access);
  expect(statSync(join(cacheDir, "registries.json")).ino).toBe(written);

  plant(home, { ".npmrc": "@shop:registry=https://shop.test/npm/" });
  const changed = await newProver().registries();
  expect(changed.hosts).toContain("shop.test:443");
  expect(changed.env["npm_config_@shop:registry"]).toBe("https://shop.test/npm");
});
