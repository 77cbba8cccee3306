import { quote } from "./shell.ts";

const LOOPBACK = /^(?:localhost|127\.0\.0\.1|\[::1\]):(\d+)$/;

/** The command by which the user lets processes reach `host:port`. */
export function grantCommandFor(host: string): string {
  const port = LOOPBACK.exec(host)?.[1];
  if (port !== undefined) return `pawl grant --port ${port}`;
  return `pawl grant --host ${/^[\w.:-]+$/.test(host) ? host : quote(host)}`;
}

/** What was refused and the way out, in the same words for a process and for a person. */
export function refusalOf(host: string, forbidden: boolean): { problem: string; fix: string } {
  return forbidden
    ? { problem: `Policy forbids ${host}.`, fix: "No grant lifts that. `pawl policy` shows the rule." }
    : { problem: `Pawl's sandbox refused ${host}.`, fix: `The user can allow it with \`${grantCommandFor(host)}\`.` };
}
