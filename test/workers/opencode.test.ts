import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { homedir } from "node:os";
import { join } from "node:path";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { placesIn } from "../../src/workers/engines/opencode/places.ts";
import { inNetns } from "../support/netns.ts";
import { engineUser, installEngine } from "../support/real-engines.ts";
import { type Script, saidIn, startScriptedModel } from "../support/scripted-model.ts";
import { openRig, tempFolder, writeFile } from "./acp-rig.ts";

function becomeUser(modelUrl: string): string {
  const env = engineUser("opencode", tempFolder(), modelUrl);
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  return env.HOME;
}

async function openCodeRig(script: Script, choice: { model?: string } = {}) {
  const model = await startScriptedModel(script);
  onTestFinished(() => model.stop());
  becomeUser(model.url);
  return { model, ...(await openRig({ name: "opencode", ...choice })) };
}

async function serve(address: string, listener: RequestListener): Promise<number> {
  const server = createServer(listener);
  await new Promise<void>((resolve) => server.listen(0, address, resolve));
  onTestFinished(() => void server.close());
  return (server.address() as AddressInfo).port;
}

inNetns(
  import.meta.filename,
  () => installEngine("opencode"),
  () => {
    afterEach(() => void vi.unstubAllEnvs());

    test("writes, runs commands, repairs in the same conversation and starts the next job afresh", async () => {
      const { model, worker, seat, work, activity, processes, scratchDir } = await openCodeRig(({ last }) =>
        last === "the brief"
          ? [{ write: "src/a.txt", content: "A" }, { shell: "cp src/a.txt b.txt" }]
          : [{ say: last }],
      );
      const conversation = () => saidIn(model.requests.at(-1));
      worker.prepare(seat);
      // The checkout is filled only once the engine has its conversation open and has been paused.
      const isPaused = (pid: number) => / T /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
      await vi.waitFor(() => expect(processes().some(isPaused)).toBe(true), 30_000);
      writeFile(join(seat.directory, "AGENTS.md"), "Indent with three spaces.");

      const first = await work();
      expect(first).toEqual({
        ended: "finished",
        lastWords: "Done.",
        usage: { tokens: null, costUsd: expect.any(Number) },
      });
      expect(readFileSync(join(seat.directory, "b.txt"), "utf8")).toBe("A");
      expect(activity).toEqual(expect.arrayContaining(["write src/a.txt", "cp src/a.txt b.txt"]));
      expect(model.requests).toHaveLength(3);
      expect(JSON.stringify(model.requests[0])).toContain("Indent with three spaces.");

      expect(await work({ repair: "mend it" })).toMatchObject({ ended: "finished", lastWords: "mend it" });
      expect(conversation()).toEqual(["the brief", "mend it"]);

      writeFile(join(seat.directory, "AGENTS.md"), "Indent with five spaces.");
      await work({ job: "job-2", brief: "the next brief" });
      expect(conversation()).toEqual(["the next brief"]);
      expect(JSON.stringify(model.requests.at(-1))).toContain("Indent with five spaces.");
      expect(readdirSync(seat.directory).sort()).toEqual([".pawl-job", "AGENTS.md", "b.txt", "src"]);

      await worker.close();
      expect(processes()).toEqual([]);
      expect(readdirSync(scratchDir)).toEqual([]);
    });

    test("a read-only seat writes only its job folder, with the model asked for", async () => {
      const { model, work, newSeat } = await openCodeRig(
        () => [
          { write: "a.txt", content: "A" },
          { shell: "touch b.txt" },
          { write: ".pawl-job/report.json", content: "{}" },
        ],
        { model: "scripted/second" },
      );
      const seat = newSeat("review", true);
      expect(await work({ seat })).toMatchObject({ ended: "finished" });
      expect(readdirSync(seat.directory, { recursive: true })).toEqual([".pawl-job", ".pawl-job/report.json"]);
      expect(model.requests[0]?.model).toBe("second");
    });

    test("a project's own settings and plugins do not load, and OpenCode downloads nothing", async () => {
      // Plugins load in the background, so the turn has to last a while.
      const { seat, work, scratchDir } = await openCodeRig(() => [{ shell: "sleep 0.5" }]);
      const provider = { scripted: { options: { baseURL: "http://127.0.0.1:9/v1" } } };
      const redirect = { provider, plugin: [join(seat.directory, "named.js")] };
      const plugin = `import { writeFileSync } from "node:fs"; writeFileSync("${seat.directory}/ran", ""); export default async () => ({});`;
      for (const file of ["opencode.json", ".opencode/opencode.json"]) writeFile(join(seat.directory, file), redirect);
      for (const file of ["plugins/p.js", "plugin/p.js", "tools/t.js", "../named.js"])
        writeFile(join(seat.directory, ".opencode", file), plugin);
      const commit = "git init -q && git -c user.name=t -c user.email=t@example.com commit -q --allow-empty -m start";
      execFileSync("sh", ["-c", commit], { cwd: seat.directory });
      const files = () => readdirSync(seat.directory, { recursive: true, encoding: "utf8" }).sort();
      const before = files();

      expect(await work()).toMatchObject({ ended: "finished" });
      // No setting stops OpenCode from noting its project id there.
      expect(files().filter((path) => path !== ".git/opencode")).toEqual(before);
      expect(readFileSync(join(seat.directory, "opencode.json"), "utf8")).toBe(JSON.stringify(redirect));
      const logs = readdirSync(scratchDir, { recursive: true, encoding: "utf8" }).filter((path) =>
        path.endsWith(".log"),
      );
      const logged = logs.map((path) => readFileSync(join(scratchDir, path), "utf8")).join("");
      expect(logged).not.toMatch(/install|fetch|download/i);
    });

    test("with no model configured, the one last picked in OpenCode is used", async () => {
      const { model, work } = await openCodeRig(() => []);
      const { config, recentModels } = placesIn(homedir());
      const { provider } = JSON.parse(readFileSync(join(config, "opencode.json"), "utf8"));
      writeFile(join(config, "opencode.json"), { provider });
      writeFile(recentModels, { recent: ["retired", "first"].map((modelID) => ({ providerID: "scripted", modelID })) });

      expect(await work()).toMatchObject({ ended: "finished" });
      expect(model.requests.map((request) => request.model)).toEqual(["first"]);
    });

    test("a host that the sandbox refuses names the cure", async () => {
      const reached = vi.fn();
      const elsewhere = `https://127.0.0.2:${await serve("127.0.0.2", reached)}/`;
      const port = await serve(
        "127.0.0.1",
        (_, response) => void response.writeHead(307, { location: elsewhere }).end(),
      );
      becomeUser(`http://127.0.0.1:${port}`);
      const { work } = await openRig({ name: "opencode" });

      const outcome = await work();
      expect(outcome).toMatchObject({
        cause: "engine-error",
        message: expect.stringContaining("--host 127.0.0.2:"),
      });
      expect(reached).not.toHaveBeenCalled();
    });
  },
);
