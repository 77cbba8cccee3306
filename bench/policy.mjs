import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { median, source } from "./tools/measure.mjs";

const many = (count, make) => Array.from({ length: count }, (_, at) => make(at));

function milliseconds(times, work) {
  return median(
    many(times, () => {
      const began = performance.now();
      work();
      return performance.now() - began;
    }),
  );
}

export default async function policy() {
  const { loadPolicy } = await source("src/runs/policy/load.ts");
  const root = mkdtempSync(join(tmpdir(), "pawl-bench-"));
  const load = (rules) =>
    loadPolicy({ home: join(root, "home"), workspace: root, projectText: JSON.stringify(rules), surface: "run" });
  const commandRule = (at) =>
    [`git task${at} --force*`, `tool${at} deploy`, `npm run job${at}:*`, `* --flag${at}`][at % 4];
  const pathRule = (at) => [`**/*.ext${at}`, `area${at}/**`, `src/**/secret${at}`, `~/place${at}`][at % 4];
  const commands = load({ commands: { deny: many(500, commandRule) } });
  const paths = (count) => load({ "filesystem.write": { deny: many(count, pathRule) } });
  const [fewPaths, manyPaths] = [paths(20), paths(500)];
  const write = (at) => ({ scope: "filesystem.write", subject: `src/module${at % 300}/parts/file${at}.ts` });
  const line = { scope: "commands", subject: "cd web && npm run build 2>&1 | tail -20 && git commit -am 'Build it'" };
  // An allowed action is the slowest, since it meets every rule.
  const verdict = (judged, action) =>
    milliseconds(1001, () => {
      if (judged.judge([action], root).effect !== "allow") throw new Error("The benchmark's action was not allowed.");
    });
  const tree = (judged) => milliseconds(1, () => many(200_000, (at) => judged.judgeName(write(at))));
  const figures = [
    { name: "verdict on a line of four commands, 500 command rules", value: verdict(commands, line), most: 1 },
    { name: "verdict on a write, 500 path rules", value: verdict(manyPaths, write(1)), most: 1 },
    { name: "200,000 paths by name, 20 path rules", value: tree(fewPaths) },
    { name: "200,000 paths by name, 500 path rules", value: tree(manyPaths) },
    { name: "loading with no policy files", value: milliseconds(101, () => load(undefined)) },
  ];
  rmSync(root, { recursive: true });
  return figures.map((figure) => ({ ...figure, unit: "ms" }));
}
