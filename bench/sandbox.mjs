// What the sandbox adds to starting a process and waiting for its end.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { median, source, timed } from "./tools/measure.mjs";

const ROUNDS = 31;

export default async function measure() {
  const { openSandbox } = await source("src/sandbox/open.ts");
  const folder = mkdtempSync(join(tmpdir(), "pawl-bench-"));
  const sandbox = await openSandbox({ isolation: "sandbox", hidden: [] });
  const confined = (hosts) => async () => {
    const confinement = { cwd: folder, writable: [folder], readable: [], hosts, env: { HOME: folder } };
    const { code } = await (await sandbox.spawn(["true"], confinement)).exited;
    if (code !== 0) throw new Error(`true ended with ${code} in the sandbox.`);
  };
  const added = async (work) => {
    const differences = [];
    for (let round = 0; round < ROUNDS; round++) {
      differences.push((await timed(work)) - (await timed(() => once(spawn("true"), "exit"))));
    }
    return median(differences);
  };
  try {
    return [
      { name: "sandbox: added to a spawn", value: await added(confined([])), unit: "ms", most: 50 },
      {
        name: "sandbox: added to a spawn with hosts",
        value: await added(confined(["models.test"])),
        unit: "ms",
        most: 50,
      },
    ];
  } finally {
    await sandbox.close();
    rmSync(folder, { recursive: true });
  }
}
