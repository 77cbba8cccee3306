import { Git } from "./git.ts";

const ALWAYS = {
  "core.hooksPath": "/dev/null",
  "core.fsmonitor": "",
  "core.splitIndex": "false",
  "core.fsync": "objects,reference",
  "core.fsyncMethod": "batch",
  "protocol.allow": "never",
};

export const PAWL_IDENTITY = { name: "Pawl", email: "pawl@localhost" };

/** Git in one of Pawl's own stores, where nothing of the user's set-up counts. */
export function storeGit(gitDir: string): Git {
  return new Git({
    directory: gitDir,
    config: {
      ...ALWAYS,
      "core.quotePath": "false",
      "core.compression": "1",
      "core.bigFileThreshold": "16m",
      // Pack windows are mapped, and would otherwise grow to the size of the store.
      "core.packedGitLimit": "256m",
      "core.packedGitWindowSize": "32m",
      "checkout.workers": "0",
      "user.name": PAWL_IDENTITY.name,
      "user.email": PAWL_IDENTITY.email,
    },
    env: {
      PATH: process.env.PATH,
      LC_ALL: "C",
      GIT_DIR: gitDir,
      GIT_CONFIG_NOSYSTEM: "1",
      GIT_ATTR_NOSYSTEM: "1",
    },
  });
}

/** These only say where the user's configuration is. Any other could point git at another index or repository. */
const CONFIG_VARIABLE = /^GIT_CONFIG_(GLOBAL|SYSTEM|NOSYSTEM)$/;

/** Git in the user's repository. Their configuration counts here: it defines what is ignored and how files are stored. */
export function userGit(directory: string): Git {
  const inherited = Object.entries(process.env).filter(([key]) => !key.startsWith("GIT_") || CONFIG_VARIABLE.test(key));
  return new Git({
    directory,
    config: ALWAYS,
    env: { ...Object.fromEntries(inherited), LC_ALL: "C", GIT_OPTIONAL_LOCKS: "0", GIT_NO_LAZY_FETCH: "1" },
  });
}
