import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { describeGrants, jobAccess, readGrants } from "../../src/runs/grants/grants.ts";
import { grantsIn } from "../../src/runs/grants/request.ts";
import { Home } from "../../src/runs/home.ts";
import { newWorld } from "../support/worlds.ts";

test("grants are kept by name, for one project, outside it, until they are revoked", async () => {
  const world = newWorld();
  world.write({ ".gitignore": "gen/\n", ".env": "A=value-in-file\n", "gen/a, b.js": "" });
  world.env.SHOP_KEY = "value-in-variable";
  const before = world.fingerprint();
  expect((await world.pawl("grant")).out).toContain("no grants");
  expect(existsSync(world.home)).toBe(false);

  const words = "--env SHOP_KEY,UNSET --file .env --file ./gen/ --port 5432 --host API.Shop.test".split(" ");
  expect((await world.pawl("grant", ...words)).out).toMatch(
    /Only tests get: \.env\nJobs, and so the model, can read: gen\/a, b\.js\nNothing to give now .*: UNSET/,
  );

  const grants = readGrants(new Home(world.home), world.workspace);
  expect(describeGrants(grants)).toEqual([
    "Variables for tests: SHOP_KEY, UNSET",
    "Files for tests, and for jobs unless secret: .env, gen",
    "Local ports for tests and jobs: 5432",
    "Hosts for tests and jobs: api.shop.test",
  ]);
  expect(jobAccess(grants)).toEqual({ hosts: ["api.shop.test", "localhost:5432"] });
  expect(spawnSync("grep", ["-r", "value-in", world.home]).status).toBe(1);
  expect(world.fingerprint()).toEqual(before);
  expect(await world.json("grant", "--workspace", "src")).toMatchObject({ env: [], files: [] });
  expect(await world.json("grant", "--revoke", "--env", "UNSET", "--file", "gen")).toMatchObject({
    env: ["SHOP_KEY"],
    files: [".env"],
    ports: [5432],
  });
  expect(await world.pawl("grant", "--revoke", "--port", "5433")).toMatchObject({
    code: 2,
    err: expect.stringContaining("no grant for 5433"),
  });
  expect(readdirSync(world.workspace)).not.toContain(".pawl");
});

test("what cannot be granted is refused, and a value typed by mistake is not repeated", () => {
  const { workspace, root } = newWorld({ git: false });
  symlinkSync(root, join(workspace, "out"));
  const requests = {
    env: ["KEY=hunter2", "PATH", "https_proxy"],
    file: ["..", ".", "../other", "/etc", "out/user", ".git/config", ".pawl/open"],
    port: ["80", "3128", "65536", "5432x"],
    host: ["*", "*.com", "https://me:hunter2@shop.test/", "localhost:5432", "a b.test"],
  };
  for (const [kind, items] of Object.entries(requests)) {
    for (const item of items) {
      const refusal = expect.objectContaining({ code: "bad-grant", message: expect.not.stringContaining("hunter2") });
      expect(() => grantsIn(workspace, { [kind]: [item] }), item).toThrow(refusal);
    }
  }
});
