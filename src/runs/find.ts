import { dirname, relative, resolve, sep } from "node:path";
import { OPEN_DIR } from "../base/layout.ts";
import { badInput } from "../base/pawl-error.ts";
import { someOf } from "../base/text.ts";
import type { RunRow } from "../ledger/chain.ts";
import { holderOf } from "../ledger/lease.ts";
import { type Home, realPath } from "./home.ts";
import { Journal } from "./journal.ts";
import type { RunSummary } from "./summary.ts";

export interface ListedRun extends RunSummary {
  run: string;
  workspace: string;
}

/** Where a command was given, or was told to look. */
export interface Place {
  home: Home;
  /** Named by the user. Without it, the nearest folder from here upward that has runs. */
  workspace?: string;
}

export function hasEnded({ status }: RunSummary): boolean {
  return status === "completed" || status === "cancelled";
}

/** Newest first. */
export function runsAt({ home, workspace }: Place): ListedRun[] {
  if (home.isEmpty) return [];
  for (let folder = realPath(resolve(workspace ?? ".")); ; folder = dirname(folder)) {
    const rows = home.ledger.runs(folder);
    if (rows.length > 0 || workspace || folder === dirname(folder)) return rows.map((row) => listed(home, row));
  }
}

export function allRuns(home: Home): ListedRun[] {
  return home.isEmpty ? [] : home.ledger.runs().map((row) => listed(home, row));
}

/** Without a name: the workspace's one open run, or else its latest. */
export function findRun(place: Place, name?: string, prefer: "open" | "completed" = "open"): Journal {
  const { run: id, workspace } = name ? named(place, name) : implied(place, prefer);
  return new Journal(place.home, { id, workspace });
}

/** Reads none of the run's events, so it serves for a run whose record is damaged. */
export function runIdOf(place: Place, name: string): string {
  return (place.home.isEmpty ? undefined : place.home.ledger.run(name)?.id) ?? named(place, name).run;
}

function named(place: Place, name: string): ListedRun {
  const { home } = place;
  const wanted = name
    .trim()
    .toLowerCase()
    .replace(/^pawl\//, "");
  const exact = home.isEmpty ? undefined : home.ledger.run(wanted);
  if (exact) return listed(home, exact);
  // A part of an id is looked for here alone, lest it name another project's run by chance.
  const [match, ...others] = runsAt(place).filter(({ run }) => run.startsWith(wanted) || run.endsWith(`-${wanted}`));
  if (!match) throw badInput("unknown-run", `There is no run called "${name}".`, "`pawl list --all` shows them.");
  if (others.length > 0) throw ambiguous(`"${name}" fits several runs`, [match, ...others]);
  return match;
}

function implied(place: Place, prefer: "open" | "completed"): ListedRun {
  const runs = runsAt(place);
  const [latest] = runs;
  if (!latest) throw badInput("no-run", "No run was started in this folder.", 'Start one with `pawl run "<task>"`.');
  const [top, ...below] = relative(latest.workspace, realPath(resolve("."))).split(`${OPEN_DIR}${sep}`);
  const around = top === "" ? runs.find(({ run }) => run === below[0]?.split(sep)[0]) : undefined;
  if (around) return around;
  const open = runs.filter((run) => !hasEnded(run));
  if (prefer === "completed" && latest.status === "completed") return latest;
  if (open.length > 1) throw ambiguous("Several runs are open here", open);
  return open[0] ?? latest;
}

function ambiguous(what: string, runs: ListedRun[]): Error {
  return badInput("which-run", `${what}: ${someOf(runs.map(({ run }) => run))}.`, "Name the one you mean.");
}

function listed(home: Home, { id, workspace, summary }: RunRow): ListedRun {
  const run: ListedRun = { run: id, workspace, ...JSON.parse(summary) };
  return run.status === "running" && !holderOf(home.ledger, id) ? { ...run, status: "waiting" } : run;
}
