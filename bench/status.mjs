import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { PAWL, World } from "../test/support/world.mjs";
import { source, timesBareNode } from "./tools/measure.mjs";

const MODULES = ["test/flow/simulation.ts", "src/flow/next.ts", "src/runs/journal.ts", "src/runs/home.ts"];

/** Real events, signed into the real ledger, with the agents and the person played by the flow's simulation. */
async function crowd(world) {
  const { begin, outcomeOf, next, Journal, Home, UNITS } = await source(...MODULES);
  const home = new Home(world.home);
  let events = 0;
  const play = (run, workspace, settings, until) => {
    const { started } = begin({ ...settings, run });
    const journal = Journal.begin(
      home,
      workspace,
      { ...started, run, limits: { ...started.limits, jobs: 1e4, seconds: 1e6 } },
      [],
    );
    for (let [step] = next(journal.state); step && !until(step); [step] = next(journal.state), events++) {
      journal.record(outcomeOf(journal.state, step));
      journal.keepState();
    }
  };
  mkdirSync(join(world.root, "large"));
  UNITS.count = 1;
  for (let index = 1; index < 1000; index++)
    play(`run-${index}`, join(world.root, "large"), { profile: "classic" }, () => false);
  UNITS.count = 128;
  play("large", join(world.root, "large"), { profile: "feature" }, (step) => step.decision?.kind === "result");
  home.close();
  return events;
}

export default async function status() {
  const world = new World();
  await world.json("run", "Fix the total", "--approve", "plan", ...world.agent());
  const ratio = (command, cwd) => timesBareNode([PAWL, command], { cwd, home: world.env.HOME });
  const figures = ["status", "list", "decisions", "log"].map((command) => ({
    name: `pawl ${command}, against node -e 0`,
    value: ratio(command, world.workspace),
    unit: "x",
    most: command === "status" ? 3 : undefined,
  }));
  const events = await crowd(world);
  const large = join(world.root, "large");
  figures.push(
    {
      name: `pawl status, 128 units, among 1,000 runs and ${events} events`,
      value: ratio("status", large),
      unit: "x",
      most: 5,
    },
    { name: "pawl list, 1,000 runs", value: ratio("list", large), unit: "x" },
  );
  world.remove();
  return figures;
}
