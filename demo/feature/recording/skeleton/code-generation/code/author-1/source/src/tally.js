import { readdirSync, readFileSync } from "node:fs";
import { readLog } from "./log.js";

const REPORTS = readdirSync(new URL("reports", import.meta.url))
  .filter((file) => file.endsWith(".js"))
  .map((file) => file.slice(0, -".js".length));

async function main(args) {
  const [report, path] = args;
  if (args.length !== 2 || !REPORTS.includes(report)) return fail(2, `Usage: tally ${REPORTS.join("|")} LOG`);
  let text;
  try {
    text = readFileSync(path, "utf8");
  } catch (error) {
    return fail(2, `Cannot read ${path}: ${error.message}`);
  }
  const { entries, mistakes } = readLog(text);
  if (mistakes.length > 0) return fail(1, mistakes.map(({ line, why }) => `${path}:${line}: ${why}`).join("\n"));
  const { rows } = await import(`./reports/${report}.js`);
  const total = entries.reduce((sum, { minutes }) => sum + minutes, 0);
  console.log(table([...rows(entries), ["total", total]], clock(total).length));
}

function table(rows, timeWidth) {
  const labelWidth = rows.reduce((widest, [label]) => Math.max(widest, label.length), 0);
  return rows
    .map(([label, minutes]) => `${label.padEnd(labelWidth)}  ${clock(minutes).padStart(timeWidth)}`)
    .join("\n");
}

function clock(minutes) {
  return `${Math.floor(minutes / 60)}:${String(minutes % 60).padStart(2, "0")}`;
}

function fail(code, message) {
  console.error(message);
  process.exitCode = code;
}

await main(process.argv.slice(2));
