import { relative } from "node:path";
import { EXIT, type ExitCode } from "../../base/pawl-error.ts";
import { blocks } from "../../checks/result.ts";
import { checkDirectory } from "../../runs/folder-check/report.ts";
import { type CommonOptions, placeOf } from "../context.ts";
import { show } from "../output.ts";
import { renderCheck } from "../render/check.ts";
import { sarifOf } from "../render/sarif.ts";

type Options = CommonOptions & { format?: string; since?: string };

export async function check(named: string | undefined, options: Options): Promise<ExitCode> {
  const { format = options.json ? "json" : "text", since } = options;
  const directory = named ?? options.workspace ?? ".";
  const report = await checkDirectory(directory, { home: placeOf(options).home, since });
  const from = relative(".", directory);
  if (format === "sarif") show({ json: true }, sarifOf(report, from.startsWith("..") ? "" : from), () => []);
  else show({ json: format === "json" }, report, (data) => renderCheck(data, directory));
  return report.checks.some(blocks) ? EXIT.failed : EXIT.done;
}
