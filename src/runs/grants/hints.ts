import { existsSync } from "node:fs";
import { basename, join, relative } from "node:path";
import type { CheckFinding } from "../../checks/result.ts";
import { childrenOf } from "../../sandbox/paths.ts";
import { grantCommandFor, refusalOf } from "../../sandbox/refusal.ts";
import { quote } from "../../sandbox/shell.ts";
import { rawPath } from "../../workspace/raw-path.ts";
import { isSecret } from "../../workspace/secrets.ts";
import type { Project } from "../proof/project.ts";
import { grantedFiles, isLendable } from "./granted-files.ts";
import type { Grants } from "./grants.ts";

/** What is known of one command that failed. */
export interface Evidence {
  directory: string;
  /** All of it, with the checkout's own path taken out. */
  output: string;
  /** Each `host:port` that the proxy refused. */
  refused: string[];
}

export interface Granting {
  workspace: string;
  grants: Grants;
  forbids?: ((host: string) => boolean) | undefined;
}

const MOST_OF_A_KIND = 3;
const CLOSED_PORT = /(?:ECONNREFUSED (?:127\.0\.0\.1|::1):|connect to (?:localhost|127\.0\.0\.1) port )(\d{4,5})\b/g;
const UNKNOWN_HOST = /(?:getaddrinfo (?:EAI_AGAIN|ENOTFOUND)|Could not resolve host:) (\w[\w.-]{0,252})/g;
const NO_NETWORK = /fetch failed|ECONNREFUSED|EAI_AGAIN|ENETUNREACH/;
const MISSING_FILE = /(?:Cannot find module|no such file or directory, \w+) '([^'\n]{1,300})'/g;
const VARIABLE = /\b([A-Z][A-Z\d]*(?:_[A-Z\d]+)+)\b/g;

/** Each `host:port` that was refused, with its way out. */
export function refusalFindings(refused: string[], forbids: Granting["forbids"]): CheckFinding[] {
  return refused.slice(0, MOST_OF_A_KIND).map((host) => refusalOf(host, forbids?.(host) ?? false));
}

/** The grants that might mend a failed test command. Only the user can give one, so each is told as a possibility. */
export async function grantHints(granting: Granting, project: Project, evidence: Evidence): Promise<CheckFinding[]> {
  const { grants } = granting;
  const variables = found(evidence.output, VARIABLE, (name) => name in process.env && !grants.env.includes(name));
  return [
    ...networkHints(granting, evidence),
    ...(await withheldFiles(granting, project, evidence)).map((path) =>
      hint(
        `Tests do not get ${path}, which is ignored or secret.`,
        `pawl grant --file ${/^[\w./-]+$/.test(path) ? path : quote(path)}`,
      ),
    ),
    ...variables.map((name) => hint(`Tests do not get the user's ${name}.`, `pawl grant --env ${name}`)),
  ];
}

function networkHints({ grants, forbids }: Granting, { output, refused }: Evidence): CheckFinding[] {
  const ports = found(output, CLOSED_PORT, (port) => !grants.ports.includes(Number(port)));
  const hints = [
    ...refusalFindings(refused, forbids),
    ...ports.map((port) => hint(`Tests cannot reach the user's port ${port}.`, grantCommandFor(`localhost:${port}`))),
    ...found(output, UNKNOWN_HOST, () => true).map((host) => {
      if (forbids?.(`${host}:443`)) return refusalOf(host, true);
      const problem = `Tests cannot look up ${host}: they reach only granted hosts, and only through HTTPS_PROXY.`;
      const isGranted = grants.hosts.some((entry) => entry.split(":")[0] === host);
      return isGranted
        ? { problem, fix: "Use a client that honours that variable." }
        : hint(problem, grantCommandFor(host));
    }),
  ];
  if (hints.length > 0 || !NO_NETWORK.test(output)) return hints;
  return [hint("Tests reach only granted hosts and local ports.", "pawl grant --port N` or `pawl grant --host HOST")];
}

/** Those that the output misses by name, and the .env files that a loader would pass over in silence. */
async function withheldFiles({ workspace, grants }: Granting, project: Project, evidence: Evidence): Promise<string[]> {
  const { directory, output } = evidence;
  const settings = childrenOf(join(workspace, directory))
    .map((path) => relative(workspace, path))
    .filter((path) => /^\.env(\.(test|local))*$/.test(basename(path)) && isSecret(workspace, rawPath(path), false));
  const named = found(output, MISSING_FILE, () => true)
    .flatMap((path) => [join(directory, path), path.replace(/^(\.\.?\/)+/, "")])
    .flatMap((path) => [path, `${path}.js`])
    .filter((path) => isLendable(path) && !path.includes("node_modules"));
  const absent = [...new Set([...settings, ...named])].filter(
    (path) =>
      existsSync(join(workspace, path)) &&
      !project.files.includes(path) &&
      !grants.files.some((granted) => `${path}/`.startsWith(`${granted}/`)),
  );
  const lendable = await Promise.all(absent.map((path) => grantedFiles(workspace, [path]).catch(() => [])));
  return absent.filter((_, index) => lendable[index]?.length).slice(0, MOST_OF_A_KIND);
}

function found(output: string, pattern: RegExp, wanted: (item: string) => boolean): string[] {
  const items = new Set([...output.matchAll(pattern)].map(([, item = ""]) => item));
  return [...items].filter(wanted).slice(0, MOST_OF_A_KIND);
}

function hint(problem: string, command: string): CheckFinding {
  return { problem, fix: `If they need that, the user can allow it with \`${command}\`.` };
}
