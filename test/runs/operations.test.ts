import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { TOTAL } from "../support/honest-work.mjs";
import { CART } from "../support/world.mjs";
import { newWorld, statusOf, TASK } from "../support/worlds.ts";

const DIE_AFTER_EVENT = ["--import", join(import.meta.dirname, "../support/die-after-event.mjs")];
const SHIP = `import { readFileSync, writeFileSync } from "node:fs";
const reply = await fetch("http://127.0.0.1:" + process.argv[2], { method: "POST", body: readFileSync("src/total.js") });
console.log("token", process.env.SHIP_TOKEN, process.argv[3]);
if (reply.ok) writeFileSync("receipt.txt", await reply.text());
`;

/** A project whose deployment posts its source to a server of the test's own. */
async function deployable(answer = (response) => response.end("release 1")) {
  const shipped = [];
  const server = createServer(async (request, response) => {
    shipped.push(await text(request));
    answer(response);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  const { port } = server.address();
  const operation = {
    command: ["node", "ship.mjs", `${port}`, "$(id); *"],
    outputs: ["receipt.txt"],
    env: ["SHIP_TOKEN"],
    hosts: [`127.0.0.1:${port}`],
  };
  const config = JSON.stringify({ operations: { "deployment-execution": operation } });
  const world = newWorld({
    files: { ...CART, "ship.mjs": SHIP, "receipt.txt": "an old one", ".pawl/config.yaml": config },
  });
  world.env.SHIP_TOKEN = "s3cr3t-t0ken-4-shipping";
  return {
    world,
    shipped,
    config,
    start: ["run", TASK, "--skip", "deployment-pipeline", "--approve", "all", ...world.agent()],
  };
}

test("a deployment has a decision of its own, ships the approved source, and leaves a verified receipt", async () => {
  const { world, shipped, start } = await deployable();
  const { decision } = await world.json(...start);
  expect([decision.kind, decision.operation.command.command[1], shipped]).toEqual(["operation", "ship.mjs", []]);
  world.write({ "src/total.js": "not what was approved", "ship.mjs": "process.exit(9)" });
  const done = await world.json("decide", "approve", "--resume");
  expect([done.status, done.deployed, shipped]).toEqual(["completed", true, [TOTAL]]);
  const receipt = world.git(
    "show",
    `${done.branch.name}:aidlc/spaces/default/intents/${done.run}/operation/deployment-execution/receipt.md`,
  );
  expect([receipt.includes("token [redacted] $(id); *"), receipt.includes(decision.operation.source)]).toEqual([
    true,
    true,
  ]);
});

test("exit 0 with no receipt is a failure, and neither resume nor a policy runs it again", async () => {
  const { world, shipped, start } = await deployable((response) => response.writeHead(500).end());
  const failed = await world.json(...start, "--approve", "operation");
  expect(failed).toMatchObject({
    code: 1,
    status: "failed",
    decision: { problem: { code: "operation-not-verified" }, operation: { attempt: 2 } },
  });
  await world.json("resume", "--approve", "operation");
  expect(await world.json("decide", "skip", "--resume")).toMatchObject({ status: "completed", deployed: false });
  expect(shipped).toHaveLength(1);
});

test("killed while it runs, or after any event, a deployment is never repeated without a new decision", async () => {
  let driver = null;
  const { world, shipped, start } = await deployable((response) =>
    shipped.length === 1 ? driver.child.kill("SIGKILL") : response.end("release"),
  );
  await world.json(...start);
  await world.json("decide", "approve");
  driver = world.start(["resume"]);
  await driver.done;
  const dieUntilStopped = async () => {
    while (
      (await world.start(["resume", "--approve", "operation"], { node: DIE_AFTER_EVENT }).done).code === "SIGKILL"
    );
    return world.json("status");
  };
  expect([(await dieUntilStopped()).decision.problem.code, shipped.length]).toEqual(["operation-unknown", 1]);
  await world.json("decide", "approve");
  // This time Pawl dies between recording the start and starting the command.
  expect([(await dieUntilStopped()).decision.operation.attempt, shipped.length]).toEqual([3, 1]);
  expect([(await world.json("decide", "approve", "--resume")).deployed, shipped.length]).toEqual([true, 2]);
});

test("leave to deploy does not survive a change to the source", async () => {
  const { world, shipped, start } = await deployable();
  await world.json(
    ...start.slice(0, -2),
    ...world.agent(({ job, files }) => {
      if (job.writesSource) files["src/total.js"] += `// ${job.version}\n`;
    }),
  );
  await world.json("decide", "approve");
  await world.json("revise-input", "code", "--note", "One more thing");
  expect([(await world.json("decide", "apply", "--resume")).decision.kind, shipped]).toEqual(["operation", []]);
});

test("asked for by name with no command, a deployment waits for one and never passes", async () => {
  const { world, shipped, config, start } = await deployable();
  world.write({ ".pawl/config.yaml": "" });
  const waiting = await world.json(...start, "--add", "deployment-execution", "--approve", "operation");
  expect([waiting.decision.choices, statusOf(waiting, "deployment-execution")]).toEqual([
    ["changes", "skip", "decline"],
    "pending",
  ]);
  world.write({ ".pawl/config.yaml": config });
  await world.json("recompose");
  expect([(await world.json("decide", "apply", "--resume")).deployed, shipped]).toEqual([true, [TOTAL]]);
});

test("a project's file cannot take its operation out of the sandbox", async () => {
  const { world, shipped, config, start } = await deployable();
  world.write({
    ".pawl/config.yaml": config
      .replace('"outputs"', '"isolation":"trusted-host","outputs"')
      .replace(/,"hosts":\[.*?\]/, ""),
  });
  expect([(await world.json(...start, "--approve", "operation")).error.code, shipped]).toEqual([
    "unconfirmed-host-execution",
    [],
  ]);
  expect((await world.json("resume", "--allow-host-execution")).deployed).toBe(true);
});
