import { existsSync, mkdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { type Container, runRuntime } from "./container.ts";
import { type Fenced, type FenceRequest, loopbackPorts, NO_PROXY, RELAY_PORT } from "./fence.ts";
import { programsIn } from "./installs.ts";
import { findProgram, isWithinAny, realPath } from "./paths.ts";
import { startProxy } from "./proxy.ts";
import type { View } from "./view.ts";
import { MARK_VARIABLE } from "./warden.ts";

/** Runs in the container on the image's Node: starts the relays, announces itself, and runs the command. */
const LAUNCHER = String.raw`
const fs = require("fs"), net = require("net");
const { argv, cwd, env, socket, relays } = JSON.parse(fs.readFileSync(process.argv[1], "utf8"));
const listen = ({ port, host }) => new Promise((listening) => {
  net.createServer({ allowHalfOpen: true }, (client) => {
    const proxy = net.connect({ path: socket, allowHalfOpen: true });
    for (const side of [client, proxy]) side.on("error", () => { client.destroy(); proxy.destroy(); });
    if (!host) return client.pipe(proxy).pipe(client);
    proxy.write("CONNECT " + host + ":" + port + " HTTP/1.1\r\n\r\n");
    proxy.once("data", (reply) => {
      if (!reply.toString("latin1").startsWith("HTTP/1.1 200")) return client.destroy(new Error("refused"));
      client.write(reply.subarray(reply.indexOf("\r\n\r\n") + 4));
      client.pipe(proxy).pipe(client);
    });
  }).on("error", listening).listen(port, "127.0.0.1", listening);
});
Promise.all(relays.map(listen)).then(() => {
  fs.writeSync(1, "\n");
  const inherited = Object.entries(process.env).filter(([name]) => !/_proxy$/i.test(name));
  const whole = { ...Object.fromEntries(inherited), ...env, PATH: process.env.PATH + ":" + env.PATH };
  require("child_process").spawn(argv[0], argv.slice(1), { cwd, env: whole, stdio: "inherit" })
    .on("error", (error) => { fs.writeSync(2, error.message + "\n"); process.exit(127); })
    .on("exit", (code, signal) => process.exit(code ?? 128 + require("os").constants.signals[signal]));
});`;

/** The shell stays as the first process, to collect orphans. */
const ENTRY = 'node -e "$0" "$1"; exit $?';
const PROXY_VARIABLES = ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "http_proxy", "https_proxy", "all_proxy"];

/** One container for each process. Its command and variables travel in a file, so no list of processes shows them. */
export async function containerFence(container: Container, request: FenceRequest): Promise<Fenced> {
  const { confinement, views, relay, stem } = request;
  const { runtime, image, options } = container;
  const argv = withRealPrograms(request);
  const named = programsNamedIn(confinement.env);
  const mounts = mountsOf(views.inImage([...programsIn(argv), ...Object.values(named)], confinement), dirname(stem));
  const socket = `${stem}.sock`;
  const proxy = await startProxy(confinement, relay, socket);
  const proxied = [...PROXY_VARIABLES, "YARN_HTTP_PROXY", "YARN_HTTPS_PROXY"].map((name) => [
    name,
    `http://127.0.0.1:${RELAY_PORT}`,
  ]);
  const env = {
    ...confinement.env,
    ...named,
    ...(proxy && { ...Object.fromEntries(proxied), NO_PROXY, no_proxy: NO_PROXY }),
  };
  const relays = proxy ? [{ port: RELAY_PORT }, ...loopbackPorts(confinement.hosts)] : [];
  const orders = `${stem}.json`;
  writeFileSync(orders, JSON.stringify({ argv, cwd: confinement.cwd, env, socket, relays }), { mode: 0o600 });
  const mark = confinement.env[MARK_VARIABLE];
  const name = `pawl-${mark}0`;
  return {
    argv: [
      ...[runtime, "run", "--interactive", `--name=${name}`, `--env=${MARK_VARIABLE}=${mark}`, ...options],
      ...[...mounts, ...(proxy ? [socket, orders] : [orders]).map((path) => mount(path, path, true))],
      ...[image, "-c", ENTRY, LAUNCHER, orders],
    ],
    env: process.env,
    announces: true,
    async release(killed: boolean): Promise<void> {
      proxy?.close();
      rmSync(orders, { force: true });
      if (killed) await runRuntime(runtime, ["rm", "--force", "--volumes", name]);
    },
  };
}

/** A mount would turn a link to a program into a copy, which could not find the rest of its install. */
function withRealPrograms({ argv, confinement }: FenceRequest): string[] {
  const granted = [...confinement.writable, ...confinement.readable];
  const programs = programsIn(argv);
  const isAgents = (path: string): boolean => isWithinAny(dirname(path), granted);
  return argv.map((word) => (programs.includes(word) && !isAgents(word) ? (realPath(word) ?? word) : word));
}

/** An adapter is told in a variable where the user's engine is. Only what is on PATH counts, as in the sandbox. */
function programsNamedIn(env: Record<string, string>): Record<string, string> {
  const named = Object.entries(env).filter(([, value]) => isAbsolute(value) && findProgram(basename(value)) === value);
  return Object.fromEntries(named.map(([name, program]) => [name, realPath(program) ?? program]));
}

function mountsOf({ hidden, readable, writable }: Omit<View, "links">, scratch: string): string[] {
  const [emptyFile, emptyFolder] = [join(scratch, "empty"), join(scratch, "nothing")];
  writeFileSync(emptyFile, "");
  mkdirSync(emptyFolder, { recursive: true });
  const present = (paths: string[]): string[] => paths.map((path) => resolve(path)).filter((path) => existsSync(path));
  const coverOf = (path: string): string => (statSync(path).isDirectory() ? emptyFolder : emptyFile);
  const mounts = new Map([
    ...present(readable).map((path) => [path, mount(path, path, true)] as const),
    ...present(writable).map((path) => [path, mount(path, path, false)] as const),
    ...present(hidden).map((path) => [path, mount(coverOf(path), path, true)] as const),
  ]);
  return [...mounts.values()];
}

/** Both runtimes read this option as a line of CSV. */
function mount(source: string, target: string, readOnly: boolean): string {
  const fields = ["type=bind", `source=${source}`, `target=${target}`, ...(readOnly ? ["readonly"] : [])];
  return `--mount=${fields.map((field) => `"${field.replaceAll('"', '""')}"`).join(",")}`;
}
