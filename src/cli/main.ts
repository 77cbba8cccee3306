#!/usr/bin/env node
import { CommanderError } from "commander";
import { badInput, EXIT, messageOf, PawlError } from "../base/pawl-error.ts";
import { paint, print, safe, show } from "./output.ts";
import { buildProgram } from "./program.ts";

const CURES: [RegExp, string, string][] = [
  [/ENOSPC|disk is full/, "disk-full", "Free some space (`pawl clean --all` may help), then `pawl resume`."],
  [
    /EACCES|EPERM|EROFS|readonly database|unable to open database/,
    "no-permission",
    "Mend the permissions there, or set PAWL_HOME to a folder of your own.",
  ],
  [
    /not a database|malformed/,
    "ledger-damaged",
    "Restore Pawl's home from a backup, or set PAWL_HOME to a new folder.",
  ],
];

function explained(error: unknown): PawlError {
  if (error instanceof PawlError) return error;
  if (error instanceof CommanderError) {
    const command =
      error.code === "commander.unknownCommand" || process.argv[2]?.startsWith("-") ? "" : ` ${process.argv[2]}`;
    return badInput("bad-usage", error.message.replace(/^error: /, ""), `See \`pawl${command} --help\`.`);
  }
  if (process.env.PAWL_DEBUG) console.error(error);
  const [, code, fix] = CURES.find(([symptom]) => symptom.test(messageOf(error))) ?? [];
  const fallback = "The run's record is intact, so `pawl resume` can go on. PAWL_DEBUG=1 shows where this came from.";
  return new PawlError(code ?? "unexpected", messageOf(error), fix ?? fallback);
}

function fail(thrown: unknown): void {
  if (thrown instanceof CommanderError && /^commander\.(?:help|version)/.test(thrown.code)) {
    process.exitCode = thrown.exitCode === 0 ? EXIT.done : EXIT.badInput;
    return;
  }
  const { code, message, fix, exitCode } = explained(thrown);
  if (process.argv.includes("--json")) show({ json: true }, { error: { code, message, fix } }, () => []);
  const shown = safe({ message, fix });
  print([`${paint("red", "pawl:")} ${shown.message} ${paint("dim", `[${code}]`)}`, shown.fix], process.stderr);
  process.exitCode = exitCode;
}

// A reader that has gone away, as with `| head`, is no reason to abandon a job.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => undefined);

await buildProgram((code) => {
  process.exitCode = code;
})
  .parseAsync()
  .catch(fail);
