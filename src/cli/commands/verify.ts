import { statSync } from "node:fs";
import { badInput, EXIT, type ExitCode } from "../../base/pawl-error.ts";
import { counted, oneLine, someOf } from "../../base/text.ts";
import type { EvidenceVerdict, Fault } from "../../interop/verify-evidence.ts";
import { verifyLedger } from "../../ledger/verify.ts";
import { runIdOf } from "../../runs/find.ts";
import { workspaceAt } from "../../runs/home.ts";
import { type CommonOptions, placeOf } from "../context.ts";
import { type Lines, paint, show } from "../output.ts";

interface VerifyOptions extends CommonOptions {
  key?: string;
  source?: string;
  policyApprovals: boolean;
  allowLineEndings?: boolean;
}

const MOST_LISTED = 50;

const FAULTS: Record<Fault["kind"], string> = {
  signature: "was altered, or signed by another key",
  "policy-approval": "was approved by a policy, not a person",
  missing: "is missing",
  changed: "has other content",
  "line-endings": "has other line endings (--allow-line-endings passes that)",
  mode: "is another kind of file, or its executable bit differs",
  added: "is no part of the result",
};

export async function verify(name: string | undefined, options: VerifyOptions): Promise<ExitCode> {
  const { key, source, policyApprovals, allowLineEndings = false } = options;
  const isFile = name && statSync(name, { throwIfNoEntry: false })?.isFile();
  if (key === undefined && source === undefined && policyApprovals && !allowLineEndings && !isFile)
    return verifyHome(name, options);
  if (!name || !key) {
    const fix = "Run `pawl verify FILE --key KEY_FILE`. `pawl export` writes both.";
    throw badInput("bad-usage", "Checking evidence takes its file and the signer's public key.", fix);
  }
  const { verifyEvidence } = await import("../../interop/verify-evidence.ts");
  const folder = workspaceAt(source ?? options.workspace);
  const verdict = await verifyEvidence({ file: name, key, source: folder, policyApprovals, allowLineEndings });
  show(options, verdict, renderEvidence);
  return verdict.verified ? EXIT.done : EXIT.failed;
}

function renderEvidence(verdict: EvidenceVerdict): Lines {
  const { verified, run, files, key, problems, notCompared, converted, policyApprovals, caveats } = verdict;
  if (verified) {
    return [
      `${paint("green", "Verified:")} ${counted(files, "file")} as in the result of ${run}, signed by the key ${key}.`,
      policyApprovals > 0 && `A policy, not a person, gave ${counted(policyApprovals, "approval")}.`,
      caveats.map((caveat) => oneLine(caveat)),
      converted.length > 0 && `With other line endings: ${oneLine(someOf(converted))}`,
      notCompared.length > 0 && `Secret or withheld, and not compared: ${oneLine(someOf(notCompared))}`,
    ];
  }
  return [
    paint("red", "Not verified."),
    problems.slice(0, MOST_LISTED).map(({ kind, where }) => `  ${oneLine(where)} ${FAULTS[kind]}`),
    problems.length > MOST_LISTED && `  and ${problems.length - MOST_LISTED} more, which --json lists`,
    problems.some(({ untouched, kind }) => untouched && kind !== "line-endings") &&
      "The result includes files that the run did not change, with any uncommitted work and submodules that it started from.",
  ];
}

function verifyHome(name: string | undefined, options: CommonOptions): ExitCode {
  const place = placeOf(options);
  const verdict = verifyLedger(place.home.existingLedger(), name && runIdOf(place, name));
  show(options, verdict, ({ intact, runs, events, key, problems }) =>
    intact
      ? [
          `${paint("green", "Intact:")} ${counted(events, "event")} of ${counted(runs, "run")}, signed by the key ${key}.`,
        ]
      : [paint("red", "The ledger was altered."), problems.map((problem) => `  ${oneLine(problem)}`)],
  );
  return verdict.intact ? EXIT.done : EXIT.failed;
}
