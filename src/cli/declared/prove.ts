import { type Declaration, option } from "./declaration.ts";

export const PROVE: Declaration[] = [
  { usage: "log [run]", help: "show a run's events", load: async () => (await import("../commands/reading.ts")).log },
  {
    usage: "export [run]",
    help: "print a completed run's pull request description, or write its signed evidence",
    options: [
      option("--evidence <file>", "write the signed evidence to this file"),
      option("--public-key", "print the key that checks this home's evidence").conflicts("evidence"),
    ],
    load: async () => (await import("../commands/export.ts")).exportRun,
  },
  {
    usage: "verify [run-or-file]",
    help: "check every hash and signature in the ledger, or a file of evidence against a folder",
    options: [
      option("--key <file>", "the public key that must have signed the evidence"),
      option("--source <dir>", "the project's folder to compare with it (default: this one)"),
      option("--no-policy-approvals", "fail if a policy approved anything, and not a person"),
      option("--allow-line-endings", "pass text that differs only between LF and CRLF"),
    ],
    load: async () => (await import("../commands/verify.ts")).verify,
  },
];
