import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { vi } from "vitest";
import type { CheckResult } from "../../src/checks/result.ts";
import { plant, serve } from "../sandbox/scene.ts";
import { bench } from "./bench.ts";

const RUSTUP_HOME = process.env.RUSTUP_HOME ?? join(homedir(), ".rustup");

export function statuses({ commands = [] }: CheckResult): Record<string, string> {
  return Object.fromEntries(commands.flatMap(({ tests = [] }) => tests.map(({ id, status }) => [id, status])));
}

/** A bench whose user has one loopback registry for pip, Go and Cargo, which offers `adder` to each. */
export async function polyglot() {
  // Debian's Python comes first, since that is the one with pytest.
  const places = { PATH: `/usr/bin:${process.env.PATH}`, RUSTUP_HOME, CARGO_HOME: undefined };
  for (const [name, value] of Object.entries(places)) vi.stubEnv(name, value);
  const world = await bench();
  const site = join(world.root, "site");
  const downloads: string[] = [];
  const registry = await serve((request, response) => {
    const path = join(site, request.url?.replace(/\/$/, "/index.html") ?? "");
    if (/\.(whl|zip)$|download$/.test(path)) downloads.push(request.url ?? "");
    if (existsSync(path)) response.setHeader("content-type", "text/html").end(readFileSync(path));
    else response.writeHead(404).end();
  });
  plant(site, {
    "wheel/adder.py": "def add(a, b): return a + b\n",
    "wheel/adder-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: adder\nVersion: 1.0\n",
    "wheel/adder-1.0.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    "wheel/adder-1.0.dist-info/RECORD": "",
    "simple/adder/index.html": '<!DOCTYPE html><a href="/adder-1.0-py3-none-any.whl">adder-1.0-py3-none-any.whl</a>',
    "adder.test/adder@v1.0.0/go.mod": "module adder.test/adder\n",
    "adder.test/adder@v1.0.0/add.go": "package adder\nfunc Add(a, b int) int { return a + b }\n",
    "adder.test/adder/@v/v1.0.0.mod": "module adder.test/adder\n",
    "adder.test/adder/@v/v1.0.0.info": '{"Version":"v1.0.0"}',
    "adder-1.0.0/Cargo.toml": '[package]\nname = "adder"\nversion = "1.0.0"\n',
    "adder-1.0.0/src/lib.rs": "pub fn add(a: u8, b: u8) -> u8 { a + b }",
    "config.json": JSON.stringify({ dl: `http://${registry}/crates` }),
    "crates/adder/1.0.0/download": "",
  });
  const zip = "import sys, zipfile\nwith zipfile.ZipFile(sys.argv[1], 'w') as z: [z.write(f) for f in sys.argv[2:]]";
  const module = ["add.go", "go.mod"].map((name) => `adder.test/adder@v1.0.0/${name}`);
  const pack = `/usr/bin/python3 -c "$0" adder.test/adder/@v/v1.0.0.zip ${module.join(" ")}
    tar -czf crates/adder/1.0.0/download adder-1.0.0
    cd wheel && /usr/bin/python3 -c "$0" ../adder-1.0-py3-none-any.whl adder.py */*`;
  execFileSync("sh", ["-ec", pack, zip], { cwd: site });
  const sha = (bytes: Buffer | string) => createHash("sha256").update(bytes);
  const sumOf = (path: string): string => sha(readFileSync(join(site, path))).digest("hex");
  const h1 = (lines: string[]): string => `h1:${sha(lines.join("")).digest("base64")}`;
  const goSum = `adder.test/adder v1.0.0 ${h1(module.map((path) => `${sumOf(path)}  ${path}\n`))}
adder.test/adder v1.0.0/go.mod ${h1([`${sumOf("adder.test/adder/@v/v1.0.0.mod")}  go.mod\n`])}\n`;
  const crate = { name: "adder", vers: "1.0.0", deps: [], features: {}, cksum: sumOf("crates/adder/1.0.0/download") };
  plant(site, { "ad/de/adder": JSON.stringify(crate) });
  plant(world.home, {
    ".cargo/config.toml": `[source.crates-io]\nreplace-with = "own"\n[source.own]\nregistry = "sparse+http://${registry}/"\n`,
  });
  const env = { PIP_INDEX_URL: `http://${registry}/simple`, GOPROXY: `http://${registry}`, GOSUMDB: "off" };
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  return { ...world, downloads, goSum };
}
