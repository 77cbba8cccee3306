// An image made from this machine's own files, in a Podman store of the test's own. No registry is asked.
import { execFileSync, type SpawnOptions } from "node:child_process";
import { chmodSync, chownSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { beforeAll } from "vitest";
import { findProgram } from "../../src/sandbox/paths.ts";
import type { ContainerChoice } from "../../src/sandbox/sandbox.ts";

const PROGRAMS = ["sh", "cat", "env", "ls", "mkdir", "setsid", "sleep", "true"];

/** What `useImage` has made for this test file. */
export const inUse: { choice?: ContainerChoice; podman?: (...words: string[]) => string } = {};

export function useImage(): void {
  beforeAll(() => {
    const { image, env, podman, remove } = makeImage();
    Object.assign(process.env, env);
    Object.assign(inUse, { choice: { image, runtime: "podman" }, podman });
    return remove;
  });
}

/** `user` is who will use the store, if not the one who runs the tests. */
export function makeImage(user: Pick<SpawnOptions, "uid" | "gid"> = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "podman-")));
  const { uid = process.getuid(), gid = process.getgid() } = user;
  for (const folder of [root, join(root, "run")]) {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    chownSync(folder, uid, gid);
  }
  const env = {
    CONTAINERS_CONF: join(root, "containers.conf"),
    CONTAINERS_STORAGE_CONF: join(root, "storage.conf"),
    XDG_RUNTIME_DIR: join(root, "run"),
    XDG_DATA_HOME: root,
  };
  // crun refuses a machine that has both versions of cgroups.
  const engine = `runtime = "runc"\ncgroup_manager = "cgroupfs"\nevents_logger = "none"\ntmp_dir = "${root}/run/libpod"`;
  writeFileSync(
    env.CONTAINERS_CONF,
    `[engine]\n${engine}\nlock_type = "file"\n[network]\nnetwork_config_dir = "${root}/net"\n`,
  );
  writeFileSync(
    env.CONTAINERS_STORAGE_CONF,
    `[storage]\ndriver = "overlay"\ngraphroot = "${root}/store"\nrunroot = "${root}/run/store"\n`,
  );
  const podman = (...words: string[]): string =>
    execFileSync("podman", words, {
      ...user,
      cwd: root,
      env: { PATH: process.env.PATH, HOME: root, ...env },
      encoding: "utf8",
      stdio: "pipe",
    }).trim();

  const archive = join(root, "image.tar");
  pack(archive);
  chmodSync(archive, 0o644);
  const path = [...new Set([dirname(process.execPath), "/usr/bin", "/bin"])].join(":");
  podman("import", "--quiet", "--change", `ENV PATH=${path}`, archive, "localhost/pawl-test:latest");
  rmSync(archive);
  const image = `sha256:${podman("image", "inspect", "--format", "{{.Id}}", "localhost/pawl-test:latest")}`;
  return {
    image,
    env,
    podman,
    remove(): void {
      podman("rmi", "--all", "--force");
      // Ends the process that holds a rootless user's namespace.
      podman("system", "migrate");
      rmSync(root, { recursive: true, force: true });
    },
  };
}

/** Node, npm, a shell and a few tools, each where this machine has it, with the libraries that they load. */
function pack(archive: string): void {
  const programs = [
    process.execPath,
    "/bin/sh",
    "/usr/bin/env",
    ...PROGRAMS.map((name) => findProgram(name, "/usr/bin:/bin")),
  ];
  const libraries = execFileSync("ldd", programs, { encoding: "utf8" }).match(/\/\S+(?= \(0x)/g);
  const npm = dirname(dirname(realpathSync(findProgram("npm"))));
  const extras = mkdtempSync(join(tmpdir(), "extras-"));
  mkdirSync(join(extras, "bin"));
  mkdirSync(join(extras, "etc"));
  writeFileSync(join(extras, "bin/npm"), `#!/bin/sh\nexec node ${npm}/bin/npm-cli.js "$@"\n`, { mode: 0o755 });
  const files = [...new Set([...programs, ...libraries, npm])].map((file) => file.slice(1));
  const options = ["--dereference", "--hard-dereference", "--owner=0", "--group=0", "--exclude=docs", "--exclude=man"];
  execFileSync("tar", ["-cf", archive, ...options, "-C", extras, "bin", "etc", "-C", "/", ...files]);
  rmSync(extras, { recursive: true });
}
