import { type ChildProcessByStdio, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { mkdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Writable } from "node:stream";
import { realPath } from "./paths.ts";

export const MARK_VARIABLE = "PAWL_PROCESS";

/** Its input ends when Pawl does, however that happens. The last line read names the process groups then alive. */
const SCRIPT = `
trap '' HUP INT TERM
while read -r line; do groups=$line; done
marked() {
  if [ -r /proc/self/environ ]; then grep -lsa "${MARK_VARIABLE}=$1" /proc/[0-9]*/environ | cut -d/ -f3
  else ps -axEww -o pid=,command= | awk -v id="$1" 'index($0, "${MARK_VARIABLE}=" id) { print $1 }'; fi
}
if [ -n "$groups" ]; then
  for group in $groups; do kill -s KILL -- "-$group"; done
  for round in 1 2 3 4 5; do
    pids=$(marked "$1"); [ -n "$pids" ] || break
    kill -s KILL $pids
  done
  if [ -n "$3" ]; then
    for container in $("$3" ps --all --quiet --filter "name=pawl-$1"); do "$3" rm --force --volumes "$container"; done
  fi
fi
rm -rf "$2" || { chmod -R u+rwx "$2"; rm -rf "$2"; }
`;

/** A small shell that outlives Pawl just long enough to end one sandbox's processes and remove its temp folder. */
export class Warden {
  /** Begins the mark of every process that it answers for. */
  readonly id = randomBytes(6).toString("hex");
  readonly directory = join(shortTempRoot(), `pawl-${this.id}`);
  readonly #groups = new Set<number>();
  readonly #shell: ChildProcessByStdio<Writable, null, null>;
  readonly #ended: Promise<unknown>;

  /** With a container runtime, it also removes the containers whose names begin like its folder's. */
  constructor(runtime = "") {
    this.#shell = spawn("/bin/sh", ["-c", SCRIPT, "pawl-warden", this.id, this.directory, runtime], {
      cwd: "/",
      detached: true,
      env: { ...(runtime && process.env), PATH: "/usr/bin:/bin:/usr/sbin:/sbin:/run/current-system/sw/bin" },
      stdio: ["pipe", "ignore", "ignore"],
    });
    this.#ended = new Promise((resolve) => this.#shell.once("exit", resolve).once("error", resolve));
    // If someone ends the warden, Pawl still ends its own processes in the ordinary way.
    this.#shell.stdin.on("error", () => {});
    this.#shell.unref();
    mkdirSync(this.directory, { mode: 0o700 });
  }

  watch(group: number): void {
    this.#groups.add(group);
    this.#report();
  }

  forget(group: number): void {
    this.#groups.delete(group);
    this.#report();
  }

  async dismiss(): Promise<void> {
    this.#shell.ref();
    this.#shell.stdin.end();
    await this.#ended;
  }

  #report(): void {
    this.#shell.stdin.write(`${[...this.#groups].join(" ")}\n`);
  }
}

/** A socket's path has room for about 100 bytes, and the library puts it in a script unquoted. */
function shortTempRoot(): string {
  const preferred = realPath(tmpdir()) ?? "";
  return /^[\w./-]{1,40}$/.test(preferred) ? preferred : (realPath("/tmp") ?? "/tmp");
}
