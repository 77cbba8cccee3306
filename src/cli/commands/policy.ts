import { join } from "node:path";
import { badInput, EXIT, type ExitCode } from "../../base/pawl-error.ts";
import type { Action } from "../../policy/action.ts";
import { tightest } from "../../policy/evaluator.ts";
import type { Scope, Surface } from "../../policy/layer.ts";
import { SCOPES } from "../../policy/scopes.ts";
import { Home, workspaceAt } from "../../runs/home.ts";
import { loadPolicy, projectPolicyText } from "../../runs/policy/load.ts";
import { reportOnPolicy } from "../../runs/policy/report.ts";
import type { CommonOptions } from "../context.ts";
import { quoted, show } from "../output.ts";
import { renderExplanation, renderPolicy } from "../render/policy.ts";

const FLAG_SCOPES = {
  read: "filesystem.read",
  write: "filesystem.write",
  mcp: "mcp",
  host: "network",
  engine: "engines",
  isolation: "isolation",
  capability: "capabilities",
} as const satisfies Record<string, Scope>;

type Flag = keyof typeof FLAG_SCOPES;

type Options = CommonOptions & Partial<Record<Flag, string[]>> & { surface?: Surface };

const USAGE = 'Try `pawl policy`, `pawl policy explain "git push --force"` or `pawl policy explain --write PATH`.';

export function policy(verb: string | undefined, words: string[], options: Options): ExitCode {
  const actions = actionsOf(words, options);
  if (verb !== undefined && verb !== "explain") throw badInput("bad-usage", `\`pawl policy\` has no "${verb}".`, USAGE);
  if (verb && actions.length === 0) throw badInput("bad-usage", "There is nothing to explain.", USAGE);
  const { surface = "run" } = options;
  const home = new Home(options.controllerRoot).directory;
  const workspace = workspaceAt(options.workspace);
  // In the user's home folder, `.pawl` is Pawl's home and no project's.
  const projectText = join(workspace, ".pawl") === home ? undefined : projectPolicyText(workspace);
  const loaded = loadPolicy({ home, projectText, surface, workspace });
  if (loaded.broken) throw loaded.broken;
  if (actions.length === 0) {
    show(options, reportOnPolicy(loaded, surface), (report) => renderPolicy(report, join(home, "policy.yaml")));
  } else {
    const all = loaded.explain(actions, workspace);
    const steps = [...new Map(all.map((step) => [JSON.stringify(step), step])).values()];
    show(options, { ...tightest(steps), steps }, renderExplanation);
  }
  return EXIT.done;
}

function actionsOf(words: string[], options: Options): Action[] {
  const named = (Object.keys(FLAG_SCOPES) as Flag[]).flatMap((flag) =>
    (options[flag] ?? []).map((subject) => {
      const scope = FLAG_SCOPES[flag];
      // A misspelt name would come out as allowed.
      const fault = scope.startsWith("filesystem") ? undefined : SCOPES[scope].shape.fault(subject);
      if (fault) throw badInput("bad-usage", `--${flag} cannot use "${subject}": ${fault}.`, USAGE);
      return { scope, subject };
    }),
  );
  // One word is a whole command line. Several have been through the user's shell already.
  const line = words.length === 1 ? words[0] : words.map(quoted).join(" ");
  return line ? [{ scope: "commands", subject: line }, ...named] : named;
}
