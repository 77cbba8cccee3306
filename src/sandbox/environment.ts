import { readFileSync, statSync, writeFileSync } from "node:fs";
import { delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import { managerRoots } from "./installs.ts";
import { isExecutable, isWithinAny, realPath } from "./paths.ts";

const CERTIFICATES = [
  "NODE_EXTRA_CA_CERTS",
  "SSL_CERT_FILE",
  "SSL_CERT_DIR",
  "CURL_CA_BUNDLE",
  "REQUESTS_CA_BUNDLE",
  "GIT_SSL_CAINFO",
  "NIX_SSL_CERT_FILE",
  "PIP_CERT",
  "npm_config_cafile",
];
const ORDINARY = /^(LANG|LANGUAGE|LC_[A-Z]+|TERM|TZ)$/;
const PROXY = /^(https?|all|no)_proxy$/i;

/** All that a process inherits from the user. */
export function minimalEnvironment(hidden: string[]): Record<string, string> {
  const entries = searchPath(hidden);
  return {
    ...inherited((name) => ORDINARY.test(name) || CERTIFICATES.includes(name)),
    ...managerRoots(entries),
    PATH: entries.join(delimiter),
    // Without this, bash takes the socket on its input for a remote login and runs ~/.bashrc.
    SHLVL: "1",
  };
}

/** Only for processes with no fence. The others reach the user's proxy through Pawl's, and never see its password. */
export function proxyEnvironment(): Record<string, string> {
  return inherited((name) => PROXY.test(name));
}

export function certificatePaths(env: Record<string, string>): string[] {
  return CERTIFICATES.flatMap((name) => env[name] ?? []).filter(isAbsolute);
}

/** The variables that make a process trust one more authority, beside those that it trusts already. */
export function alsoTrusting(certificate: string, env: Record<string, string>, folder: string): Record<string, string> {
  const trusting: Record<string, string> = {};
  for (const name of CERTIFICATES) {
    const file = env[name] ?? "";
    const isFile = isAbsolute(file) && statSync(file, { throwIfNoEntry: false })?.isFile();
    // Every other variable replaces the system's authorities, so it is set only where it was already.
    if (!isFile && name !== "NODE_EXTRA_CA_CERTS") continue;
    trusting[name] = join(folder, `.${name}.pem`);
    writeFileSync(trusting[name], `${isFile ? readFileSync(file, "utf8") : ""}\n${certificate}`);
  }
  return trusting;
}

/** A shell such as dash drops the variables that name a scope's registry, so they are written to a file as well. */
export function scopeSettings(env: Record<string, string>, folder: string): Record<string, string> {
  const lines = Object.entries(env).flatMap(([name, value]) =>
    name.startsWith("npm_config_@") ? `${name.slice("npm_config_".length)}=${value}\n` : [],
  );
  if (lines.length === 0) return {};
  writeFileSync(join(folder, ".npmrc"), lines.join(""));
  return { npm_config_userconfig: join(folder, ".npmrc") };
}

function inherited(wanted: (name: string) => boolean): Record<string, string> {
  return Object.fromEntries(
    Object.entries(process.env).flatMap(([name, value]) =>
      value !== undefined && wanted(name) ? [[name, value]] : [],
    ),
  );
}

/** `node` is always the one that runs Pawl: a version manager's shim would find no default under a private HOME. */
function searchPath(hidden: string[]): string[] {
  const entries = (process.env.PATH ?? "/usr/bin:/bin")
    .split(delimiter)
    .filter(isAbsolute)
    .map((entry) => resolve(entry))
    .filter((entry) => !isWithinAny(realPath(entry) ?? entry, hidden));
  const first = entries.find((entry) => isExecutable(join(entry, "node")));
  if (first === undefined) entries.push(dirname(process.execPath));
  else if (realPath(join(first, "node")) !== process.execPath) {
    entries.splice(entries.indexOf(first), 0, dirname(process.execPath));
  }
  return [...new Set(entries)];
}
