import { counted, oneLine, someOf } from "../../base/text.ts";
import type { PlanReport } from "../../runs/plan-report.ts";
import { type Lines, paint } from "../output.ts";
import { limitsText } from "./figures.ts";
import { flowed } from "./flowed.ts";

type Checkpoint = PlanReport["checkpoints"][number];

const FENCES: Record<string, string> = { sandbox: "in the sandbox", container: "in a container" };

export function renderPlan(plan: PlanReport): Lines {
  const row = (name: string, text: string | false | null | undefined): string | false =>
    Boolean(text) && flowed(`  ${paint("dim", name.padEnd(9))}`, `${text}`, " ".repeat(13));
  const { worker } = plan;
  const reasons = [...new Set(plan.stages.flatMap(({ leftOut }) => leftOut ?? []))];
  const leftOut = reasons.map(
    (reason) =>
      `${plan.stages
        .filter((stage) => stage.leftOut === reason)
        .map(({ name }) => name)
        .join(", ")} (${reason})`,
  );
  const fence =
    worker &&
    (worker.confined
      ? `${worker.kind === "acp" ? "" : "with the tests "}${FENCES[worker.isolation]}`
      : paint("red", "with no sandbox"));
  const stops = `${plan.unitsKnown || plan.pace === "stage" ? "" : "at most "}${counted(plan.stops, "stop")}${plan.operations > 0 ? `, and ${plan.operations} more to allow ${plan.operations === 1 ? "an operation" : "operations"}` : ""}`;
  return [
    plan.task !== "" && paint("bold", oneLine(plan.task, 200)),
    row("Run", plan.run),
    row(
      "Profile",
      `${plan.profile}${plan.why ? ` (${plan.why})` : ""}, ${plan.depth} depth, ${plan.existingCode ? "on existing code" : "a new project"}`,
    ),
    row("Projects", someOf(plan.roots, 6)),
    plan.checkpoints.map((checkpoint, index) =>
      row(index === 0 ? "Plan" : "", `${stretchOf(checkpoint)} → ${paint("yellow", stopOf(checkpoint))}`),
    ),
    row("Left out", leftOut.join("; ")),
    row("Reused", plan.reused.length > 0 && `${plan.reused.join(", ")}, from an earlier run`),
    row("Off", plan.disabled.length > 0 && `the checks ${plan.disabled.join(", ")}`),
    row(
      "Size",
      `${stops}, ${counted(plan.jobs, "job")}${plan.unitsKnown ? "" : " with two units"} if nothing is redone`,
    ),
    row("Limits", limitsText(plan.limits, worker?.unmetered)),
    row("Worker", worker && `${worker.title}, ${fence}${worker.reviewer ? `; reviews by ${worker.reviewer}` : ""}`),
    row("Can see", worker?.credential),
    row("Key", worker?.broker && `${worker.broker}. No job sees it`),
    row(
      "Reaches",
      worker?.kind === "acp" &&
        worker.confined &&
        someOf([...worker.hosts, ...(worker.broker ? ["the broker"] : []), "your package registries"]),
    ),
    worker?.grants.map((grant, index) => row(index === 0 ? "Granted" : "", grant)),
    row(
      "Policy",
      worker &&
        worker.ungated.length > 0 &&
        paint(
          "yellow",
          `your rules on ${worker.ungated.join(", ")} hold only where this agent asks first, and it does not always`,
        ),
    ),
    row("Withheld", someOf(plan.withheld, 5)),
  ];
}

function stopOf({ kind, title }: Checkpoint): string {
  return kind === "operation" ? "a stop of its own, before it runs" : `stop: ${title.toLowerCase()}`;
}

/** Units take the same steps, so those are named once. */
function stretchOf({ parts }: Checkpoint): string {
  const units = [...new Set(parts.flatMap(({ unit }) => unit ?? []))];
  const steps = [
    ...new Set(parts.filter(({ unit }) => unit).map(({ title, unit }) => title.replace(` (${unit})`, ""))),
  ];
  const others = parts.filter(({ unit }) => !unit).map(({ title }) => title);
  return [...(units.length > 0 ? [`${steps.join(" → ")} [${someOf(units, 6)}]`] : []), ...others].join(" → ");
}

export function renderMermaid({ checkpoints, profile, stops, jobs, limits }: PlanReport): Lines {
  const label = (text: string): string =>
    `"${oneLine(text).replace(/[^\p{L}\p{N} ,.:()'$-]/gu, (mark) => `#${mark.codePointAt(0)};`)}"`;
  const nodes = new Map(checkpoints.flatMap(({ parts }) => parts).map(({ id }, index) => [id, `p${index}`]));
  const stretch = ({ kind, title, parts }: Checkpoint, index: number): Lines => {
    const [from, stop] = [index === 0 ? "start" : `stop${index - 1}`, `stop${index}`];
    if (kind === "operation") return [`  ${from} --> ${stop}{{${label(`Stop, then ${title}`)}}}`];
    const inside = (id: string): boolean => parts.some((part) => part.id === id);
    // An edge that a longer path already implies would only clutter the picture.
    const direct = (after: string[]): string[] =>
      after.filter((id) => inside(id) && !parts.some((other) => after.includes(other.id) && other.after.includes(id)));
    return [
      parts.map(
        ({ id, title: name, after }) =>
          `  ${
            direct(after)
              .map((one) => nodes.get(one))
              .join(" & ") || from
          } --> ${nodes.get(id)}[${label(name)}]`,
      ),
      `  ${parts
        .filter(({ id }) => !parts.some(({ after }) => after.includes(id)))
        .map(({ id }) => nodes.get(id))
        .join(" & ")} --> ${stop}{{${label(`Stop: ${title}`)}}}`,
    ];
  };
  return [
    "flowchart TD",
    `  start([${label(`${profile}: ${counted(stops, "stop")}, ${counted(jobs, "job")}. Limits: ${limitsText(limits)}`)}])`,
    checkpoints.map(stretch),
  ];
}
