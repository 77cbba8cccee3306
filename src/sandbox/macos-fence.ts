import { type Fenced, type FenceRequest, loopbackPorts } from "./fence.ts";
import { startProxy } from "./proxy.ts";
import { launchScript } from "./shell.ts";

/** Seatbelt asks for leave to write even to these. */
const DEVICES = ["/dev/null", "/dev/stdout", "/dev/stderr", "/dev/tty", "/dev/dtracehelper", "/dev/autofs_nowait"];

export async function macosFence({ argv, confinement, views, relay }: FenceRequest): Promise<Fenced> {
  const view = views.of(argv, confinement);
  const library = await import("@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js");
  const proxy = await startProxy(confinement, relay, null);
  try {
    const command = library.wrapCommandWithSandboxMacOS({
      command: launchScript(argv, confinement.cwd, confinement.env),
      needsNetworkRestriction: true,
      httpProxyPort: proxy?.port ?? undefined,
      proxyAuthToken: proxy?.token,
      // macOS has one loopback for all, so letting tests reach their own servers opens the host's as well.
      allowLocalBinding: true,
      allowLocalPorts: loopbackPorts(confinement.hosts).map(({ port }) => port),
      allowUnixSockets: view.writable,
      readConfig: {
        denyOnly: [],
        literalDenyOnly: view.hidden,
        literalAllowWithinDeny: [...view.readable, ...view.writable],
      },
      writeConfig: { allowOnly: DEVICES, literalAllowOnly: view.writable, denyWithinAllow: [], allowByDefault: true },
      allowPty: true,
      binShell: "/bin/sh",
    });
    return { argv: ["/bin/sh", "-c", `exec ${command}`], release: () => proxy?.close() };
  } catch (error) {
    proxy?.close();
    throw error;
  }
}
