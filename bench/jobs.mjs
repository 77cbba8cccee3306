// What a run costs with an agent that takes no time, divided by its jobs. Only the project's own tests are taken off.
// "Per job" runs from the run's first event to its last job's end: checkouts, sandbox, the engine's start and checks.
// "Whole command" adds what happens once, however many jobs there are: Node's start, the snapshot and the branch.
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
  const events = await world.events(run);
  // Each trial is one run of the project's tests: on the new source, or on the old with the new tests.
  const suites = events.flatMap(({ results = [] }) => results.flatMap(({ trials = {} }) => Object.keys(trials))).length;
  const jobsMs = Date.parse(events.findLast(({ type }) => type.endsWith(".delivered")).at) - Date.parse(events[0].at);
  return {
    perJob: (jobsMs - suites * testMs) / jobs,
    whole: (ms - suites * testMs) / jobs,
    megabytes: Number(/peak-kb (\d+)/.exec(err)[1]) / 1024,
  };
}

async function measure(label, files, most) {
  const world = new World({ files: project(files) });
  const testMs = bareTestMs();
  const first = await oneRun(world, testMs);
  const later = [await oneRun(world, testMs), await oneRun(world, testMs), await oneRun(world, testMs)];
  world.remove();
  const usual = (figure) => median(later.map((run) => run[figure]));
  const peak = Math.max(...[first, ...later].map(({ megabytes }) => megabytes));
  return [
    { name: `Overhead per job, ${label}`, value: usual("perJob"), unit: "ms", most },
    { name: "  in a project's first run", value: first.perJob, unit: "ms" },
    { name: "  the whole command, by its jobs", value: usual("whole"), unit: "ms" },
    { name: "  the whole command, in a project's first run", value: first.whole, unit: "ms" },
    { name: `Driver's peak memory, ${label}`, value: peak, unit: "MB", most: most && 120 },
  ];
}

export default async function jobs() {
  const huge = process.env.PAWL_BENCH_HUGE ? await measure("200,000 files", 200_000) : [];
  return [...(await measure("100 files", 100, 150)), ...(await measure("20,000 files", 20_000, 400)), ...huge];
}
