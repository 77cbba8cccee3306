import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { basename, resolve } from "node:path";
import { promisify } from "node:util";
import { badInput, messageOf, PawlError } from "../base/pawl-error.ts";
import { findProgram, isExecutable } from "./paths.ts";
import type { ContainerChoice } from "./sandbox.ts";
import { quote } from "./shell.ts";

/** A runtime that answers, and an image that it has. */
export interface Container {
  runtime: string;
  image: string;
  /** The options of `run` that every container gets. */
  options: string[];
  /** The names on the image's own PATH. */
  programs: Set<string>;
}

/** The parts of `info` that matter: Podman's are under `host`, and the others are Docker's. */
interface Info {
  host?: { cgroupControllers?: string[] | null; security?: { rootless?: boolean } };
  SecurityOptions?: string[] | null;
  PidsLimit?: boolean;
  MemoryLimit?: boolean;
}

const PINNED = /^(?:\w[\w.:/-]*@)?sha256:[0-9a-f]{64}$/;
const PATIENCE_MS = 120_000;
/** Podman lowers its own limit on processes to the kernel's `pid_max`, which by default is this or more. */
const MOST_ULIMIT = 32_768;
const LIMITS = { pids: "--pids-limit=1024", memory: "--memory=4g" };
const ALWAYS = [
  "--rm",
  "--pull=never",
  "--network=none",
  "--ipc=private",
  "--read-only",
  "--cap-drop=ALL",
  "--security-opt=no-new-privileges",
  // SELinux would keep the container from its mounts, unless the user's files were labelled anew.
  "--security-opt=label=disable",
  "--tmpfs=/tmp:rw,exec,nosuid,nodev,size=1g,mode=1777",
  "--log-driver=none",
  "--no-healthcheck",
  "--stop-timeout=0",
  "--userns=host",
  "--entrypoint=/bin/sh",
  // Both runtimes pass on the user's proxy settings, password and all.
  ...["http", "https", "ftp", "all", "no"].flatMap((kind) => [
    `--env=${kind}_proxy=`,
    `--env=${kind.toUpperCase()}_PROXY=`,
  ]),
];
const LIST_PROGRAMS = 'IFS=:; for folder in $PATH; do cd "$folder" && printf "%s\\n" *; done; true';

/** Throws the cause and the cure where no container can be made. It never pulls. */
export async function findContainer(choice: ContainerChoice | undefined): Promise<Container> {
  if (!choice) throw badInput("no-image", "A container needs an image.", "Add `--image NAME@sha256:DIGEST`.");
  const { image } = choice;
  const runtime = runtimeOf(choice);
  const name = basename(runtime);
  if (!PINNED.test(image)) {
    const find = `${name} image inspect --format 'sha256:{{.Id}}' ${quote(image)}`;
    const fix = `Give the digest that this prints: \`${name === "docker" ? find.replace("sha256:", "") : find}\``;
    throw badInput("image-not-pinned", `The image ${image} is not pinned by digest, so it could change.`, fix);
  }
  const ask = (words: string[], problem: string, cure: string): Promise<string> =>
    runRuntime(runtime, words).catch((error) => Promise.reject(noContainer(`${problem}: ${messageOf(error)}`, cure)));
  const info = await ask(["info", "--format", "{{json .}}"], `${name} does not answer`, `Make \`${name} info\` work.`);
  const fetch = image.includes("@") ? `Run \`${name} pull ${image}\`.` : `Build or load it with ${name}.`;
  await ask(["image", "inspect", image], "The image is not on this machine, and Pawl pulls none", fetch);
  const options = [...ALWAYS, ...optionsFor(JSON.parse(info))];
  const listing = await ask(
    ["run", ...options, image, "-c", LIST_PROGRAMS],
    "No container could start",
    'The image needs /bin/sh. Where crun refuses the cgroups, set `runtime = "runc"` under `[engine]` in containers.conf.',
  );
  const programs = new Set(listing.split("\n"));
  if (!programs.has("node"))
    throw noContainer("The image has no node on its PATH.", "Choose one with Node 20 or later.");
  return { runtime, image, options, programs };
}

/** The name by which the image runs a program, if it has its own of what this machine's PATH would give. */
export function programInImage({ programs }: Container, program: string): string | undefined {
  const name = basename(program);
  const isOnPath = [name, `/bin/${name}`, `/usr/bin/${name}`, findProgram(name), process.execPath].includes(program);
  return isOnPath && programs.has(name) ? name : undefined;
}

export async function runRuntime(runtime: string, words: string[]): Promise<string> {
  try {
    return (await promisify(execFile)(runtime, words, { cwd: "/", timeout: PATIENCE_MS })).stdout;
  } catch (error) {
    throw new Error((error as { stderr?: string }).stderr?.trim().slice(-600) || messageOf(error));
  }
}

export function noContainer(message: string, cure: string): PawlError {
  return new PawlError("container-unavailable", message, `${cure} Or leave out \`--isolation container\`.`);
}

function runtimeOf({ runtime }: ContainerChoice): string {
  if (process.platform !== "linux") throw noContainer("Pawl runs containers only on Linux.", "Use Linux or WSL 2.");
  const names = runtime === undefined ? ["podman", "docker"] : [runtime];
  const paths = names.flatMap((name) => (name.includes("/") ? resolve(name) : (findProgram(name) ?? [])));
  const found = paths.find(isExecutable);
  if (found !== undefined) return found;
  throw noContainer(`There is no ${names.join(" or ")} here.`, "Install one, as with `sudo apt install podman`.");
}

function optionsFor({ host, SecurityOptions, PidsLimit, MemoryLimit }: Info): string[] {
  const rootless = host?.security?.rootless ?? SecurityOptions?.includes("name=rootless");
  const controllers = host?.cgroupControllers ?? [PidsLimit && "pids", MemoryLimit && "memory"];
  return [
    // Under a rootless runtime, the container's root is the user.
    rootless ? "--user=0:0" : `--user=${process.getuid?.()}:${process.getgid?.()}`,
    ...(host ? ["--pid=private", ...ownLimits()] : []),
    ...Object.entries(LIMITS).flatMap(([controller, limit]) => (controllers.includes(controller) ? limit : [])),
  ];
}

/** Podman would raise these past the user's own, and fail where it may not. */
function ownLimits(): string[] {
  const limits = readFileSync("/proc/self/limits", "utf8");
  return Object.entries({ nofile: "open files", nproc: "processes" }).map(([name, title]) => {
    const hard = new RegExp(`^Max ${title} +\\S+ +(\\d+)`, "m").exec(limits)?.[1];
    const most = Math.min(Number(hard ?? MOST_ULIMIT), MOST_ULIMIT);
    return `--ulimit=${name}=${most}:${most}`;
  });
}
