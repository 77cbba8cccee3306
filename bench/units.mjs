// From the start of the first unit's first job until all eight are merged and the merge is tested.
import { World } from "../test/support/world.mjs";

const UNITS = ["cart", "a", "b", "c", "d", "e", "f", "g", "h"];
const SKIPPED =
  "practices-discovery,user-stories,refined-mockups,contract-design,delivery-planning,functional-design,nfr-requirements,nfr-design,infrastructure-design";

async function secondsWith(parallel) {
  const world = new World();
  // The skeleton comes first whatever the number of workers, so it is left out of the figure and takes no time.
  const agent = world.agent(
    ({ job }) => job.unit && job.unit !== "cart" && new Promise((resolve) => setTimeout(resolve, 3000)),
    UNITS,
  );
  const plan = ["--profile", "classic", "--set", "skeleton=on", "--project-type", "greenfield", "--skip", SKIPPED];
  await world.json("run", "Add up a cart", ...plan, "--parallel", parallel, "--approve", "all", ...agent);
  const events = await world.events();
  world.remove();
  const first = events.find(({ type, part }) => type === "job.started" && part.endsWith("@a"));
  const last = events.findLast(({ type, part }) => type === "checks.finished" && part === "build-and-test");
  return (Date.parse(last.at) - Date.parse(first.at)) / 1000;
}

export default async function units() {
  const [one, four] = [await secondsWith("1"), await secondsWith("4")];
  return [
    { name: "Eight units, three jobs of 3 s each, one worker", value: one, unit: "s" },
    { name: "Eight units, four workers against one", value: one / four, unit: "x", least: 3.2 },
  ];
}
