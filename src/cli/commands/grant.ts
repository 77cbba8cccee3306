import { badInput, EXIT, type ExitCode } from "../../base/pawl-error.ts";
import { someOf } from "../../base/text.ts";
import { describeGrants, readGrants } from "../../runs/grants/grants.ts";
import { type GrantRequest, grantsIn } from "../../runs/grants/request.ts";
import { changeGrants, reportOnGrants } from "../../runs/grants/service.ts";
import { workspaceAt } from "../../runs/home.ts";
import { type CommonOptions, placeOf } from "../context.ts";
import { show } from "../output.ts";

export async function grant(options: CommonOptions & GrantRequest & { revoke?: boolean }): Promise<ExitCode> {
  const { home } = placeOf(options);
  const workspace = workspaceAt(options.workspace);
  home.requireApartFrom(workspace);
  const named = grantsIn(workspace, options);
  if (describeGrants(named).length > 0) await changeGrants(home, workspace, named, options.revoke);
  else if (options.revoke) {
    throw badInput("bad-usage", "--revoke was not told what to take back.", "Add --env, --file, --port or --host.");
  }
  show(options, await reportOnGrants(workspace, readGrants(home, workspace)), (report) => {
    const { openFiles, secretFiles, lacking } = report;
    const lines = describeGrants(report);
    return [
      lines.length > 0 ? lines : "This project has no grants. Give one with --env, --file, --port or --host.",
      secretFiles.length > 0 && `Only tests get: ${someOf(secretFiles)}`,
      openFiles.length > 0 && `Jobs, and so the model, can read: ${someOf(openFiles)}`,
      lacking.length > 0 && `Nothing to give now (not set, absent, or source already): ${someOf(lacking)}`,
    ];
  });
  return EXIT.done;
}
