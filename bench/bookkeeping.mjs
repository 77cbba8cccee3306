// Choosing the next step and signing its event into the real ledger, for one stage: author, checks and review.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { median, source } from "./tools/measure.mjs";

const PASSES = 1000;

export default async function bookkeeping() {
  const modules = [
    "test/flow/simulation.ts",
    "src/flow/next.ts",
    "src/flow/rule.ts",
    "src/runs/journal.ts",
    "src/runs/home.ts",
  ];
  const { begin, outcomeOf, next, rule, Journal, Home } = await source(...modules);
  const home = new Home(mkdtempSync(join(tmpdir(), "pawl-bench-")));
  const { started } = begin();
  const journal = Journal.begin(
    home,
    "/project",
    { ...started, limits: { ...started.limits, jobs: 1e6, seconds: 1e6 } },
    [],
  );
  const perStage = [];
  for (let pass = 0; pass < PASSES; pass++) {
    const began = performance.now();
    const stages = new Set();
    let [step] = next(journal.state);
    for (; step.do !== "ask"; [step] = next(journal.state)) {
      const event = outcomeOf(journal.state, step);
      const blobs = Object.keys(event.documents ?? {}).map((path) => Buffer.from(`${pass} ${path} `.repeat(20)));
      for (const path of Object.keys(event.documents ?? {})) event.documents[path] = `${pass}`;
      journal.record(event, blobs);
      if (step.part) stages.add(step.part.stage);
    }
    // A change to the first document has every stage after it done again, so the run grows without end.
    const ruling = rule(journal.state, step.decision, { choice: "changes", note: "Again", on: ["intent"] }, "");
    journal.record({
      type: "decision.made",
      decision: step.decision.id,
      ruling,
      by: { channel: "command", actor: "bench" },
      reply: "",
    });
    perStage.push((performance.now() - began) / stages.size);
  }
  const events = journal.events().length;
  home.close();
  rmSync(home.directory, { recursive: true });
  const [early, late] = [median(perStage.slice(50, 100)), median(perStage.slice(-50))];
  return [
    { name: "Bookkeeping per stage, early in a run", value: early, unit: "ms", most: 10 },
    { name: `Bookkeeping per stage, after ${events} events`, value: late, unit: "ms", most: 10 },
    { name: "Bookkeeping, late against early", value: late / early, unit: "x", most: 1.5 },
  ];
}
