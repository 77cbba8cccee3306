// All that a run costs with an agent that takes no time: the command from start to exit, divided by its jobs.
// That takes in Node's start, the snapshot, the checkouts, the sandbox, the engine's start, the checks, `npm test` and the branch.
import { createHash } from "node:crypto";
import { join } from "node:path";
import { CART, World } from "../test/support/world.mjs";
import { median } from "./tools/measure.mjs";

const PEAK_MEMORY = ["--import", join(import.meta.dirname, "tools/peak-memory.mjs")];

/** Files of 4 KB, a hundred to a folder, each unlike the others. */
function project(count) {
  const file = (index) => {
    const line = (number) =>
      `export const v${number} = "${createHash("md5")
        .update(`${index}.${number >> 2}`)
        .digest("hex")}";\n`;
    return [
      `lib/p${Math.floor(index / 100)}/m${index}.js`,
      Array.from({ length: 76 }, (_, number) => line(number)).join(""),
    ];
  };
  return { ...CART, ...Object.fromEntries(Array.from({ length: count }, (_, index) => file(index))) };
}

async function oneRun(world) {
  const words = ["run", "Add up a cart", "--profile", "poc", "--approve", "all", "--json", ...world.agent()];
  const began = performance.now();
  const { out, err } = await world.start(words, { node: PEAK_MEMORY }).done;
  const ms = performance.now() - began;
  const { status, jobs } = JSON.parse(out);
  if (status !== "completed") throw new Error(out);
  return { perJob: ms / jobs, megabytes: Number(/peak-kb (\d+)/.exec(err)[1]) / 1024 };
}

async function measure(label, files, most) {
  const world = new World({ files: project(files) });
  const first = await oneRun(world);
  const later = [await oneRun(world), await oneRun(world), await oneRun(world)];
  world.remove();
  return [
    { name: `Overhead per job, ${label}, a project's first run`, value: first.perJob, unit: "ms", most },
    {
      name: `Overhead per job, ${label}, later runs`,
      value: median(later.map(({ perJob }) => perJob)),
      unit: "ms",
      most,
    },
    {
      name: `Driver's peak memory, ${label}`,
      value: Math.max(...[first, ...later].map(({ megabytes }) => megabytes)),
      unit: "MB",
      most: most && 120,
    },
  ];
}

export default async function jobs() {
  const huge = process.env.PAWL_BENCH_HUGE ? await measure("200,000 files", 200_000) : [];
  return [...(await measure("100 files", 100, 150)), ...(await measure("20,000 files", 20_000, 400)), ...huge];
}
