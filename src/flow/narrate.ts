import { counted, oneLine, someOf } from "../base/text.ts";
import { describeOutcomes } from "../checks/describe.ts";
import { blocks } from "../checks/result.ts";
import type { EventOf, RecordedCheck, RunEvent } from "./events.ts";
import { REPAIR_ROUNDS } from "./next.ts";
import { partById } from "./plan.ts";
import type { RunState } from "./state.ts";

export interface Telling {
  text: string;
  /** `detail` is for the log alone. */
  tone: "detail" | "step" | "good" | "bad";
}

const INTERRUPTED: Record<EventOf<"job.interrupted">["why"], string> = {
  crash: "Pawl was stopped while it ran",
  stopped: "it was stopped",
  time: "it was still running when the time limit was reached",
  "checkout-gone": "its checkout was deleted",
};

const RULED = {
  approve: "Approved",
  changes: "Changes requested",
  answer: "Answered",
  retry: "Tried again",
  extend: "Limits extended",
  decline: "Declined",
};

/** One line on an event, given the state just before it. The terminal, the log and the audit file all use it. */
export function narrate(before: RunState, event: RunEvent): Telling {
  const job = Object.values(before.parts).find((part) => "job" in event && part.job?.id === event.job)?.job;
  const part = "part" in event ? event.part : job?.part;
  const about = (tone: Telling["tone"], text: string): Telling => ({
    tone,
    text: part ? `${partById(before.started.plan, part).title}: ${text}` : text,
  });
  const agent = job?.kind === "review" ? "reviewer" : "author";
  switch (event.type) {
    case "run.started":
      return about("detail", `Started, as ${event.plan.profile} with ${event.worker.title}`);
    case "run.reconfigured":
      return about("step", `Going on with ${event.worker.title}${event.worker.confined ? "" : ", unconfined"}`);
    case "job.started":
      return about("step", `${event.kind === "review" ? "reviewing" : "writing"} (job ${before.counts.jobs + 1})`);
    case "job.returned":
      return about("step", `back to the ${agent}, repair ${(job?.round ?? 0) + 1} of ${REPAIR_ROUNDS}`);
    case "job.submitted":
      return about("detail", `the ${agent} ended its turn`);
    case "job.interrupted":
      return about("bad", `the job was given up: ${INTERRUPTED[event.why]}`);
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
    case "document.edited":
      return about("step", `${event.path.split("/").at(-1)} was edited by hand`);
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

function checked(results: RecordedCheck[]): string {
  const failed = results.filter(blocks);
  const outcomes = results.flatMap(describeOutcomes).join("; ");
  if (failed.length === 0) return outcomes || `${counted(results.length, "check")} passed`;
  const verdicts = failed.map(({ name, status, findings }) => {
    const cause = status === "fail" && outcomes ? outcomes : findings[0]?.problem;
    return `${name} ${status === "fail" ? "failed" : "not verified"} (${oneLine(cause ?? "", 200)})`;
  });
  return verdicts.join("; ");
}
