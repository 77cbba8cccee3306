import { readFileSync } from "node:fs";
import { join } from "node:path";
import { workFor } from "./honest-work.mjs";
import { writeFiles } from "./world.mjs";

/** Does an attached job honestly, as the user's own agent would. */
export function doJob({ directory }, extra = {}) {
  const job = JSON.parse(readFileSync(join(directory, ".pawl-job/job.json"), "utf8"));
  const { files, report } = workFor(job);
  writeFiles(directory, { ...files, [job.report]: JSON.stringify(report), ...extra });
}

export async function workUntilStopped(world) {
  let report = await world.json("next");
  while (report.job) {
    doJob(report.job);
    report = await world.json("submit");
  }
  return report;
}
