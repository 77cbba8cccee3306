import { counted, oneLine, someOf } from "../base/text.ts";
import { describeOutcomes } from "../checks/describe.ts";
import { blocks } from "../checks/result.ts";
import type { Pause, RecordedCheck, RunEvent } from "./events.ts";
import { REPAIR_ROUNDS } from "./lifecycle.ts";
import { jobNamed, type RunState } from "./state.ts";

export interface Telling {
  text: string;
  /** `detail` is for the log alone. */
  tone: "detail" | "step" | "good" | "bad";
}

export const DOING = { author: "writing", contribute: "commenting", review: "reviewing" };

const RULED = {
  approve: "Approved",
  changes: "Changes requested",
  answer: "Answered",
  retry: "Tried again",
  extend: "Limits extended",
  allow: "Allowed",
  refuse: "Refused",
  skip: "Skipped",
  operate: "Approved to run",
  apply: "Applied",
  discard: "Discarded",
  retake: "Tried again",
  proceed: "Told to go on",
  accept: "The project's method was accepted",
  decline: "Declined",
};

/** One line on an event, given the state just before it. The terminal, the log and the audit file all use it. */
export function narrate(before: RunState, event: RunEvent): Telling {
  const job = "job" in event && event.job ? jobNamed(before, event.job) : undefined;
  const part = "part" in event ? event.part : job?.part;
  const about = (tone: Telling["tone"], text: string): Telling => ({
    tone,
    text: part ? `${before.route.byId.get(part)?.title ?? part}: ${text}` : text,
  });
  const agent = { author: "author", contribute: "contributor", review: "reviewer" }[job?.kind ?? "author"];
  switch (event.type) {
    case "run.started":
      return about("detail", `Started, as ${event.plan.profile} with ${event.worker.title}`);
    case "run.reconfigured":
      return about("step", `Going on with ${event.worker.title}${event.worker.confined ? "" : ", unconfined"}`);
    case "baseline.taken": {
      const { lacks, outcomes } = event.baseline;
      if (lacks.length > 0) return about("bad", "Baseline: the tests do not run");
      return about(outcomes.length > 0 ? "good" : "detail", `Baseline: ${outcomes.join("; ") || "no tests yet"}`);
    }
    case "job.started":
      return about(
        "step",
        `${DOING[event.kind]}${event.role ? ` as ${event.role}` : ""} (job ${before.counts.jobs + 1})`,
      );
    case "job.returned":
      return about("step", `back to the ${agent}, repair ${(job?.round ?? 0) + 1} of ${REPAIR_ROUNDS}`);
    case "job.submitted":
      return about("detail", `the ${agent} ended its turn`);
    case "job.interrupted":
      return about("bad", "the job was given up: Pawl was killed while it ran");
    case "job.paused":
      return about("step", `set aside, with its work kept: ${oneLine(paused(event.pause), 300)}`);
    case "job.resumed":
      return about("step", "going on");
    case "request.admitted":
      return about("detail", `request ${before.tally.requests + 1} to the provider`);
    case "request.counted":
      return about("detail", `${event.tokens} tokens`);
    case "action.denied":
      return about("bad", `denied ${oneLine(event.action, 120)}. ${oneLine(event.reason, 300)}`);
    case "storage.measured":
      return about("detail", `The run takes ${event.megabytes} MB on disk`);
    case "job.failed":
      return about("bad", oneLine(event.problem.message, 300));
    case "job.refused":
      return about("bad", `refused. ${oneLine(event.problem.message, 300)}`);
    case "job.asked":
      return about("step", `the author has ${counted(event.questions.length, "question")}`);
    case "draft.delivered":
      return event.skipped
        ? about("good", `does not apply: ${oneLine(event.skipped, 200)}`)
        : about("detail", "written");
    case "review.delivered": {
      const found =
        event.findings.length > 0
          ? counted(event.findings.length, "finding")
          : event.fixed.length > 0
            ? "nothing new"
            : "no findings";
      const fixed = event.fixed.length > 0 ? `, ${event.fixed.join(", ")} fixed` : "";
      const serious = event.findings.some(({ severity }) => severity !== "minor");
      return about(serious ? "bad" : "good", `reviewed, ${found}${fixed}`);
    }
    case "checks.finished":
      return about(event.results.some(blocks) ? "bad" : "good", checked(event.results));
    case "contribution.delivered":
      return about(
        "good",
        `${job?.role} made ${counted(event.points.length, "point")} and ${counted(event.objections.length, "objection")}`,
      );
    case "source.merged":
      return event.conflicts.length > 0
        ? about("bad", `merged, with conflicts in ${someOf(event.conflicts)}`)
        : about("good", "merged, with no conflict");
    case "operation.started":
      return about("step", `running${event.attempt > 1 ? `, attempt ${event.attempt}` : ""}`);
    case "operation.finished":
      return event.problem
        ? about("bad", oneLine(event.problem.message, 300))
        : about("good", "done, and its receipt is verified");
    case "amendment.proposed":
      return about("step", `Proposed: ${oneLine(event.amendment.summary, 300)}`);
    case "workspace.strayed":
      return about("bad", `your own files changed during the job, and are no part of the run: ${someOf(event.paths)}`);
    case "deadline.passed":
      return about("detail", "The deadline passed");
    case "decision.asked":
      return about("detail", `Stopped: ${event.title}`);
    case "decision.made": {
      const by =
        event.by.channel === "policy" ? `policy (${event.by.actor})` : `${event.by.actor} (${event.by.channel})`;
      return about(
        "good",
        `${RULED[event.ruling.choice]} by ${by}${event.reference ? `: ${oneLine(event.reference)}` : ""}`,
      );
    }
    case "run.completed":
      return about("detail", `Completed${event.branch.made ? ` on the branch ${event.branch.name}` : ""}`);
    case "run.cancelled":
      return about("detail", `Cancelled by ${event.by.actor}`);
    case "run.applied":
      return about("detail", `Applied: ${counted(event.changed, "file")} changed`);
  }
}

function paused(pause: Pause): string {
  if (pause.why === "rate-limit") return `the provider asks to wait until ${pause.until.slice(11, 19)} UTC`;
  if (pause.why === "permission") return `policy asks about ${someOf(pause.actions, 3)}`;
  if ("message" in pause) return pause.message;
  return pause.why === "limit" ? "a limit was reached" : "Pawl was stopped";
}

function checked(results: RecordedCheck[]): string {
  const failed = results.filter(blocks);
  const outcomes = results.slice(0, 1).flatMap(describeOutcomes).join("; ");
  const passed = results.filter(({ status }) => status === "pass");
  const notes = results.flatMap(({ notes = [] }) => notes).join(" ");
  if (failed.length === 0) return outcomes || oneLine(notes, 200) || `${counted(passed.length, "check")} passed`;
  const verdicts = failed.map(({ name, status, findings }) => {
    const cause = status === "fail" && name === results[0]?.name && outcomes ? outcomes : findings[0]?.problem;
    return `${name} ${status === "fail" ? "failed" : "not verified"} (${oneLine(cause ?? "", 200)})`;
  });
  return verdicts.join("; ");
}
