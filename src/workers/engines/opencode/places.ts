import { join } from "node:path";

export interface Places {
  config: string;
  login: string;
  /** OpenCode's list of providers and models. */
  catalog: string;
  /** Holds the models last picked, the first of which is the default. */
  recentModels: string;
  /** OpenCode downloads ripgrep when there is none on PATH. */
  ripgrep: string;
}

/** Where OpenCode keeps its files. It follows XDG on macOS too. */
export function placesIn(home: string, env: NodeJS.ProcessEnv = {}): Places {
  const cache = join(env.XDG_CACHE_HOME || join(home, ".cache"), "opencode");
  return {
    config: join(env.XDG_CONFIG_HOME || join(home, ".config"), "opencode"),
    login: join(env.XDG_DATA_HOME || join(home, ".local/share"), "opencode/auth.json"),
    catalog: join(cache, "models.json"),
    recentModels: join(env.XDG_STATE_HOME || join(home, ".local/state"), "opencode/model.json"),
    ripgrep: join(cache, "bin/rg"),
  };
}
