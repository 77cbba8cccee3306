import type { Option } from "commander";
import { DEPTHS, REVIEW_CLASSES } from "../../method/method.ts";
import { answer, approvable, instant, list, oneOf, wholeNumber } from "../values.ts";
import { option } from "./declaration.ts";

export const WEEK_SECONDS = 604_800;

export const limits = (): Option[] => [
  option("--max-turns <jobs>", "the most jobs in the whole run (default: 32)", wholeNumber(10_000)),
  option("--timeout-s <seconds>", "the most working time in the whole run (default: 3600)", wholeNumber(WEEK_SECONDS)),
  option("--deadline <when>", "no job runs after this, such as 2h or 2031-05-01T18:00", instant),
];
export const planning = (): Option[] => [
  option("--prompt <task>", "the task, in place of the argument"),
  option("--profile <name>", "poc or bugfix (default: the lightest that fits)"),
  option(
    "--pace <pace>",
    "checkpoint, or stage to stop after each (default: checkpoint)",
    oneOf(["checkpoint", "stage"]),
  ),
  option("--depth <depth>", `${DEPTHS.join(", ")} (default: the profile's)`, oneOf(DEPTHS)),
  option("--review-cap <class>", `${REVIEW_CLASSES.join(", ")} (default: the profile's)`, oneOf(REVIEW_CLASSES)),
  ...limits(),
];
export const working = (): Option[] => [
  option("--engine <name>", "opencode, or attached for an agent that you run (default: the one found)"),
  option("--engine-command <command>", "start any agent that speaks ACP").conflicts("engine"),
  option("--model <id>", "one that the engine offers (default: the engine's own)"),
  option("--allow-host <host>", "let the engine reach this host too", list),
  option("--allow-env <name>", "pass this variable to the engine", list),
  option(
    "--isolation <kind>",
    "sandbox, container or trusted-host (default: sandbox)",
    oneOf(["sandbox", "container", "trusted-host"]),
  ),
  option("--image <ref>", "the container's image, pinned by digest"),
  option("--container-runtime <program>", "podman or docker (default: the first found)"),
  option("--allow-host-execution", "confirm trusted-host: the agent's code runs as you"),
  option("--idle-timeout-s <seconds>", "an agent silent this long has hung (default: 600)", wholeNumber(WEEK_SECONDS)),
  option("--approve <kinds>", "pass these checkpoints unattended: plan, stage, result or all", approvable),
];
export const deciding = (): Option[] => [
  option("--decision <choice>", "the choice, in place of the argument"),
  option("--note <text>", "what to change"),
  option("--on <document>", "the document or stage that the note is about", list),
  option("--answer <id=text>", "answer a question, or overrule an assumption", answer),
  option("--accept <ids>", "accept these open findings, or all", list),
  option("--reference <text>", "a remark or link for the record"),
  option("--actor <name>", "who decides (default: your user name)"),
  option("--resume", "go on with the run afterwards"),
  ...limits(),
];
