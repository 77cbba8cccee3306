import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { newWorld, TASK } from "../support/worlds.ts";

test("setup writes a private request that runs from anywhere, and never overwrites one", async () => {
  const world = newWorld();
  const file = join(world.root, "request.json");
  const words = ["setup", TASK, "--output", file, "--max-turns", "2", "--set", "sensors=off", ...world.agent()];
  expect(await world.json(...words, "--dry-run")).toMatchObject({ code: 0, file: null });
  expect(await world.json(...words)).toMatchObject({ code: 0, ok: true });
  expect([statSync(file).mode & 0o777, (await world.json(...words)).error.code]).toEqual([0o600, "request-exists"]);
  writeFileSync(file, `\uFEFF${readFileSync(file, "utf8").replaceAll("\n", "\r\n")}`);
  const { out } = await world.start(["run", "--request", file, "--max-turns", "3", "--json"], { cwd: world.env.HOME })
    .done;
  expect(JSON.parse(out)).toMatchObject({
    task: TASK,
    workspace: world.workspace,
    jobs: 3,
    status: "budget_exhausted",
  });
});

test.each([
  [{ "max-turns": "many" }, /"max-turns": Give a whole number/],
  [{ colour: "red" }, /"colour" is no option/],
  [{ isolation: "trusted-host", "allow-host-execution": true }, /only on the command line/],
])("the request %j is refused with its cause", async (fields, message) => {
  const world = newWorld({
    files: { "request.json": JSON.stringify({ "pawl-request": 1, prompt: TASK, ...fields }) },
    git: false,
  });
  expect((await world.json("run", "--request", "request.json")).error.message).toMatch(message);
});

test("a key given in place of a reference is neither stored nor repeated", async () => {
  const world = newWorld();
  const key = `sk-${"Ab1".repeat(12)}`;
  const { code, out, err } = await world.pawl("setup", TASK, "--auth", "broker", "--key", key, ...world.agent());
  expect([code, (out + err).includes(key), world.git("status", "--porcelain")]).toEqual([2, false, ""]);
});

test("doctor passes a sound set-up, and gives a cure for each fault of an unsound one", async () => {
  const world = newWorld();
  const sound = await world.json("doctor", ...world.agent());
  expect([sound.code, sound.checks.filter(({ status }) => status !== "pass").map(({ name }) => name)]).toEqual([
    0,
    ["engine command, provider"],
  ]);
  world.write({ ".pawl/policy.yaml": "commands: [" });
  const unsound = await world.json(
    "doctor",
    "--isolation",
    "trusted-host",
    "--allow-host-execution",
    "--auth",
    "broker",
    "--key",
    "env:NOT_SET",
    ...world.agent(),
  );
  const failed = unsound.checks.filter(({ status }) => status === "fail");
  expect([unsound.code, failed.every(({ cure }) => cure)]).toEqual([1, true]);
  expect(failed.map(({ name }) => name)).toEqual(
    expect.arrayContaining(["policy", "fence: signing key", "provider key"]),
  );
});
