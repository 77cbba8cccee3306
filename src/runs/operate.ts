import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { digestOf } from "../base/digest.ts";
import { badInput, messageOf, PawlError } from "../base/pawl-error.ts";
import { oneLine, someOf } from "../base/text.ts";
import { finalSource } from "../flow/digests.ts";
import type { Problem } from "../flow/events.ts";
import type { OperationCommand, Part } from "../flow/plan.ts";
import { openSandbox } from "../sandbox/open.ts";
import type { Confinement, Sandbox } from "../sandbox/sandbox.ts";
import { stillDue } from "./jobs/start.ts";
import { readDocument } from "./plain-files.ts";
import type { Rig } from "./rig.ts";

const KEPT_CHARACTERS = 256 * 1024;
const DRAIN_MS = 1000;

export const OUTCOME_UNKNOWN: Problem = {
  code: "operation-unknown",
  message:
    "Pawl was stopped while the command ran. It may have done all, some or none of its work, so look before you run it again.",
};

/** Runs an approved operation once, on a clean copy of exactly the approved source. */
export async function operate(rig: Rig, part: Part, attempt: number): Promise<void> {
  const { journal } = rig;
  if (!part.operation) return;
  const { confined, outputs } = part.operation;
  const confinement = await prepare(rig, part.operation);
  const sandbox = confined ? await rig.sandbox() : await openSandbox({ isolation: "trusted-host", hidden: [] });
  const started = { type: "operation.started", part: part.id, attempt } as const;
  // On disk before the command starts: no crash can then make it look as if it had not.
  if (
    !journal.home.ledger.durably(() =>
      journal.recordIf((state) => (!rig.signal.aborted && stillDue(state, "operate", part) ? started : undefined)),
    )
  )
    return;
  const { exitCode, log, cut } = await run(rig, sandbox, part.operation, confinement);
  if (!confined) await sandbox.close();
  const files = outputs.flatMap((path) => receiptFile(rig, confinement.cwd, path));
  const missing = outputs.filter((path) => !files.some((file) => file.path === path));
  const fault =
    cut ??
    (exitCode !== 0 ? `The command ended with ${exitCode ?? "a signal"}: ${oneLine(log.slice(-300))}` : undefined);
  const problem = fault
    ? { code: "operation-failed", message: fault }
    : missing.length > 0
      ? {
          code: "operation-not-verified",
          message: `The command ended with 0, but left no readable ${someOf(missing)}.`,
        }
      : undefined;
  const receipt = {
    exitCode,
    log: digestOf(log),
    outputs: Object.fromEntries(files.map(({ path, content }) => [path, digestOf(content)])),
  };
  const blobs = [Buffer.from(log), ...files.map(({ content }) => content)];
  journal.home.ledger.durably(() =>
    journal.recordIf(() => ({ ...started, type: "operation.finished", receipt, problem }), blobs),
  );
}

/** Whatever can be refused is refused here, before the attempt counts. */
async function prepare(rig: Rig, { confined, env, hosts, outputs }: OperationCommand): Promise<Confinement> {
  const { journal, confines } = rig;
  confines.require({ scope: "capabilities", subject: "operations" });
  if (!confined) confines.require({ scope: "isolation", subject: "trusted-host" });
  if (!confined && !rig.setup.hostExecution) {
    throw badInput(
      "unconfirmed-host-execution",
      "This operation is set to run with no sandbox.",
      "If you mean it, `pawl resume --allow-host-execution`.",
    );
  }
  const unset = env.filter((name) => process.env[name] === undefined);
  if (unset.length > 0)
    throw badInput(
      "variable-unset",
      `The operation needs ${someOf(unset)}.`,
      "Set it, then `pawl resume`. Nothing has run.",
    );
  const variables = Object.fromEntries(env.map((name) => [name, process.env[name] ?? ""]));
  for (const value of Object.values(variables)) rig.redactor.add(value);

  const source = finalSource(journal.state);
  const checkout = await rig.checkout("operation");
  await checkout.reset(source);
  const trouble = await (await rig.prover()).provide(await rig.project(checkout, source), rig.signal);
  if (trouble) throw new PawlError("operation-not-ready", trouble, "Mend that, then `pawl resume`. Nothing has run.");
  // A file that came with the source would prove nothing about this attempt.
  for (const path of outputs) if (readDocument(checkout.directory, path)) rmSync(join(checkout.directory, path));
  const scratch = join(journal.home.runDir(journal.id), "proof");
  mkdirSync(scratch, { recursive: true });
  const HOME = confined ? mkdtempSync(join(scratch, "home-")) : homedir();
  return {
    cwd: checkout.directory,
    writable: [checkout.directory, HOME],
    readable: checkout.readable,
    hosts,
    forbids: confines.forbids,
    env: { ...variables, HOME },
  };
}

async function run(
  rig: Rig,
  sandbox: Sandbox,
  { command, seconds }: OperationCommand,
  confinement: Confinement,
): Promise<{ exitCode: number | null; log: string; cut?: string }> {
  const child = await sandbox.spawn(command, confinement).catch((error: unknown) => messageOf(error));
  if (typeof child === "string") return { exitCode: null, log: "", cut: `The command could not start: ${child}` };
  let [log, cut]: [string, string?] = [""];
  const keep = (text: string): void => {
    log = (log + text).slice(-KEPT_CHARACTERS);
  };
  const drained = [child.stdout, child.stderr].map(async (stream) => {
    const redacting = rig.redactor.stream();
    for await (const chunk of stream.setEncoding("utf8")) keep(redacting.push(chunk));
    keep(redacting.end());
  });
  const end = (why: string) => (): Promise<void> => {
    cut = `${why} It may have done part of its work.`;
    return child.kill();
  };
  const [timer, onAbort] = [
    setTimeout(end(`The command was ended after ${seconds} s.`), seconds * 1000),
    end("The command was stopped."),
  ];
  rig.signal.addEventListener("abort", onAbort);
  if (rig.signal.aborted) void onAbort();
  child.stdin.end();
  const { code } = await child.exited;
  clearTimeout(timer);
  rig.signal.removeEventListener("abort", onAbort);
  await Promise.race([Promise.allSettled(drained), new Promise((resolve) => setTimeout(resolve, DRAIN_MS).unref())]);
  return { exitCode: code, log, cut };
}

function receiptFile({ redactor }: Rig, checkout: string, path: string): { path: string; content: Buffer }[] {
  try {
    const content = readDocument(checkout, path);
    return content ? [{ path, content: Buffer.from(redactor.redact(content.toString())) }] : [];
  } catch (error) {
    if (error instanceof PawlError) return [];
    throw error;
  }
}
