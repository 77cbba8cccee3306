import type { Option } from "commander";
import { DEPTHS, REVIEW_CLASSES } from "../../method/method.ts";
import { amount, answer, approvable, each, instant, list, oneOf, wholeNumber } from "../values.ts";
import { option } from "./declaration.ts";

export const WEEK_SECONDS = 604_800;

export const limits = (): Option[] => [
  option(
    "--max-turns <jobs>",
    "the most jobs in the whole run (default: by the plan, 32 at least)",
    wholeNumber(10_000),
  ),
  option("--timeout-s <seconds>", "the most working time in the whole run", wholeNumber(WEEK_SECONDS)),
  option("--deadline <when>", "no job runs after this, such as 2h or 2031-05-01T18:00", instant),
  option("--max-provider-requests <count>", "the most requests through the broker", wholeNumber(1_000_000)),
  option("--max-tokens <count>", "the most tokens, as far as they can be seen", wholeNumber(1e12)),
  option("--max-cost <dollars>", "the most cost, as far as the engine states it", amount),
  option("--max-storage-mb <megabytes>", "the most disk space for the run (default: 20000)", wholeNumber(1e7)),
];

/** What can also be changed in the middle of a run. */
export const composing = (): Option[] => [
  option("--profile <name>", "poc, bugfix, feature and eight more, or auto to have an agent size the task up"),
  option("--add <stages>", "take these stages too", list),
  option("--skip <stages>", "leave these stages out", list),
  option("--pace <pace>", "checkpoint, or stage to stop after each", oneOf(["checkpoint", "stage"])),
  option("--depth <depth>", DEPTHS.join(", "), oneOf(DEPTHS)),
  option("--test-strategy <depth>", DEPTHS.join(", "), oneOf(DEPTHS)),
  option("--review-cap <class>", REVIEW_CLASSES.join(", "), oneOf(REVIEW_CLASSES)),
  option("--set <switch=value>", "such as collaborators=on or skeleton=off", list),
];

export const planning = (): Option[] => [
  option("--prompt <task>", "the task, in place of the argument"),
  ...composing(),
  option(
    "--project-type <type>",
    "greenfield or brownfield (default: by the files)",
    oneOf(["greenfield", "brownfield"]),
  ),
  option("--parameters-file <file>", "settings in the form of the AI-DLC Kit's parameters.json"),
  ...limits(),
];

export const working = (): Option[] => [
  option("--engine <name>", "opencode, claude, codex, gemini, copilot, qwen, kiro, kiro-v2, cursor or attached"),
  option("--engine-command <command>", "start any agent that speaks ACP").conflicts("engine"),
  option("--reviewer-engine <name>", "have another engine do the reviews"),
  option("--reviewer-command <command>", "or any agent that speaks ACP").conflicts("reviewerEngine"),
  option("--model <[role=]id>", "one that the engine offers, for the run, a role, or the reviewer", each),
  option("--auth <kind>", "native for the engine's own login (default), or broker", oneOf(["native", "broker"])),
  option("--key <reference>", "the broker's key: env:NAME, keychain:SERVICE or op://vault/item/field"),
  option("--provider-url <url>", "where the broker sends requests (default: the API's own address)"),
  option("--provider-api <api>", "openai, anthropic or gemini", oneOf(["openai", "anthropic", "gemini"])),
  option("--reviewer-key <reference>", "the broker's key for the reviewer's engine"),
  option("--reviewer-provider-url <url>", "where the broker sends the reviewer's requests"),
  option("--install-adapter", "install an engine's ACP adapter without asking"),
  option("--allow-host <host>", "let the engine reach this host too", list),
  option("--allow-env <name>", "pass this variable to the engine", list),
  option(
    "--isolation <kind>",
    "sandbox (default), container or trusted-host",
    oneOf(["sandbox", "container", "trusted-host"]),
  ),
  option("--image <name@digest>", "the container's image"),
  option("--container-runtime <program>", "podman or docker (default: the first on PATH)"),
  option("--allow-host-execution", "agree that code may run unconfined, as you"),
  option("--parallel <jobs>", "how many units are worked on at once (default: 4)", wholeNumber(16)),
  option("--idle-timeout-s <seconds>", "an agent silent this long has hung (default: 600)", wholeNumber(WEEK_SECONDS)),
  option("--approve <kinds>", "pass these unattended: plan, stage, result, all three, or operation", approvable),
];

export const deciding = (): Option[] => [
  option("--decision <choice>", "the choice, in place of the argument"),
  option("--note <text>", "what to change"),
  option("--on <document>", "the document, stage or unit that the note is about", list),
  option("--answer <id=text>", "answer a question, or overrule an assumption", answer),
  option("--accept <ids>", "accept these open findings, or all", list),
  option("--keep <ids>", "keep these lessons: L1 for the project, L1=team for the team", list),
  option("--reference <text>", "a remark or link for the record"),
  option("--actor <name>", "who decides (default: your user name)"),
  option("--resume", "go on with the run afterwards"),
  ...limits(),
];
