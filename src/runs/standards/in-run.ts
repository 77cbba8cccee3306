import { join } from "node:path";
import type { CheckResult } from "../../checks/result.ts";
import type { Rig } from "../rig.ts";
import { commandsIn, textsFrom } from "./access.ts";
import { standardsIn } from "./stored.ts";

const SEAT = "standards";

/** Judges what the run has made of its source by the standards that it started with. Throws once the run is stopped. */
export async function checkStandards(rig: Rig, tree: string): Promise<CheckResult> {
  const { state, home, id } = rig.journal;
  const [store, start] = [await rig.store(), state.started.source];
  const rules = await standardsIn(store, start, await store.files(start));
  if (!rules) return { status: "not_applicable", findings: [] };
  const [{ judgeRules, overall }, files, changes] = await Promise.all([
    import("../../checks/standards/judge.ts"),
    store.files(tree),
    store.changes(start, tree),
  ]);
  const run = commandsIn(async () => {
    const [checkout, sandbox, prover] = await Promise.all([rig.checkout(SEAT), rig.sandbox(), rig.prover()]);
    await checkout.reset(tree);
    // A command that needs dependencies which could not be installed says so itself.
    await prover.provide({ directory: checkout.directory, files }, rig.signal);
    const redact = (text: string): string => rig.redactor.redact(text);
    return { root: checkout.directory, sandbox, redact, scratchDir: join(home.runDir(id), "proof") };
  }, rig.signal);
  const texts = textsFrom((paths) => store.read(tree, paths));
  const subject = { files, changed: changes.map(({ path }) => path), texts, run };
  const heeded = rules.filter(({ level }) => level !== "observe");
  return overall(await rig.inTurn(SEAT, () => judgeRules(heeded, subject)));
}
