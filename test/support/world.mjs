// A user's machine in a temporary folder: a HOME, a workspace and Pawl's home, with the built `pawl` to run there.
import { execFileSync, spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { MANIFEST } from "./honest-work.mjs";

export const PAWL = join(import.meta.dirname, "../../dist/pawl.js");

export const CART = {
  "package.json": MANIFEST,
  "src/total.js": "export const total = (prices) => prices.reduce((sum, price) => sum + price);\n",
  "notes.txt": "one\n",
};

export function writeFiles(folder, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
}

export class World {
  constructor({ files = CART, git = true, folder = "cart" } = {}) {
    this.root = realpathSync(mkdtempSync(join(tmpdir(), "pawl-test-")));
    this.workspace = join(this.root, folder);
    this.home = join(this.root, "user/.pawl");
    this.env = { PATH: process.env.PATH, HOME: join(this.root, "user"), USER: "tester" };
    mkdirSync(this.workspace, { recursive: true });
    mkdirSync(this.env.HOME);
    this.write(files);
    if (git) this.git("init", "-q", "-b", "main");
    if (git && Object.keys(files).length > 0) this.commit();
  }

  write(files) {
    writeFiles(this.workspace, files);
  }

  read(path) {
    return readFileSync(join(this.workspace, path), "utf8");
  }

  git(...words) {
    const settings = ["-c", "user.name=Tester", "-c", "user.email=tester@pawl.invalid", "-c", "gc.auto=0"];
    const options = { cwd: this.workspace, env: this.env, encoding: "utf8", stdio: "pipe", maxBuffer: 2 ** 30 };
    return execFileSync("git", [...settings, ...words], options).trimEnd();
  }

  commit(message = "Work") {
    this.git("add", "-A");
    this.git("commit", "-qm", message);
  }

  /**
   * The options that start a scripted agent. It works honestly, except where `twist` changes the `files` and `report`
   * that it is about to write. `twist` runs in the sandbox, from its text, so it can use nothing from the test.
   */
  agent(twist = () => {}, units = undefined) {
    const folder = mkdtempSync(join(this.root, "agent-"));
    const support = (name) => readFileSync(join(import.meta.dirname, name), "utf8");
    const behaviour = `import * as fs from "node:fs";
      import { execSync, spawn } from "node:child_process";
      import { dirname } from "node:path";
      ${support("honest-work.mjs")}
      export default async (turn) => {
        const job = JSON.parse(fs.readFileSync(".pawl-job/job.json", "utf8"));
        const work = { ...turn, ...workFor(job, ${JSON.stringify(units)}), job, fs, spawn, execSync };
        const outcome = await (${twist})(work);
        if (work.report) work.files[job.report] = JSON.stringify(work.report);
        for (const [path, content] of Object.entries(work.files)) {
          fs.mkdirSync(dirname(path), { recursive: true });
          fs.writeFileSync(path, content);
        }
        return outcome?.usage ? outcome : undefined;
      };`;
    writeFiles(folder, { "agent.mjs": support("scripted-agent.mjs"), "behaviour.mjs": behaviour });
    return ["--engine-command", `node ${folder}/agent.mjs ${folder}/behaviour.mjs`];
  }

  start(words, { cwd = this.workspace, env = {}, node = [] } = {}) {
    const options = { cwd, env: { ...this.env, ...env }, stdio: ["ignore", "pipe", "pipe"] };
    const child = spawn(process.execPath, [...node, PAWL, ...words], options);
    const exit = new Promise((resolve) => child.on("exit", (code, signal) => resolve(code ?? signal)));
    const done = Promise.all([exit, text(child.stdout), text(child.stderr)]).then(([code, out, err]) => ({
      code,
      out,
      err,
    }));
    return { child, done };
  }

  pawl(...words) {
    return this.start(words).done;
  }

  /** A command's JSON, with its exit code as `code`. */
  async json(...words) {
    const { code, out, err } = await this.pawl(...words, "--json");
    if (!out) throw new Error(`pawl ${words.join(" ")} ended with ${code}: ${err}`);
    return Object.assign(JSON.parse(out), { code });
  }

  async events(...run) {
    return (await this.json("log", ...run)).events;
  }

  /** The command lines of the processes that have anything to do with this world. */
  processes() {
    const lines = execFileSync("ps", ["-Aww", "-o", "pid=,stat=,args="], { encoding: "utf8" }).split("\n");
    const inside = (pid) => {
      try {
        return readFileSync(`/proc/${pid}/environ`, "utf8").includes(this.root);
      } catch {
        return false;
      }
    };
    return lines.filter(
      (line) => !/^\s*\d+ Z/.test(line) && (line.includes(this.root) || inside(Number.parseInt(line, 10))),
    );
  }

  /** Every file of the workspace and its repository but Pawl's own, with its content. */
  fingerprint() {
    const entries = readdirSync(this.workspace, { recursive: true, withFileTypes: true }).filter((entry) =>
      entry.isFile(),
    );
    const paths = entries.map((entry) => join(entry.parentPath, entry.name));
    const theirs = paths.filter((path) => !/\/\.pawl\/open\/|\/\.git\/objects\/|\/refs\/heads\/pawl\//.test(path));
    return Object.fromEntries(theirs.sort().map((path) => [path, readFileSync(path, "base64")]));
  }

  remove() {
    rmSync(this.root, { recursive: true, force: true, maxRetries: 3 });
  }
}
