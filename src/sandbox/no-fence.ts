import { proxyEnvironment } from "./environment.ts";
import type { Fenced, FenceRequest } from "./fence.ts";
import { startProxy } from "./proxy.ts";

const PACKAGE_PROXIES = ["npm_config_proxy", "npm_config_https_proxy", "YARN_HTTP_PROXY", "YARN_HTTPS_PROXY"];

/** For trusted-host. Only package managers are sent through the proxy, and only so that they need no token. */
export async function noFence({ argv, confinement, relay }: FenceRequest): Promise<Fenced> {
  const proxy = relay && (await startProxy({ hosts: ["*"] }, relay, null));
  const env = { ...proxyEnvironment(), ...confinement.env };
  if (proxy) {
    const address = `http://srt:${proxy.token}@127.0.0.1:${proxy.port}`;
    // An empty list would let the user's NO_PROXY count, which often names their registry.
    Object.assign(env, Object.fromEntries(PACKAGE_PROXIES.map((name) => [name, address])), {
      npm_config_noproxy: "none.invalid",
    });
  }
  return { argv, env, release: () => proxy?.close() };
}
