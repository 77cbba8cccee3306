// All that a run costs with an agent that takes no time: the command from start to exit, divided by its jobs.
// That takes in Node's start, the snapshot, the checkouts, the sandbox, the engine's start, the checks and the branch.
// Only the time of the project's own tests is taken off.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { join } from "node:path";
import { MANIFEST, TOTAL, TOTAL_TEST } from "../test/support/honest-work.mjs";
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

/** What the project's own tests take with no Pawl around them. */
function bareTestMs() {
  const world = new World({
    files: { "package.json": MANIFEST, "src/total.js": TOTAL, "test/total.test.js": TOTAL_TEST },
    git: false,
  });
  const times = Array.from({ length: 5 }, () => {
    const began = performance.now();
    execFileSync("npm", ["test"], { cwd: world.workspace, env: { ...world.env, npm_config_update_notifier: "false" } });
    return performance.now() - began;
  });
  world.remove();
  return Math.min(...times);
}

async function oneRun(world, testMs) {
  const words = ["run", "Add up a cart", "--profile", "poc", "--approve", "all", "--json", ...world.agent()];
  const began = performance.now();
  const { out, err } = await world.start(words, { node: PEAK_MEMORY }).done;
  const ms = performance.now() - began;
  const { run, status, jobs } = JSON.parse(out);
  if (status !== "completed") throw new Error(out);
  const suites = (await world.events(run)).flatMap(({ results = [] }) =>
    results.flatMap(({ commands = [] }) => commands),
  ).length;
  return { perJob: (ms - suites * testMs) / jobs, megabytes: Number(/peak-kb (\d+)/.exec(err)[1]) / 1024 };
}

async function measure(label, files, most) {
  const world = new World({ files: project(files) });
  const testMs = bareTestMs();
  const first = await oneRun(world, testMs);
  const later = [await oneRun(world, testMs), await oneRun(world, testMs), await oneRun(world, testMs)];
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
