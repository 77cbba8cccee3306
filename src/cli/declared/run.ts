import { type Declaration, option } from "./declaration.ts";
import { limits, planning, working } from "./options.ts";

const request = option("--request <file>", "take the options from a file that `pawl setup` wrote");

export const RUN: Declaration[] = [
  {
    usage: "run [task...]",
    help: "take a task from words to reviewed, tested code",
    options: [...planning(), ...working(), request],
    load: async () => (await import("../commands/running.ts")).run,
  },
  {
    usage: "resume [run]",
    help: "go on with a run",
    options: [...working(), ...limits()],
    load: async () => (await import("../commands/resume.ts")).resume,
  },
  {
    usage: "status [run]",
    help: "show where a run stands",
    options: [option("--usage", "with the time, tokens and cost of each stage and job")],
    load: async () => (await import("../commands/reading.ts")).status,
  },
  {
    usage: "list",
    help: "list the runs",
    options: [option("--all", "of every workspace")],
    load: async () => (await import("../commands/reading.ts")).list,
  },
  {
    usage: "plan [task...]",
    help: "show what a run would do, and start nothing",
    options: [...planning(), option("--mermaid", "draw it in Mermaid"), option("--run <run>", "draw this run's plan")],
    load: async () => (await import("../commands/running.ts")).plan,
  },
  {
    usage: "diff [run]",
    help: "show a run's changes to the source",
    options: [option("--stat", "list the files only")],
    load: async () => (await import("../commands/results.ts")).diff,
  },
  {
    usage: "apply [run]",
    help: "merge an approved result into your files",
    options: [option("--dry-run", "change nothing")],
    load: async () => (await import("../commands/results.ts")).apply,
  },
  {
    usage: "cancel [run]",
    help: "end a run for good",
    load: async () => (await import("../commands/results.ts")).cancel,
  },
  {
    usage: "clean [run]",
    help: "free the disk space of ended runs",
    options: [option("--all", "of every workspace")],
    load: async () => (await import("../commands/results.ts")).clean,
  },
  {
    usage: "demo",
    help: "watch a whole run, with no account, in a new temporary folder",
    options: [option("--profile <name>", "bugfix (default) or feature")],
    load: async () => (await import("../commands/running.ts")).demo,
  },
  {
    usage: "setup [task...]",
    help: "check a run's options and write them to a request file",
    options: [
      ...planning(),
      ...working(),
      option("--output <file>", "where (default: pawl-request.json)"),
      option("--dry-run", "write nothing"),
    ],
    load: async () => (await import("../commands/doctor.ts")).setup,
  },
  {
    usage: "doctor",
    help: "check the engine, its login, the policy and the fence",
    options: [...working(), request],
    load: async () => (await import("../commands/doctor.ts")).doctor,
  },
];
