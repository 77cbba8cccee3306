import { statSync } from "node:fs";
import { dirname } from "node:path";
import { badInput, EXIT, type ExitCode } from "../../base/pawl-error.ts";
import { counted } from "../../base/text.ts";
import { accountOf } from "../../interop/account.ts";
import { descriptionOf } from "../../interop/description.ts";
import { evidenceOf } from "../../interop/evidence.ts";
import { writeWhole } from "../../ledger/write-whole.ts";
import type { Journal } from "../../runs/journal.ts";
import { type CommonOptions, placeOf, runNamed, spellerFor } from "../context.ts";
import { quoted, safe, show } from "../output.ts";
import { usageText } from "../render/figures.ts";

type ExportOptions = CommonOptions & { evidence?: string; publicKey?: boolean };

export async function exportRun(name: string | undefined, options: ExportOptions): Promise<ExitCode> {
  if (options.publicKey) {
    const { publicKey, fingerprint: key } = placeOf(options).home.existingLedger().signer;
    show(options, { key, publicKey }, () => [publicKey.trimEnd()]);
    return EXIT.done;
  }
  const journal = runNamed(options, name, "completed");
  if (options.evidence !== undefined) return writeEvidence(journal, options.evidence, options);
  const account = await accountOf(journal);
  const description = descriptionOf(safe(account), usageText(account.usage));
  show(options, { ...account, description }, () => [description]);
  return EXIT.done;
}

async function writeEvidence(journal: Journal, file: string, options: CommonOptions): Promise<ExitCode> {
  const at = (path: string): ReturnType<typeof statSync> => statSync(path, { throwIfNoEntry: false });
  if (!file || !at(dirname(file))?.isDirectory() || at(file)?.isFile() === false)
    throw badInput("bad-file", `A file cannot be written at "${file}".`, "Name one in a folder that exists.");
  const { envelope, files } = await evidenceOf(journal);
  writeWhole(file, envelope);
  const report = { run: journal.id, file, files, key: journal.home.ledger.signer.fingerprint };
  show(options, report, (shown) => [
    `Wrote ${shown.file}: ${counted(files, "file")} of ${shown.run}, signed by the key ${shown.key}.`,
    `\`${spellerFor(options, journal).command("export --public-key")}\` prints that key.`,
    `With it, anyone can run \`pawl verify ${quoted(shown.file)} --key KEY_FILE\` in a folder that holds the result.`,
  ]);
  return EXIT.done;
}
