import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import type { Isolation } from "../../src/sandbox/sandbox.ts";
import { scene, serve } from "./scene.ts";

const direct = (host: string) => [
  "node",
  "-e",
  `fetch("http://${host}").then((r) => r.text()).then(console.log, () => console.log("unreachable"))`,
];
const proxied = (host: string) => [
  "node",
  "-e",
  `const { hostname, port } = new URL(process.env.HTTP_PROXY);
   http.get({ hostname, port, path: "http://${host}/", headers: { host: "${host}" } }, (r) => r.pipe(process.stdout));`,
];

export function networkContract(isolation: Isolation): void {
  test("each process reaches its own hosts and no others, across sandboxes open at once", async () => {
    const { open } = scene();
    const first = await serve((_, response) => response.end("first"), "127.0.0.2");
    const second = await serve((_, response) => response.end("second"), "127.0.0.2");
    const [a, b] = await Promise.all([open(isolation), open(isolation)]);

    const results = await Promise.all([
      a.run(proxied(first), { hosts: [first] }),
      a.run(proxied(second), { hosts: [first] }),
      b.run(proxied(second), { hosts: [second] }),
      b.run(direct(second)),
    ]);

    expect(results.map(({ out }) => out)).toEqual([
      "first",
      `Pawl's sandbox refused ${second}. The user can allow it with \`pawl grant --host ${second}\`.`,
      "second",
      "unreachable",
    ]);
    await a.sandbox.close();
    expect((await b.run(proxied(second), { hosts: [second] })).out).toBe("second");
  });

  test("a port on the host's loopback answers only where it is granted", async () => {
    const { run } = await scene().open(isolation);
    const granted = await serve((_, response) => response.end("granted"));
    const other = await serve((_, response) => response.end("other"));
    expect((await run(direct(granted), { hosts: [granted] })).out).toBe("granted");
    expect((await run(direct(other), { hosts: [granted] })).out).toBe("unreachable");
  });

  test("the user's own proxy carries the traffic, and the process never sees its password", async () => {
    const { open } = scene();
    const upstream = await serve((request, response) => response.end(`via proxy ${request.url}`));
    for (const name of ["HTTP_PROXY", "HTTPS_PROXY"]) vi.stubEnv(name, `http://me:secret@${upstream}`);
    const { run } = await open(isolation);
    const hosts = ["*.models.test"];
    expect((await run(proxied("api.models.test"), { hosts })).out).toBe("via proxy http://api.models.test/");
    expect((await run(["env"], { hosts })).out).not.toContain("secret");
  });

  test("the host's unix sockets are out of reach, even in a folder on PATH", async () => {
    const { root, home, open } = scene();
    mkdirSync(join(home, "tools"));
    vi.stubEnv("PATH", `${home}/tools:${process.env.PATH}`);
    const { run } = await open(isolation);
    for (const path of [join(root, "a.sock"), join(home, "tools/b.sock")]) {
      const server = createServer((socket) => socket.end("reached")).listen(path);
      onTestFinished(() => void server.close());
      await once(server, "listening");
      const script = `net.connect(${JSON.stringify(path)}).on("error", () => console.log("refused")).pipe(process.stdout)`;
      expect((await run(["node", "-e", script])).out).toBe("refused");
    }
  });

  test.each(["{ port: 0 }", "{ path: os.tmpdir() + '/own.sock' }"])(
    "a process can serve itself on %s",
    async (where) => {
      const { run } = await scene().open(isolation);
      const script = `const server = net.createServer((socket) => { socket.end("own"); server.close(); }).listen(${where}, () => {
    const address = server.address();
    net.connect(address.port ?? address).pipe(process.stdout);
  });`;
      expect((await run(["node", "-e", script])).out).toBe("own");
    },
  );

  test("a refusal names the host and the way out, and policy outranks the list", async () => {
    const { run } = await scene().open(isolation);
    let requests = 0;
    const [listed, port] = [await serve(() => requests++, "127.0.0.2"), await serve(() => requests++)];
    const refused: string[] = [];
    const rules = { hosts: [listed], forbids: (host) => host === listed, onRefused: (host) => refused.push(host) };
    const script = `const { hostname, port } = new URL(process.env.HTTP_PROXY);
    const ask = (options) => new Promise((done) =>
      http.request({ hostname, port, ...options }, done).on("connect", done).end());
    (async () => {
      for (const path of ["${listed}", "${port}"]) console.log((await ask({ method: "CONNECT", path })).statusMessage);
      console.log((await ask({ path: "http://${listed}/" })).statusCode);
      process.exit();
    })();`;

    expect((await run(["node", "-e", script], rules)).out.split("\n")).toEqual([
      `Policy forbids ${listed}. No grant lifts that. \`pawl policy\` shows the rule.`,
      `Pawl's sandbox refused ${port}. The user can allow it with \`pawl grant --port ${port.split(":")[1]}\`.`,
      "403",
    ]);
    expect([refused, requests]).toEqual([[listed, port, listed], 0]);
  });
}
