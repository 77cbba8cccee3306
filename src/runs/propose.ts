import { randomBytes } from "node:crypto";
import { basename } from "node:path";
import { digestOfValue } from "../base/digest.ts";
import type { Limits } from "../flow/limits.ts";
import type { Composition, Plan } from "../flow/plan.ts";
import { leastJobs, routeOf } from "../flow/route.ts";
import { composePlan } from "../method/compose.ts";
import type { Method } from "../method/method.ts";
import { hasExistingCode, profileNamed, projectRoots, suggestProfile } from "../method/suggest.ts";
import type { Snapshot } from "../workspace/store.ts";
import type { Confines } from "./confines.ts";
import type { Home } from "./home.ts";
import { type Inheritance, inherit } from "./inheritance.ts";
import { loadMethod } from "./project/load-method.ts";
import { readOperations } from "./project/operations.ts";
import { standardsIn } from "./standards/stored.ts";
import { openStore } from "./store.ts";

export interface Wish extends Partial<Omit<Composition, "run" | "project" | "sizing">> {
  workspace: string;
  task: string;
  limits?: Partial<Limits>;
}

/** A run that is planned and not yet on record. Its folder in Pawl's home exists. */
export interface Proposal extends Inheritance {
  id: string;
  task: string;
  method: Method;
  weakens: string[];
  snapshot: Snapshot;
  shelf: string;
  roots: string[];
  /** Why this profile. */
  why: string;
  plan: Plan;
  limits: Limits;
}

export async function propose(home: Home, wish: Wish, { withhold, policy }: Confines): Promise<Proposal> {
  const { workspace, task, limits, add = [], skip = [], switches = {}, depth, testStrategy, pace } = wish;
  const { method, weakens } = loadMethod(workspace);
  const sizing = wish.profile?.trim().toLowerCase() === "auto";
  const chosen =
    wish.profile === undefined || sizing ? undefined : { profile: profileNamed(method, wish.profile), why: "as asked" };
  const operations = { ...readOperations(workspace, method), ...wish.operations };
  const id = runId(task);
  home.ensure();
  const shelf = withhold ? digestOfValue(policy.layers).slice(0, 12) : "whole";
  const store = await openStore({ home, id, workspace }, shelf);
  const snapshot = await store.snapshot(withhold);
  const files = await store.files(snapshot.tree);
  await standardsIn(store, snapshot.tree, files);
  const existingCode = wish.existingCode ?? hasExistingCode(files);
  const { profile, why } = chosen ?? suggestProfile(method, task, existingCode);
  const project = slug(basename(workspace)) || "project";
  const plan = composePlan(method, {
    run: id,
    project,
    profile: profile.name,
    existingCode,
    sizing,
    add,
    skip,
    operations,
    switches,
    depth,
    testStrategy,
    pace,
  });
  const roots = projectRoots(files);
  return {
    id,
    task,
    method,
    weakens,
    snapshot,
    shelf,
    plan,
    roots: roots.some((root) => root !== ".") ? roots : [],
    why: sizing ? "until an agent has sized the task up" : why,
    limits: limitsFor(plan, limits ?? {}),
    ...(await inherit({ home, workspace }, store, snapshot.tree, plan)),
  };
}

/** Room for everything to be done about twice, and for a handful of units. */
function limitsFor(plan: Plan, wanted: Partial<Limits>): Limits {
  const units = ["a", "b", "c", "d"].map((name) => ({ name, dependsOn: [], ids: [] }));
  const usual = Math.max(32, 2 * leastJobs(routeOf(plan, units)));
  const {
    jobs = usual,
    seconds = Math.ceil(usual / 32) * 3600,
    requests = Math.max(jobs, usual) * 60,
    storageMb = 20_000,
  } = wanted;
  return { ...wanted, jobs, seconds, requests, storageMb };
}

/** It names a branch and a folder, so it is plain ASCII. The random end spares a team from coordinating. */
function runId(task: string): string {
  const date = new Date().toISOString().slice(2, 10).replaceAll("-", "");
  const words = slug(task.slice(0, 200))
    .split("-")
    .filter((word) => !/^(?:an?|the|to|of|in|is|that)$/.test(word));
  const label = `${words.join("-")}-`.slice(0, 24).replace(/-[^-]*$/, "");
  return `${date}-${label || "task"}-${randomBytes(3).toString("hex").slice(0, 5)}`;
}

function slug(text: string): string {
  const letters = text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  return letters.replace(/[^a-z0-9]+/g, "-").replace(/^-|-$/g, "");
}
