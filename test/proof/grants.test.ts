import { existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { NO_GRANTS } from "../../src/runs/grants/grants.ts";
import { Transcript } from "../../src/runs/proof/transcript.ts";
import { plant, serve } from "../sandbox/scene.ts";
import { bench, signal, testOf } from "./bench.ts";

const manifest = { scripts: { test: "node --test" } };
const [KEY, PASSWORD] = ["key-7c1e90b3a5", "pw-44d0e6f2a8b1"];

async function grantBench() {
  const world = await bench();
  vi.stubEnv("SHOP_KEY", KEY);
  plant(world.workspace, {
    ".gitignore": "generated/\n",
    ".env": `\uFEFFDB_PASSWORD="${PASSWORD}"\r\n`,
    "generated/client.js": "module.exports = 'client'",
    "generated/.env.local": "A=b",
    "generated/settings.json": '{ "password": "open-sesame" }',
    "generated/config.js": `exports.apiKey = "${KEY}"`,
  });
  const prove = (grants, tree, options = {}) => {
    const checkout = world.project({ "package.json": manifest, ...tree });
    const prover = world.newProver({ grants: { ...NO_GRANTS, ...grants }, ...options });
    return prover.prove(checkout, [], signal, () => {}).then((result) => ({ ...result, checkout }));
  };
  return { ...world, prove };
}

test("tests get the granted variable, files and port, install scripts get no secret, and output shows none", async () => {
  const { prove } = await grantBench();
  const database = await serve((_, response) => response.end("rows"));
  const grants = { env: ["SHOP_KEY"], files: [".env", "generated"], ports: [Number(database.split(":")[1])] };

  const { status, commands, checkout } = await prove(grants, {
    "package.json": { scripts: { ...manifest.scripts, prepare: "(env; cat .env generated/client.js) > seen; true" } },
    "a.test.js": testOf(`assert.equal(await (await fetch("http://${database}")).text(), "rows");
      assert.equal(process.env.HTTP_PROXY, undefined);
      console.log(require("./generated/client.js"), process.env.SHOP_KEY, fs.readFileSync(".env", "utf8").split('"')[1]);`),
  });

  expect([status, commands[0].output]).toEqual(["pass", expect.stringContaining("client [redacted] [redacted]")]);
  const seen = readFileSync(join(checkout.directory, "seen"), "utf8");
  expect([seen.includes("'client'"), seen.includes(KEY), seen.includes(PASSWORD)]).toEqual([true, false, false]);
  expect(existsSync(join(checkout.directory, ".env"))).toBe(false);
});

test("a job gets generated code, but no secret, no source and nothing behind a link, and gives it back", async () => {
  const { newProver, project, workspace, home } = await grantBench();
  plant(home, { "private.js": "private" });
  plant(workspace, { "lib/deleted-by-the-run.js": "", "generated/own.js": "the user's", "generated/keys/a.txt": "" });
  symlinkSync(join(home, "private.js"), join(workspace, "generated/outside.js"));
  symlinkSync("../.env", join(workspace, "generated/harmless.js"));
  const prover = newProver({ grants: { ...NO_GRANTS, files: [".env", "generated", "lib"] } });
  const job = project({ "generated/own.js": "the run's" });
  const files = () => readdirSync(job.directory, { recursive: true }).sort();

  expect(await prover.provide(job, signal)).toBeNull();
  expect(files()).toEqual(["generated", "generated/client.js", "generated/own.js"]);
  await prover.withdraw(job);

  expect(files()).toEqual(["generated", "generated/own.js"]);
  expect(readFileSync(join(job.directory, "generated/own.js"), "utf8")).toBe("the run's");
});

test("a link in the run's source leads no granted file out of the checkout", async () => {
  const { newProver, project, home } = await grantBench();
  const job = project({});
  symlinkSync(home, join(job.directory, "generated"));
  const prover = newProver({ grants: { ...NO_GRANTS, files: ["generated"] } });
  expect(await prover.provide(job, signal)).toContain("generated is a link");
  expect(existsSync(join(home, "client.js"))).toBe(false);
});

test("failed tests name each grant that might mend them", async () => {
  const { prove } = await grantBench();
  const [database, api, banned] = await Promise.all(
    ["127.0.0.1", "127.0.0.2", "127.0.0.2"].map((address) => serve((_, response) => response.end(), address)),
  );
  const proxied = `for (const host of ["${api}", "${banned}"]) await new Promise((done) => {
    const { hostname, port } = new URL(process.env.HTTP_PROXY);
    require("http").get({ hostname, port, path: "http://" + host, agent: false }, (reply) => done(reply.resume()));
  });`;
  const tree = {
    "a.test.js": testOf(
      `${proxied} await require("events").once(require("http").get("http://${database}"), "response");`,
    ),
    "b.test.js": testOf('assert.ok(process.env.SHOP_KEY, "SHOP_KEY is not set");'),
    "c.test.js": testOf('require("./generated/client");'),
  };

  const { findings } = await prove({ hosts: [banned] }, tree, { forbids: (host) => host === banned });

  expect(findings.slice(1).map(({ fix }) => /`(.*)`/.exec(fix)[1])).toEqual([
    `pawl grant --host ${api}`,
    "pawl policy",
    `pawl grant --port ${database.split(":")[1]}`,
    "pawl grant --file .env",
    "pawl grant --file generated/client.js",
    "pawl grant --env SHOP_KEY",
  ]);
});

test("no cut through long output leaves a part of a secret", () => {
  const transcript = new Transcript((text) => text.replaceAll(KEY, "[hidden]"));
  for (let piece = 0; piece < 60; piece++) transcript.add(KEY.repeat(5000));
  expect(transcript.redacted()).toContain("\n…\n");
  expect(transcript.redacted().replace(/[[\]hiden\n…]/g, "")).toBe("");
});
