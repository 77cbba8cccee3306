// The size of what Pawl itself tells agents: every brief of a run as it is really sent, less the task.
import { World } from "../test/support/world.mjs";

const TASK = "Add up the prices in a cart";

export default async function instructions() {
  const world = new World();
  const agent = world.agent(({ prompt, report }) => {
    report.summary = String(Buffer.byteLength(prompt));
  });
  await world.json("run", TASK, "--profile", "poc", "--approve", "all", ...agent);
  const delivered = (await world.events()).filter(({ type }) => type.endsWith(".delivered"));
  const sizes = delivered.map(({ summary }) => (Number(summary) - TASK.length) / 1000);
  world.remove();
  return [
    { name: "Instruction text, largest job", value: Math.max(...sizes), unit: "KB", most: 6 },
    {
      name: `Instruction text, poc on existing code (${sizes.length} jobs)`,
      value: sizes.reduce((a, b) => a + b),
      unit: "KB",
      most: 30,
    },
  ];
}
