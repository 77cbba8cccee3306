import { statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Fenced, type FenceRequest, loopbackPorts, RELAY_PORT } from "./fence.ts";
import { findProgram, isWithinAny } from "./paths.ts";
import { startProxy } from "./proxy.ts";
import { launchScript, quote } from "./shell.ts";

/**
 * Uses the library's bubblewrap layer and not its manager, which is static, takes over signals,
 * shares a temp folder between sandboxes and leaves a bridge running when its process is killed.
 */
export async function linuxFence({ argv, confinement, views, relay, stem }: FenceRequest): Promise<Fenced> {
  const view = views.of(argv, confinement);
  const library = await import("@anthropic-ai/sandbox-runtime/dist/sandbox/linux-sandbox-utils.js");
  // The library's own cover for a file fails to open, which stops programs that only look for settings there.
  const empty = join(dirname(stem), "empty");
  writeFileSync(empty, "");
  const hiddenFiles = view.hidden.filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile());
  const socketPath = `${stem}.sock`;
  const proxy = await startProxy(confinement, relay, socketPath);
  const socat = findProgram("socat") ?? "socat";
  const script = [
    ...view.links.map(({ path, target }) => `mkdir -p ${quote(dirname(path))} && ln -s ${quote(target, path)}`),
    ...loopbackPorts(confinement.hosts).map(({ host, port }) => loopbackRelay(socat, host, port)),
    launchScript(argv, confinement.cwd, confinement.env),
  ];
  // The library mounts what is readable over what is writable. Hiding the inner folder makes it mount that again.
  const writableInReadable = view.writable.filter((path) => isWithinAny(dirname(path), view.readable));
  try {
    const command = await library.wrapCommandWithSandboxLinux({
      command: script.join("\n"),
      needsNetworkRestriction: true,
      ...(proxy && { httpSocketPath: socketPath, socksSocketPath: socketPath }),
      readConfig: {
        denyOnly: [...view.hidden, ...writableInReadable],
        allowWithinDeny: proxy ? [...view.readable, socketPath] : view.readable,
      },
      maskedFileBinds: hiddenFiles.map((realPath) => ({ realPath, fakePath: empty })),
      // `allowByDefault` only turns off the library's own list of protected names, with its placeholders and its scan.
      writeConfig: { allowOnly: view.writable, denyWithinAllow: [], allowByDefault: true },
      // The view holds none of the host's sockets, and tools such as tsx cannot run without one of their own.
      allowAllUnixSockets: true,
      binShell: "/bin/sh",
      bwrapPath: findProgram("bwrap") ?? undefined,
      socatPath: socat,
    });
    return {
      argv: ["/bin/sh", "-c", `exec ${command}`],
      release(): void {
        proxy?.close();
        library.cleanupBwrapMountPoints();
      },
    };
  } catch (error) {
    proxy?.close();
    throw error;
  }
}

/** Makes a granted port of the host answer at the same address inside, and waits until it does. */
function loopbackRelay(socat: string, host: string, port: number): string {
  const listening = `:${port.toString(16).toUpperCase().padStart(4, "0")} 00000000:0000 0A`;
  const listen = `TCP4-LISTEN:${port},bind=127.0.0.1,fork,reuseaddr,backlog=512`;
  return [
    `${quote(socat, listen, `PROXY:127.0.0.1:${host}:${port},proxyport=${RELAY_PORT}`)} >/dev/null 2>&1 &`,
    `while kill -0 $! 2>/dev/null && ! grep -q ${quote(listening)} /proc/net/tcp; do :; done`,
  ].join("\n");
}
