import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { badInput, type PawlError } from "../base/pawl-error.ts";
import { sandboxProblem } from "../sandbox/open.ts";
import { bundled } from "./bundled.ts";
import { type Home, realPath } from "./home.ts";
import { startRun } from "./start.ts";

const TASK = "Orders over 100 lose their discount";

/** Makes the demo's project and starts its run. `unconfined` says why there is no sandbox, if there is none. */
export async function startDemo(
  home: Home,
  options: { directory?: string; unattended: boolean },
): Promise<Awaited<ReturnType<typeof startRun>> & { unconfined: PawlError | null }> {
  const workspace = realPath(resolve(options.directory ?? join(mkdtempSync(join(tmpdir(), "pawl-demo-")), "shop")));
  home.requireApartFrom(workspace);
  makeProject(workspace);
  // Every line that the demo runs is Pawl's own, so it may go without the fence that real runs need.
  const unconfined = await sandboxProblem();
  const started = await startRun(
    home,
    { workspace, task: TASK, reviewCap: "adversarial" },
    {
      worker: { kind: "replay" },
      isolation: unconfined ? "trusted-host" : "sandbox",
      idleSeconds: 60,
      approve: options.unattended ? ["plan", "result"] : [],
      applyWhenDone: options.unattended,
    },
  );
  return { ...started, unconfined };
}

/** The folder may hold what an interrupted attempt left there, and nothing else. */
function makeProject(workspace: string): void {
  const project = bundled("demo", "project");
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
    [...identity, "commit", "-qm", "Price an order"],
  ]) {
    execFileSync("git", words, { cwd: workspace, env, stdio: "pipe" });
  }
}
