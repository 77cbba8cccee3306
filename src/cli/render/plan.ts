import { counted, oneLine, someOf } from "../../base/text.ts";
import type { PlanReport } from "../../runs/plan-report.ts";
import { type Lines, paint } from "../output.ts";
import { limitsText } from "./figures.ts";

export function renderPlan(plan: PlanReport): Lines {
  const row = (name: string, text: string | false | null | undefined): string | false =>
    Boolean(text) && `  ${paint("dim", name.padEnd(9))}${text}`;
  const { worker } = plan;
  const route = plan.checkpoints.map(
    ({ title, parts }) => `${parts.join(" → ")} → ${paint("yellow", `stop: ${title.toLowerCase()}`)}`,
  );
  const reasons = [...new Set(plan.stages.flatMap(({ leftOut }) => leftOut ?? []))];
  const leftOut = reasons.map((reason) => {
    const names = plan.stages.filter((stage) => stage.leftOut === reason).map(({ name }) => name);
    return `${names.join(", ")} (${reason})`;
  });
  const fence = worker?.kind === "acp" ? "in the sandbox" : "with the tests in the sandbox";
  return [
    plan.task !== "" && paint("bold", oneLine(plan.task, 200)),
    row("Run", plan.run),
    row("Profile", `${plan.profile} (${plan.why}), ${plan.existingCode ? "on existing code" : "a new project"}`),
    route.map((line, index) => row(index === 0 ? "Plan" : "", line)),
    row("Left out", leftOut.join("; ")),
    row("Size", `${counted(plan.stops, "stop")}, ${counted(plan.jobs, "job")} if nothing is redone`),
    row("Limits", limitsText(plan.limits)),
    row("Worker", worker && `${worker.title}, ${worker.confined ? fence : paint("red", "with no sandbox")}`),
    row("Can see", worker?.credential),
    row("Reaches", worker?.kind === "acp" && worker.confined && someOf([...worker.hosts, "your package registries"])),
    row("Withheld", someOf(plan.withheld, 5)),
  ];
}
