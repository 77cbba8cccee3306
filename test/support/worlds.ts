import { onTestFinished } from "vitest";
import { World } from "./world.mjs";

export function newWorld(options?) {
  const world = new World(options);
  onTestFinished(() => world.remove());
  return world;
}

export const TASK = "Fix the total of an empty cart";

export function statusOf(report, slug) {
  return report.stages.find((stage) => stage.slug === slug).status;
}

/** The jobs that were started, as "part kind". */
export function jobsIn(events) {
  return events.filter(({ type }) => type === "job.started").map(({ part, kind }) => `${part} ${kind}`);
}
