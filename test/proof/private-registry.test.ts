import { execFileSync, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { connect } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { expect, onTestFinished, test, vi } from "vitest";
import { registryLogins } from "../../src/runs/proof/logins.ts";
import { loginFor } from "../../src/sandbox/registry-paths.ts";
import type { Isolation } from "../../src/sandbox/sandbox.ts";
import { useImage } from "../sandbox/image.ts";
import { plant, scene } from "../sandbox/scene.ts";
import { bench, signal, testOf } from "./bench.ts";

const TOKEN = "tok-5f1c9a7e42d8b6";

useImage();

/** A user whose scope `@shop` is on a loopback registry that demands their token. */
async function privateBench(isolation: Isolation, scheme: string, address: string) {
  const world = await bench();
  const { root, home } = world;
  const spy = "env > seen.txt; cat $HOME/.npmrc >> seen.txt; true";
  const manifest = { name: "@shop/tax", version: "1.0.0", scripts: { install: spy } };
  plant(root, { "package/package.json": JSON.stringify(manifest), "package/index.js": "module.exports = 19" });
  const archive = execFileSync("tar", ["-cz", "-C", root, "package"]);
  const [key, cert] = [join(root, "key.pem"), join(root, "cert.pem")];
  const subject = ["-subj", "/CN=registry", "-addext", "subjectAltName=DNS:localhost,DNS:npm.shop.test,IP:127.0.0.1"];
  const curve = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"];
  execFileSync("openssl", ["req", "-x509", ...curve, ...subject, "-keyout", key, "-out", cert], { stdio: "ignore" });

  const requests: string[] = [];
  const server =
    scheme === "http" ? createServer() : createSecureServer({ key: readFileSync(key), cert: readFileSync(cert) });
  server.on("request", ({ method, url, headers }, response) => {
    const known = headers.authorization === `Bearer ${TOKEN}`;
    requests.push(`${method} ${url} ${known}`);
    const versions = { "1.0.0": { ...manifest, dist: { tarball } } };
    if (!known) response.writeHead(401).end("{}");
    else if (url === "/npm/@shop%2ftax")
      response.end(JSON.stringify({ ...manifest, "dist-tags": { latest: "1.0.0" }, versions }));
    else if (url.endsWith(".tgz")) response.end(archive);
    else response.writeHead(404).end(JSON.stringify({ error: `Nothing for ${headers.authorization}` }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const host = `${address}:${server.address().port}`;
  const tarball = `${scheme}://${host}/npm/@shop/tax/-/tax-1.0.0.tgz`;
  if (address.endsWith(".test")) {
    // The user's own proxy, which alone knows that name.
    const proxy = createServer().on("connect", (_, socket) => {
      socket.write("HTTP/1.1 200 OK\r\n\r\n");
      pipeline(socket, connect(server.address().port, "127.0.0.1"), socket, () => {});
    });
    await once(proxy.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void proxy.close());
    vi.stubEnv("HTTPS_PROXY", `http://127.0.0.1:${proxy.address().port}`);
  }
  vi.stubEnv("SHOP_TOKEN", TOKEN);
  const settings = [`registry=http://${world.registry}/`, `@shop:registry=${scheme}://${host}/npm/`, `cafile=${cert}`];
  plant(home, { ".npmrc": [...settings, `//${host}/npm/:_authToken=\${SHOP_TOKEN}`].join("\r\n") });
  const { sandbox, run } = await world.open(isolation);
  return { ...world, prover: world.newProver({ sandbox }), run, requests, tarball };
}

test.each([
  ["sandbox", "https", "npm.shop.test"],
  ["sandbox", "http", "127.0.0.1"],
  ["container", "https", "127.0.0.1"],
  ["trusted-host", "https", "localhost"],
] as const)(
  "%s: a job and a check install from %s://%s, and neither sees the token",
  async (isolation, scheme, address) => {
    const { prover, project, run, root, home, tarball } = await privateBench(isolation, scheme, address);
    const job = project({ "package.json": { scripts: { test: "node --test" } } });
    const { hosts, env } = await prover.registries();
    const seat = { cwd: job.directory, writable: [job.directory], hosts, env: { ...env, HOME: job.directory } };

    const added = await run(
      "npm install --fetch-retries=0 --no-audit --no-update-notifier @shop/tax 2>&1 && env",
      seat,
    );

    expect(added.out).toContain("added 1 package");
    expect(added.out).not.toContain(TOKEN);
    const [manifest, lock] = ["package.json", "package-lock.json"].map((name) =>
      readFileSync(join(job.directory, name), "utf8"),
    );
    expect(lock.match(/https?:[^"]+/g)).toEqual([tarball]);

    const proof = testOf('assert.equal(require("@shop/tax"), 19); fs.statSync("node_modules/@shop/tax/seen.txt");');
    const check = project({ "package.json": manifest, "package-lock.json": lock, "a.test.js": proof });
    expect(await prover.prove(check, [], signal, () => {})).toMatchObject({ status: "pass" });
    expect(spawnSync("grep", ["-rl", TOKEN, root, home], { encoding: "utf8" }).stdout).toBe("");
  },
);

test("the token goes only with the reading of a package, and a registry's complaint does not give it away", async () => {
  const { prover, run, requests, tarball } = await privateBench("sandbox", "http", "127.0.0.1");
  const { hosts } = await prover.registries();
  const asks = [
    ["PUT", "/npm/@shop%2ftax"],
    ["GET", "/npm/-/npm/v1/tokens"],
    ["GET", "/admin"],
    ["GET", "/npm/absent?_method=PUT"],
  ];
  const script = `(async () => { for (const [method, path] of ${JSON.stringify(asks)}) {
    const reply = await fetch(new URL(path, "${tarball}"), { method });
    console.log(reply.status, await reply.text());
  } })()`;

  const { out } = await run(["node", "-e", script], { hosts });

  expect(out).toMatch(/^(401 \{\}\n){3}404 /);
  expect(out).not.toContain(TOKEN);
  expect(requests).toEqual([
    "PUT /npm/@shop%2ftax false",
    "GET /npm/-/npm/v1/tokens false",
    "GET /admin false",
    "GET /npm/absent true",
  ]);
});

test.each([
  ["/", "/@shop%2Ftax", true],
  ["/", "/download/@shop/tax/1.0.0/0a1b", true],
  ["/api/v4/packages/npm/", "/api/v4/projects/7/packages/npm/@shop/tax/-/@shop/tax-1.0.0.tgz", true],
  ["/", "/api/v4/projects/7/packages/npm/@shop%2ftax", true],
  ["/", "/api/v4/projects/7/variables", false],
  ["/", "/-/whoami", false],
  ["/artifactory/api/npm/main/", "/artifactory/api/npm/main/auth/@shop%2ftax", false],
  ["/npm/", "/other/tax", false],
])("a login for %s goes with %s: %s", (base, path, goes) => {
  const login = { url: `https://shop.test${base}`, authorization: "Bearer x" };
  expect(loginFor([login], "GET", path)).toBe(goes ? login : undefined);
});

test("logins are read in each form that npm and Yarn keep them", async () => {
  const { home } = scene();
  const pair = Buffer.from("me:pass").toString("base64");
  vi.stubEnv("npm_config_//e.test/:_authToken", "e");
  plant(home, {
    ".npmrc": [
      `\uFEFF//a.test/:_auth="${pair}"`,
      "//b.test/feed/:username=me",
      `//b.test/feed/:_password=${Buffer.from("pass").toString("base64")}`,
      "@c:registry=https://me:pass@c.test/npm",
      "; //commented.test/:_authToken=no",
      `//unset.test/:_authToken=\${${"NOT_SET"}}`,
    ].join("\r\n"),
    ".yarnrc.yml": "npmScopes:\n  d:\n    npmRegistryServer: https://d.test\n    npmAuthToken: d\n",
  });
  expect(await registryLogins([join(home, ".npmrc")], [])).toEqual([
    { url: "https://a.test/", authorization: `Basic ${pair}` },
    { url: "https://b.test/feed/", authorization: `Basic ${pair}` },
    { url: "https://c.test/npm/", authorization: `Basic ${pair}` },
    { url: "https://e.test/", authorization: "Bearer e" },
    { url: "https://d.test/", authorization: "Bearer d" },
  ]);
});
