import { relative, resolve } from "node:path";
import { isValidAllowedDomainEntry } from "@anthropic-ai/sandbox-runtime/dist/sandbox/domain-pattern.js";
import { badInput, type PawlError } from "../../base/pawl-error.ts";
import { isSandboxPort } from "../../sandbox/fence.ts";
import { realPath } from "../home.ts";
import { isLendable } from "./granted-files.ts";
import type { Grants } from "./grants.ts";

export interface GrantRequest {
  env?: string[];
  file?: string[];
  port?: string[];
  host?: string[];
}

const SANDBOX_VARIABLE = /^(HOME|PATH|TMPDIR|PAWL_\w+|(HTTPS?|ALL|NO)_PROXY)$/i;
const LOOPBACK = /^(localhost|127\.0\.0\.1|\[::1\])(:|$)/;

/** What the user typed, in the form in which it is stored. A path counts from the workspace. */
export function grantsIn(workspace: string, { env = [], file = [], port = [], host = [] }: GrantRequest): Grants {
  return {
    env: env.map(variableIn),
    files: file.map((path) => pathIn(workspace, path)),
    ports: port.map(portIn),
    hosts: host.map(hostIn),
  };
}

function variableIn(name: string): string {
  // What was typed is not repeated: it may hold the value.
  if (!/^[A-Za-z_]\w*$/.test(name)) {
    throw refusal("--env takes a variable's name alone.", "Give the name, and set the variable where you run Pawl.");
  }
  if (SANDBOX_VARIABLE.test(name)) throw refusal(`The sandbox sets ${name} itself.`, "Leave it out.");
  return name;
}

function pathIn(workspace: string, typed: string): string {
  const spelled = resolve(workspace, typed);
  const path = relative(workspace, spelled);
  if (isLendable(path) && isLendable(relative(workspace, realPath(spelled)))) return path;
  const fix = "Name a file or folder inside it, other than .git and .pawl. A link that leads out is not followed.";
  throw refusal(`${typed} is no part of ${workspace} that can be granted.`, fix);
}

function portIn(typed: string): number {
  const port = /^\d{1,5}$/.test(typed) ? Number(typed) : 0;
  if (port >= 1024 && port <= 65_535 && !isSandboxPort(port)) return port;
  throw refusal(`Port ${typed} cannot be granted.`, "Use one from 1024 to 65535, other than 1080 and 3128.");
}

function hostIn(typed: string): string {
  const host = typed.toLowerCase();
  if (LOOPBACK.test(host)) throw refusal(`${typed} is this machine.`, "Grant one of its ports with --port.");
  const isPlainName = /^[a-z][a-z\d-]*(:[1-9]\d{0,4})?$/.test(host);
  if (/^[\w.*:[\]-]+$/.test(host) && (isPlainName || isValidAllowedDomainEntry(host))) return host;
  throw refusal("--host takes a host, with no scheme or path.", "Write it as name, name:port or *.example.com.");
}

function refusal(message: string, fix: string): PawlError {
  return badInput("bad-grant", message, fix);
}
