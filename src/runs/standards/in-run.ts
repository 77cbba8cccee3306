import { join } from "node:path";
import { textOf } from "../../base/text.ts";
import type { CheckResult } from "../../checks/result.ts";
import type { Rig } from "../rig.ts";
import { commandsIn, standardsFileIn, textsFrom } from "./access.ts";

const SEAT = "standards";

/** Judges what the run has made of its source by the standards that it started with. Throws once the run is stopped. */
export async function checkStandards(rig: Rig, tree: string): Promise<CheckResult> {
  const { state, home, id } = rig.journal;
  const [store, start] = [await rig.store(), state.started.source];
  const file = standardsFileIn(await store.files(start));
  const bytes = file && (await store.read(start, [file])).get(file);
  if (!file || !bytes) return { status: "not_applicable", findings: [] };
  const [{ parseStandards }, { judgeRules, overall }, files, changes] = await Promise.all([
    import("../../checks/standards/parse.ts"),
    import("../../checks/standards/judge.ts"),
    store.files(tree),
    store.changes(start, tree),
  ]);
  const { rules, faults } = parseStandards({ file, text: textOf(bytes) });
  const again = "A run keeps the standards that it started with, so mend the file and start a new one.";
  if (faults.length > 0)
    return { status: "not_verified", findings: faults.map((fault) => ({ ...fault, fix: `${fault.fix} ${again}` })) };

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
