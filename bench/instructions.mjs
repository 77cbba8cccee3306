// The size of what Pawl itself tells agents: every brief of a run as it is really sent, less the task.
import { World } from "../test/support/world.mjs";

const TASK = "Add up the prices in a cart";

async function briefsOf(profile) {
  const world = new World();
  const agent = world.agent(
    ({ prompt, report }) => {
      report.summary = String(Buffer.byteLength(prompt));
    },
    ["cart"],
  );
  const { status } = await world.json("run", TASK, "--profile", profile, "--approve", "all", ...agent);
  const delivered = (await world.events()).filter(({ type }) => type.endsWith(".delivered"));
  world.remove();
  if (status !== "completed") throw new Error(`The ${profile} run is ${status}.`);
  return delivered.map(({ summary }) => (Number(summary) - TASK.length) / 1000);
}

export default async function instructions() {
  const [poc, feature] = [await briefsOf("poc"), await briefsOf("feature")];
  const total = (sizes) => sizes.reduce((a, b) => a + b);
  return [
    { name: "Instruction text, largest job", value: Math.max(...poc, ...feature), unit: "KB", most: 6 },
    { name: `Instruction text, poc on existing code (${poc.length} jobs)`, value: total(poc), unit: "KB", most: 30 },
    {
      name: `Instruction text, feature with one unit (${feature.length} jobs)`,
      value: total(feature),
      unit: "KB",
      most: 250,
    },
  ];
}
