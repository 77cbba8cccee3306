import { Command, Option } from "commander";
import packageJson from "../../package.json" with { type: "json" };
import type { ExitCode } from "../base/pawl-error.ts";
import { DEPTHS, REVIEW_CLASSES } from "../method/method.ts";
import { answer, approvable, instant, list, oneOf, wholeNumber } from "./values.ts";

const WEEK_SECONDS = 604_800;

/** A command takes its arguments, then its options. Commander has checked both, so each states its own types. */
type Handler = (...given: never[]) => Promise<ExitCode> | ExitCode;

function option<Value>(flags: string, help: string, read?: (text: string, earlier: Value) => Value): Option {
  return read ? new Option(flags, help).argParser(read) : new Option(flags, help);
}

const common = (): Option[] => [
  option("--json", "print one JSON value"),
  option("--workspace <dir>", "the project's folder (default: this one)"),
  option("--controller-root <dir>", "Pawl's home (default: $PAWL_HOME or ~/.pawl)"),
];
const limits = (): Option[] => [
  option("--max-turns <jobs>", "the most jobs in the whole run (default: 32)", wholeNumber(10_000)),
  option("--timeout-s <seconds>", "the most working time in the whole run (default: 3600)", wholeNumber(WEEK_SECONDS)),
  option("--deadline <when>", "no job runs after this, such as 2h or 2031-05-01T18:00", instant),
];
const planning = (): Option[] => [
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
const working = (): Option[] => [
  option("--engine <name>", "opencode, or attached for an agent that you run (default: the one found)"),
  option("--engine-command <command>", "start any agent that speaks ACP").conflicts("engine"),
  option("--model <id>", "one that the engine offers (default: the engine's own)"),
  option("--allow-host <host>", "let the engine reach this host too", list),
  option("--allow-env <name>", "pass this variable to the engine", list),
  option("--isolation <kind>", "sandbox or trusted-host (default: sandbox)", oneOf(["sandbox", "trusted-host"])),
  option("--allow-host-execution", "confirm trusted-host: the agent's code runs as you"),
  option("--idle-timeout-s <seconds>", "an agent silent this long has hung (default: 600)", wholeNumber(WEEK_SECONDS)),
  option("--approve <kinds>", "pass these checkpoints unattended: plan, stage, result or all", approvable),
];
const deciding = (): Option[] => [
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

/** Each command's code is loaded only when it is called, which keeps the light ones quick. */
export function buildProgram(finished: (code: ExitCode) => void): Command {
  const program = new Command("pawl")
    .description("Takes a task through AI-DLC with your coding agent, and owns the checks, reviews and approvals.")
    .version(packageJson.version)
    .exitOverride()
    .configureOutput({ outputError: () => undefined })
    .addHelpText("after", '\nTo begin: pawl demo, or pawl run "<task>" in a project.');
  const add = (usage: string, help: string, load: () => Promise<Handler>, options: Option[] = []): void => {
    const command = program.command(usage).description(help);
    for (const one of [...options, ...common()]) command.addOption(one);
    command.action(async (...given) => finished(await (await load())(...(given as never[]))));
  };

  program.commandsGroup("Run:");
  add(
    "run [task...]",
    "take a task from words to reviewed, tested code",
    async () => (await import("./commands/running.ts")).run,
    [...planning(), ...working()],
  );
  add("resume [run]", "go on with a run", async () => (await import("./commands/resume.ts")).resume, [
    ...working(),
    ...limits(),
  ]);
  add("status [run]", "show where a run stands", async () => (await import("./commands/reading.ts")).status);
  add("list", "list the runs", async () => (await import("./commands/reading.ts")).list, [
    option("--all", "of every workspace"),
  ]);
  add(
    "plan [task...]",
    "show what a run would do, and start nothing",
    async () => (await import("./commands/running.ts")).plan,
    planning(),
  );
  add("diff [run]", "show a run's changes to the source", async () => (await import("./commands/results.ts")).diff, [
    option("--stat", "list the files only"),
  ]);
  add(
    "apply [run]",
    "merge an approved result into your files",
    async () => (await import("./commands/results.ts")).apply,
    [option("--dry-run", "change nothing")],
  );
  add("cancel [run]", "end a run for good", async () => (await import("./commands/results.ts")).cancel);
  add("clean [run]", "free the disk space of ended runs", async () => (await import("./commands/results.ts")).clean, [
    option("--all", "of every workspace"),
  ]);
  add("demo", "watch a whole run, with no account", async () => (await import("./commands/running.ts")).demo);
  program.commandsGroup("Decide:");
  add(
    "decisions [run]",
    "list what waits for a person",
    async () => (await import("./commands/deciding.ts")).decisions,
    [option("--all", "in every workspace")],
  );
  add(
    "inspect-review [run]",
    "read all that a decision covers",
    async () => (await import("./commands/deciding.ts")).inspectReview,
  );
  add(
    "decide [words...]",
    "settle a decision: pawl decide [ID or RUN] CHOICE",
    async () => (await import("./commands/deciding.ts")).decide,
    deciding(),
  );
  program.commandsGroup("Prove:");
  add("log [run]", "show a run's events", async () => (await import("./commands/reading.ts")).log);
  add(
    "verify [run]",
    "check every hash and signature in the ledger",
    async () => (await import("./commands/reading.ts")).verify,
  );
  program.commandsGroup("Inside an agent:");
  const wait = (): Option => option("--wait [seconds]", "wait out a person's decision", wholeNumber(WEEK_SECONDS));
  add("next [run]", "get an attached run's next job", async () => (await import("./commands/attached.ts")).next, [
    wait(),
  ]);
  add(
    "submit [run]",
    "hand in the job, and get the next",
    async () => (await import("./commands/attached.ts")).submit,
    [wait()],
  );
  return program;
}
