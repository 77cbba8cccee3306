import type { RegistryLogin } from "./sandbox.ts";

const NAME = String.raw`\w[\w.~+-]*`;
const SCOPED = `(?:@|%40)${NAME}(?:/|%2f)${NAME}`;
const PACKAGE = `(?:${SCOPED}|${NAME})`;
const FOLDERS = `(?:${NAME}/)*`;
const UNSCOPED_LISTING = new RegExp(`^${NAME}$`);
/** A scope may have a registry of its own below the address that a login names. */
const SCOPED_LISTING = new RegExp(`^${FOLDERS}${SCOPED}$`, "i");
const ARCHIVE = new RegExp(`^/${FOLDERS}(?:${PACKAGE}/-/${PACKAGE}\\.tgz|download/${PACKAGE}/${NAME}/${NAME})$`, "i");
/** Artifactory answers here with the caller's own credential. */
const GIVES_CREDENTIALS = /\/api\/npm\/([^/]+\/)?auth(\/|$)/i;

export function hostOf(url: URL): string {
  return `${url.hostname}:${url.port || (url.protocol === "https:" ? 443 : 80)}`;
}

/**
 * The login, of those for one host, that goes with a request: only one that reads a package's listing or archive.
 * The same token often opens the rest of that host, such as a forge's whole API.
 */
export function loginFor(logins: RegistryLogin[], method: string, path: string): RegistryLogin | undefined {
  if (!["GET", "HEAD"].includes(method) || GIVES_CREDENTIALS.test(path)) return undefined;
  const baseOf = ({ url }: RegistryLogin): string => new URL(url).pathname;
  const [nearest] = logins
    .filter((login) => path.startsWith(baseOf(login)))
    .sort((a, b) => b.url.length - a.url.length);
  // Like npm, this sends a registry's login for an archive that lies elsewhere on its host.
  if (ARCHIVE.test(path)) return nearest ?? logins[0];
  const rest = nearest ? path.slice(baseOf(nearest).length) : "";
  return UNSCOPED_LISTING.test(rest) || SCOPED_LISTING.test(rest) ? nearest : undefined;
}
