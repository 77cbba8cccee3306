import { PAWL, World } from "../test/support/world.mjs";
import { timesBareNode } from "./tools/measure.mjs";

export default async function status() {
  const world = new World();
  await world.json("run", "Fix the total", "--approve", "plan", ...world.agent());
  const place = { cwd: world.workspace, home: world.env.HOME };
  const figures = ["status", "list", "decisions", "log"].map((command) => ({
    name: `pawl ${command}, against node -e 0`,
    value: timesBareNode([PAWL, command], place),
    unit: "x",
    most: command === "status" ? 3 : undefined,
  }));
  world.remove();
  return figures;
}
