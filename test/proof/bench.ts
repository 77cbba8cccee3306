import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { vi } from "vitest";
import { type Project, Prover, type ProverOptions } from "../../src/runs/proof/prover.ts";
import { plant, scene, serve } from "../sandbox/scene.ts";

export const signal = new AbortController().signal;

export function testOf(body: string): string {
  return `const fs = require("fs"), assert = require("assert"); require("node:test")("it works", async () => { ${body} });`;
}

/** A prover in the real sandbox, for a user whose registry is a scripted one that offers `adder`. */
export async function bench(timeLimitMs?: number) {
  const { root, home, pawl, workspace, open } = scene();
  const adder = { name: "adder", version: "1.0.0", scripts: { install: "echo built > native.txt" } };
  plant(root, {
    "package/package.json": JSON.stringify(adder),
    "package/index.js": "module.exports = (a, b) => a + b",
  });
  const tarball = join(root, "adder.tgz");
  execFileSync("tar", ["-czf", tarball, "-C", root, "package"]);
  const downloads: string[] = [];
  const registry: string = await serve((request, response) => {
    if (request.url === "/adder") {
      const versions = { "1.0.0": { ...adder, dist: { tarball: `http://${registry}/adder.tgz` } } };
      response.end(JSON.stringify({ name: "adder", "dist-tags": { latest: "1.0.0" }, versions }));
    } else if (request.url === "/adder.tgz") {
      downloads.push(request.url);
      response.end(readFileSync(tarball));
    } else response.writeHead(404).end("{}");
  });
  for (const name of Object.keys(process.env)) if (/^(npm_|https?_proxy$)/i.test(name)) vi.stubEnv(name, undefined);
  plant(home, { ".npmrc": `registry=http://${registry}/\n//${registry}/:_authToken=secret\n` });

  const { sandbox } = await open();
  const cacheDir = join(pawl, "cache");
  const newProver = (options: Partial<ProverOptions> = {}) =>
    new Prover({ sandbox, cacheDir, scratchDir: join(pawl, "scratch"), workspace, timeLimitMs, ...options });
  const prover = newProver();
  function project(tree: Record<string, string | object>): Project {
    const directory = mkdtempSync(join(pawl, "check out-"));
    const texts = Object.entries(tree).map(([path, value]) => [
      path,
      typeof value === "string" ? value : JSON.stringify(value),
    ]);
    plant(directory, Object.fromEntries(texts));
    return { directory, files: Object.keys(tree) };
  }
  const prove = (tree: Record<string, string | object>, declared: string[] = []) =>
    prover.prove(project(tree), declared, signal, () => {});
  return { root, home, workspace, open, cacheDir, registry, tarball, downloads, prover, newProver, project, prove };
}
