import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { cpus } from "node:os";

async function report(area) {
  for (const { name, value, unit, most, least } of await (await import(`./${area}.mjs`)).default()) {
    const met = value <= (most ?? value) && value >= (least ?? value);
    const target = most !== undefined ? `at most ${most}` : least !== undefined ? `at least ${least}` : "";
    const figure = `${Number(value.toPrecision(3))} ${unit}`;
    console.log(`${name.padEnd(76)}${figure.padStart(12)}  ${target.padEnd(14)}${met ? "" : "MISSED"}`.trimEnd());
    if (!met) process.exitCode = 1;
  }
}

/** Each area has a process of its own: starting a child takes longer the more memory an earlier one has left behind. */
function reportEach(asked) {
  const areas = readdirSync(import.meta.dirname).flatMap((file) => /^(?!run\.)(.*)\.mjs$/.exec(file)?.[1] ?? []);
  const unknown = asked.filter((area) => !areas.includes(area));
  if (unknown.length > 0) throw new Error(`There is no benchmark called ${unknown}. There are: ${areas.join(", ")}.`);
  console.log(`Node ${process.version} on ${process.platform}, ${cpus().length} x ${cpus()[0].model}\n`);
  for (const area of asked.length > 0 ? asked : areas) {
    const { status } = spawnSync(process.execPath, [import.meta.filename, "--alone", area], { stdio: "inherit" });
    if (status !== 0) process.exitCode = 1;
  }
}

const words = process.argv.slice(2);
if (words[0] === "--alone") await report(words[1]);
else reportEach(words);
