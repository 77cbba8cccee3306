import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { sandboxProblem } from "../../src/sandbox/open.ts";
import { environmentContract, fileContract } from "./files.contract.ts";
import { inUse, useImage } from "./image.ts";
import { networkContract } from "./network.contract.ts";
import { processContract } from "./processes.contract.ts";
import { plant, scene } from "./scene.ts";

useImage();

describe("the contract of every sandbox", () => {
  for (const contract of [fileContract, networkContract, environmentContract, processContract]) contract("container");
});

test("a container has a read-only root, no capabilities, no new privileges and limits, and its files are the user's", async () => {
  const { checkout, open } = scene();
  const { run } = await open("container");
  const limits =
    "/sys/fs/cgroup/pids.max /sys/fs/cgroup/pids/pids.max /sys/fs/cgroup/memory.max /sys/fs/cgroup/memory/memory.limit_in_bytes";

  const { out, err } = await run(`echo x > /etc/new; echo x > made; cat /proc/self/status ${limits}`);

  expect(err).toContain("/etc/new: Read-only file system");
  expect(out).toMatch(/CapEff:\t0+\nCapBnd:\t0+\n.*NoNewPrivs:\t1/s);
  if (process.getuid() === 0) expect(out).toMatch(/\n1024\n4294967296$/);
  expect(statSync(join(checkout, "made")).uid).toBe(process.getuid());
});

test("a program that the image lacks is mounted from this machine", async () => {
  const { run } = await scene().open("container");
  expect((await run("command -v uname")).code).not.toBe(0);
  expect((await run(["uname"])).out).toBe("Linux");
});

test("a tag is refused with a command that finds its digest, and nothing is pulled", async () => {
  const problemOf = (image: string) =>
    sandboxProblem({ isolation: "container", container: { image, runtime: "podman" } });
  const tagged = await problemOf("localhost/pawl-test:latest");
  expect(tagged.code).toBe("image-not-pinned");
  const words = /`podman (.*)`/.exec(tagged.fix)[1].replaceAll("'", "").split(" ");
  expect(inUse.podman(...words)).toBe(inUse.choice.image);

  const absent = `localhost/absent@sha256:${"0".repeat(64)}`;
  expect(await problemOf(absent)).toMatchObject({
    message: expect.stringContaining("not on this machine"),
    fix: expect.stringContaining(`podman pull ${absent}`),
  });
  expect(await sandboxProblem({ isolation: "container" })).toMatchObject({ code: "no-image" });
});

test("Docker is given none of Podman's own options, and only the limits that it supports", async () => {
  const { root } = scene();
  const info = JSON.stringify({ PidsLimit: true, MemoryLimit: false, SecurityOptions: ["name=rootless"] });
  plant(root, {
    docker: `#!/bin/sh\ncase $1 in info) echo '${info}';; run) echo "$@" > ${root}/asked; echo sh;; esac`,
  });
  const container = { image: inUse.choice.image, runtime: join(root, "docker") };

  expect((await sandboxProblem({ isolation: "container", container })).message).toBe(
    "The image has no node on its PATH.",
  );

  const asked = readFileSync(join(root, "asked"), "utf8");
  expect(asked).toContain("--user=0:0 --pids-limit=1024 sha256:");
  expect(asked).not.toMatch(/--pid=|--memory|--ulimit/);
});
