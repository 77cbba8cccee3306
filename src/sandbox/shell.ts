import { NO_PROXY } from "./fence.ts";

export function quote(...words: string[]): string {
  return words.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(" ");
}

/** The last lines of a confined shell script: enter the folder and become the program. */
export function launchScript(argv: string[], cwd: string, env: Record<string, string>): string {
  // A shell drops variables whose names it could not assign, such as npm's settings for a scope.
  const odd = Object.entries(env).flatMap(([name, value]) => (/^\w+$/.test(name) ? [] : `${name}=${value}`));
  const program = odd.length > 0 ? ["/usr/bin/env", ...odd, ...argv] : argv;
  return [
    // The library names a temp folder that all its sandboxes share, and exempts private networks from the proxy.
    `export ${quote(`TMPDIR=${env.TMPDIR}`)} NO_PROXY=${NO_PROXY} no_proxy=${NO_PROXY}`,
    // Yarn 2 and later pass over the usual proxy variables.
    '[ -z "$HTTPS_PROXY" ] || export YARN_HTTP_PROXY="$HTTP_PROXY" YARN_HTTPS_PROXY="$HTTPS_PROXY"',
    `cd ${quote(cwd)} && exec ${quote(...program)}`,
  ].join("\n");
}
