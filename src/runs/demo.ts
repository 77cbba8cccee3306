import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { badInput, type PawlError } from "../base/pawl-error.ts";
import { sandboxProblem } from "../sandbox/open.ts";
import { bundled } from "./bundled.ts";
import { type Home, realPath } from "./home.ts";
import type { Wish } from "./propose.ts";
import { startRun } from "./start.ts";

/** Each has a folder in `demo/`, with the project as it starts and the recording. */
const DEMOS: Record<string, { folder: string; wish: Omit<Wish, "workspace"> }> = {
  bugfix: {
    folder: "shop",
    wish: { task: "Orders over 100 lose their discount", switches: { reviewCap: "adversarial" } },
  },
  feature: {
    folder: "tally",
    wish: {
      task: "Build tally, a Node command that reads a plain-text time log and reports hours by project and by week",
      profile: "feature",
    },
  },
};

/** Makes the demo's project and starts its run. `unconfined` says why there is no sandbox, if there is none. */
export async function startDemo(
  home: Home,
  options: { directory?: string; profile?: string; unattended: boolean },
): Promise<Awaited<ReturnType<typeof startRun>> & { unconfined: PawlError | null }> {
  const name = options.profile?.trim().toLowerCase() ?? "bugfix";
  const demo = Object.hasOwn(DEMOS, name) ? DEMOS[name] : undefined;
  if (!demo)
    throw badInput(
      "unknown-profile",
      `There is no demo of "${name}".`,
      `Use one of: ${Object.keys(DEMOS).join(", ")}.`,
    );
  const workspace = realPath(
    resolve(options.directory ?? join(mkdtempSync(join(tmpdir(), "pawl-demo-")), demo.folder)),
  );
  home.requireApartFrom(workspace);
  makeProject(bundled("demo", name, "project"), workspace);
  // Every line that the demo runs is Pawl's own, so it may go without the fence that real runs need.
  const unconfined = await sandboxProblem();
  const started = await startRun(
    home,
    { workspace, ...demo.wish },
    {
      worker: { kind: "replay", recording: `demo/${name}/recording` },
      models: {},
      hostExecution: false,
      parallel: 4,
      isolation: unconfined ? "trusted-host" : "sandbox",
      idleSeconds: 60,
      approve: options.unattended ? ["stage", "plan", "result"] : [],
      applyWhenDone: options.unattended,
    },
  );
  return { ...started, unconfined };
}

/** The folder may hold what an interrupted attempt left there, and nothing else. */
function makeProject(project: string, workspace: string): void {
  const isOurs = (path: string): boolean => {
    const [ours, theirs] = [join(project, path), join(workspace, path)];
    if (!statSync(theirs, { throwIfNoEntry: false })?.isFile()) {
      return (
        existsSync(ours) &&
        readdirSync(theirs).every((name) => (path === "" && name === ".git") || isOurs(join(path, name)))
      );
    }
    return path !== "" && existsSync(ours) && readFileSync(ours, "utf8").startsWith(readFileSync(theirs, "utf8"));
  };
  if (existsSync(workspace) && !isOurs("")) {
    throw badInput(
      "folder-not-empty",
      `${workspace} is not an empty folder.`,
      "Give the demo a new one, or none at all.",
    );
  }
  mkdirSync(workspace, { recursive: true });
  cpSync(project, workspace, { recursive: true });
  if (existsSync(join(workspace, ".git"))) return;
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" };
  const identity = ["-c", "user.name=Pawl demo", "-c", "user.email=demo@pawl.invalid"];
  for (const words of [
    ["init", "-q", "-b", "main"],
    ["add", "-A"],
    [...identity, "commit", "-qm", "Begin"],
  ]) {
    execFileSync("git", words, { cwd: workspace, env, stdio: "pipe" });
  }
}
