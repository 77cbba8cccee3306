import { existsSync, lstatSync, readFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { PawlError } from "../base/pawl-error.ts";
import { certificatePaths } from "./environment.ts";
import { type Installs, installForImage, installOfProgram, installsOnPath, programsIn } from "./installs.ts";
import { childrenOf, isWithin, isWithinAny, type Link, linksOnTheWay, realPath, realPaths } from "./paths.ts";
import type { Confinement, Places } from "./sandbox.ts";

/** The file system as one process sees it, in real paths. Of two rules that cover a path, the deeper one holds. */
export interface View {
  hidden: string[];
  readable: string[];
  writable: string[];
  /** Symbolic links that lie in a hidden place and lead to an open one. */
  links: Link[];
}

const LINUX_SYSTEM = /^\/(usr|s?bin|lib(32|64|x32)?|etc|opt|nix|gnu|snap|proc|dev|sys)$/;
const IMAGE_SYSTEM = /^(\/usr(\/local)?)?(\/(s?bin|lib(32|64|x32|exec)?|include|etc))?\/?$/;
const MACOS_PRIVATE = ["/Users", "/Volumes", "/private/tmp", "/private/var/tmp", "/private/var/folders"];
const SYSTEM_SECRETS = [
  ...["shadow", "shadow-", "gshadow", "gshadow-", "ssh", "ssl/private", "npmrc"].map((name) => `/etc/${name}`),
  "/nix/var/nix/daemon-socket",
  join(dirname(process.execPath), "../etc/npmrc"),
];

/** Works out what each process of one sandbox may see. */
export class Views {
  readonly #places: Places;
  readonly #installsByPath = new Map<string, Installs>();

  constructor(places: Places) {
    this.#places = places;
  }

  /** On this machine's own file system. */
  of(argv: string[], confinement: Confinement): View {
    const granted = grantedBy(confinement);
    const own = realPaths(this.#places.hidden);
    const hidden = realPaths([...privatePlaces(), homedir(), tmpdir(), ...own]).filter((path) => path !== "/");
    // What lies in a granted place may be an agent's work, so its links are never followed to open more.
    const needsOpening = (path: string): boolean =>
      !isWithinAny(path, [...granted, ...realPaths(granted)]) &&
      (isWithinAny(path, hidden) || isWithinAny(realPath(path) ?? path, hidden));

    const entries = (confinement.env.PATH ?? "").split(delimiter).filter(needsOpening);
    const installs = [
      this.#onPath(entries, own),
      ...programsIn(argv)
        .filter(needsOpening)
        .map((program) => installOfProgram(program, own)),
    ];
    const opened = this.#opened(installs, confinement).filter(needsOpening);
    const writable = realPaths(confinement.writable);
    const readable = [...realPaths(confinement.readable), ...outermost(realPaths(opened), hidden)];
    const isVisible = (path: string): boolean => deepest(path, [...readable, ...writable]) >= deepest(path, hidden);
    const shut = realPaths([...SYSTEM_SECRETS, ...installs.flatMap((install) => install.shut), ...hostSockets()]);
    const links = [...granted, ...opened, confinement.cwd].flatMap((path) => linksOnTheWay(path));
    return {
      hidden: [...hidden, ...shut.filter((path) => isVisible(path) && !isWithinAny(path, realPaths(granted)))],
      readable,
      writable,
      links: [...new Map(links.map((link) => [link.path, link])).values()].filter((link) => !isVisible(link.path)),
    };
  }

  /** On top of an image, which has system folders of its own and nothing of this machine's. Paths stay as spelled. */
  inImage(programs: string[], confinement: Confinement): Omit<View, "links"> {
    const granted = grantedBy(confinement);
    const own = realPaths(this.#places.hidden);
    const isOutside = (path: string): boolean => !isWithinAny(path, [...granted, ...realPaths(granted)]);
    const installs = programs.filter(isOutside).map((program) => installForImage(program, own));
    const opened = this.#opened(installs, confinement).filter(isOutside);
    const readable = [...confinement.readable, ...opened].filter((path) => !IMAGE_SYSTEM.test(path));
    const shut = [...own, ...SYSTEM_SECRETS, ...installs.flatMap((install) => install.shut), ...hostSockets()];
    const covered = readable.flatMap((place) => {
      const real = realPath(place) ?? place;
      const inside = realPaths(shut).filter((path) => path !== real && isWithin(path, real) && isOutside(path));
      return inside.map((path) => place + path.slice(real.length));
    });
    return { hidden: covered, readable, writable: confinement.writable };
  }

  #opened(installs: Installs[], { env }: Confinement): string[] {
    const paths = [...installs.flatMap(({ open }) => open), ...certificatePaths(env), ...this.#places.readable];
    return paths.filter((path) => existsSync(path));
  }

  #onPath(entries: string[], hidden: string[]): Installs {
    const key = entries.join(delimiter);
    const installs = this.#installsByPath.get(key) ?? installsOnPath(entries, hidden);
    this.#installsByPath.set(key, installs);
    return installs;
  }
}

/** On Linux that is everything but the system's own folders, which also puts the host's sockets out of sight. */
function privatePlaces(): string[] {
  if (process.platform !== "linux") return MACOS_PRIVATE;
  return childrenOf("/").filter((path) => !LINUX_SYSTEM.test(path) && !lstatSync(path).isSymbolicLink());
}

/** A read-only mount does not stop a connection, so a socket in an open folder is covered by name. */
function hostSockets(): string[] {
  if (process.platform !== "linux") return [];
  return [...new Set(readFileSync("/proc/net/unix", "utf8").match(/(?<= )\/.*$/gm))];
}

/** An earlier job could have left a link where a folder of its checkout is now granted. */
function grantedBy({ writable, readable }: Confinement): string[] {
  const granted = [...writable, ...readable].map((path) => resolve(path));
  for (const outer of granted) {
    for (const inner of granted.filter((path) => path !== outer && isWithin(path, outer))) {
      const real = realPath(inner);
      if (real === null || real === `${realPath(outer)}${inner.slice(outer.length)}`) continue;
      throw new PawlError(
        "sandbox-link",
        `${inner} is a link to ${real}, which the sandbox will not open.`,
        "Remove the link, then run `pawl resume`.",
      );
    }
  }
  return granted;
}

function deepest(path: string, places: string[]): number {
  return Math.max(0, ...places.filter((place) => isWithin(path, place)).map((place) => place.length));
}

/** Each mount costs time, so a path that another one already opens is left out. */
function outermost(paths: string[], hidden: string[]): string[] {
  return paths.filter((path) => deepest(dirname(path), paths) <= deepest(path, hidden));
}
