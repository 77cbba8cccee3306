import { randomBytes } from "node:crypto";
import { basename } from "node:path";
import type { Limits } from "../flow/events.ts";
import type { Depth, Pace, Plan } from "../flow/plan.ts";
import { composePlan } from "../method/compose.ts";
import type { Method, ReviewClass } from "../method/method.ts";
import { hasExistingCode, profileNamed, suggestProfile } from "../method/suggest.ts";
import type { Snapshot } from "../workspace/store.ts";
import type { Home } from "./home.ts";
import { loadMethod } from "./project/load-method.ts";
import { storeOf } from "./store.ts";

export const DEFAULT_LIMITS = { jobs: 32, seconds: 3600 };

export interface Wish {
  workspace: string;
  task: string;
  profile?: string;
  pace?: Pace;
  depth?: Depth;
  reviewCap?: ReviewClass;
  limits?: Partial<Limits>;
}

/** A run that is planned and not yet on record. Its folder in Pawl's home exists. */
export interface Proposal {
  id: string;
  workspace: string;
  task: string;
  method: Method;
  snapshot: Snapshot;
  existingCode: boolean;
  /** Why this profile. */
  why: string;
  plan: Plan;
  limits: Limits;
}

export async function propose(home: Home, wish: Wish): Promise<Proposal> {
  const { workspace, task } = wish;
  home.requireApartFrom(workspace);
  const { method } = loadMethod();
  const chosen =
    wish.profile === undefined ? undefined : { profile: profileNamed(method, wish.profile), why: "as asked" };
  const id = runId(task);
  home.ensure();
  const store = await storeOf({ home, id, workspace });
  const snapshot = await store.snapshot();
  const existingCode = hasExistingCode((await store.list(snapshot.tree)).map(({ path }) => path));
  const { profile, why } = chosen ?? suggestProfile(method, task, existingCode);
  const plan = composePlan(method, profile, {
    run: id,
    project: slug(basename(workspace)) || "project",
    existingCode,
    pace: wish.pace ?? "checkpoint",
    depth: wish.depth ?? profile.depth,
    reviewCap: wish.reviewCap ?? profile.switches.reviewCap,
  });
  const { jobs = DEFAULT_LIMITS.jobs, seconds = DEFAULT_LIMITS.seconds, deadline } = wish.limits ?? {};
  return { id, workspace, task, method, snapshot, existingCode, why, plan, limits: { jobs, seconds, deadline } };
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
