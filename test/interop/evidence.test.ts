import { generateKeyPairSync } from "node:crypto";
import {
  appendFileSync,
  chmodSync,
  cpSync,
  existsSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { crypto, dsse } from "@sigstore/core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { digestOf } from "../../src/base/digest.ts";
import { verifyEvidence } from "../../src/interop/verify-evidence.ts";
import { TOTAL } from "../support/honest-work.mjs";
import { CART, World, writeFiles } from "../support/world.mjs";

const SECRET = "s3cr3t-0f-the-user-4711";
const world = new World({ files: { ...CART, ".env": `KEY=${SECRET}\n`, ".gitignore": "build/\n" } });
const [file, key, merged] = ["evidence.json", "key.pem", "merged"].map((name) => join(world.root, name));
const SUBMODULES = ["-c", "protocol.file.allow=always"];
let [record, early, description] = [];

/** One run, whose branch is squashed into a clone. The clone is then given the work that was never committed. */
beforeAll(async () => {
  const library = join(world.root, "library");
  world.git("init", "-q", library);
  writeFiles(library, { "lib.txt": "shared\n" });
  world.git("-C", library, "add", "-A");
  world.git("-C", library, "commit", "-qm", "Begin");
  world.git(...SUBMODULES, "submodule", "add", "-q", library, "vendor");
  symlinkSync("notes.txt", join(world.workspace, "link"));
  world.commit();
  world.write({ "draft.txt": "uncommitted\n" });
  world.env.SHOP_TOKEN = SECRET;
  const agent = world.agent(({ job, report }) => {
    if (job.writesSource) report.summary = `Ask @everyone <img src=x> about ${process.cwd()}/src/total.js`;
    if (job.kind === "review" && job.stage === "requirements-analysis")
      report.findings = [{ severity: "minor", where: "FR1", problem: "Vague, see [this](//a.org)", fix: "Say more." }];
  });
  const task = `Fix /api/total in ${world.workspace}/src, like ${library}/lib.txt, using ${SECRET}`;
  await world.json("run", task, "--profile", "bugfix", "--approve", "plan", ...agent);
  early = await world.json("export");
  const { branch, run } = await world.json("decide", "approve", "--accept", "all", "--actor", "@ann", "--resume");
  record = `aidlc/spaces/default/intents/${run}`;
  const [text, pem] = await Promise.all(
    [[], ["--public-key"], ["--evidence", file]].map((words) => world.pawl("export", ...words)),
  );
  description = text.out;
  writeFileSync(key, pem.out);
  world.git(...SUBMODULES, "clone", "-q", "--recurse-submodules", ".", merged);
  world.git("-C", merged, "merge", "-q", "--squash", `origin/${branch.name}`);
  world.git("-C", merged, "commit", "-qm", "Squashed");
  writeFiles(merged, { "draft.txt": "uncommitted\n" });
}, 60_000);
afterAll(() => world.remove());

async function problemsAfter(change, options = {}) {
  const source = mkdtempSync(join(world.root, "copy-"));
  cpSync(merged, source, { recursive: true, verbatimSymlinks: true });
  change((path) => join(source, path), source);
  const asked = { file, key, source, policyApprovals: true, allowLineEndings: false, ...options };
  return (await verifyEvidence(asked)).problems.map(({ kind, where }) => `${kind} ${where}`);
}

test("a run is exported only once it is completed", () => {
  expect([early.code, early.error.code]).toEqual([2, "not-completed"]);
});

test("the description gives real results and says who decided, and the agent's words stay text", () => {
  expect(description).toContain("Ask `@everyone` `<img` `src=x>` about");
  expect(description).toMatch(/`npm test`: 2 passed, 0 failed, exit code 0/);
  expect(description).toContain("`R-01` (minor) FR1 Vague, see `[this](//a.org)`");
  expect(description).toContain("The result: **approve**, `@ann`, by a command");
  expect(description).toContain("Before code: **approve**, by a policy (`--approve plan`), not a person");
  expect(description).toMatch(/: usage unknown\.\n$/);
});

test("Sigstore's DSSE code verifies the envelope, which holds no secret and no path of this machine", () => {
  const { payloadType, payload, signatures } = JSON.parse(readFileSync(file, "utf8"));
  const body = Buffer.from(payload, "base64");
  const publicKey = crypto.createPublicKey(readFileSync(key, "utf8"));
  const holds = (bytes) =>
    crypto.verify(dsse.preAuthEncoding(payloadType, bytes), publicKey, Buffer.from(signatures[0].sig, "base64"));
  expect([payloadType, holds(body), holds(body.subarray(1))]).toEqual(["application/vnd.in-toto+json", true, false]);
  const { _type, subject, predicate } = JSON.parse(body.toString());
  expect(_type).toBe("https://in-toto.io/Statement/v1");
  expect(subject).toContainEqual({ name: "src/total.js", digest: { sha256: digestOf(TOTAL) } });
  expect(predicate.task).toBe("Fix /api/total in ./src, like [path], using [redacted]");
  for (const hidden of [world.root, SECRET, digestOf(`KEY=${SECRET}\n`), '".env"'])
    expect(`${body}${description}`).not.toContain(hidden);
});

test("a squash merge verifies with no home, unless approvals by policy are refused", async () => {
  const HOME = mkdtempSync(join(world.root, "stranger-"));
  const verify = (...words) => world.start(["verify", file, ...words], { cwd: merged, env: { HOME } }).done;
  const [plain, strict, keyless] = await Promise.all([
    verify("--key", key),
    verify("--key", key, "--no-policy-approvals"),
    verify(),
  ]);
  expect([plain.code, plain.out]).toEqual([0, expect.stringMatching(/^Verified: .*not compared: \.env\n$/s)]);
  expect([strict.code, strict.out]).toEqual([1, expect.stringContaining("Before code was approved by a policy")]);
  expect([keyless.code, existsSync(join(HOME, ".pawl"))]).toEqual([2, false]);
});

test("one more byte in any file of source, documents or record fails, and is named", async () => {
  const { subject } = JSON.parse(Buffer.from(JSON.parse(readFileSync(file, "utf8")).payload, "base64").toString());
  const names = subject.map(({ name }) => name).filter((name) => !["link", ".gitmodules"].includes(name));
  const document = `${record}/inception/requirements-analysis/requirements.md`;
  expect(names).toEqual(expect.arrayContaining(["vendor/lib.txt", document, `${record}/audit/pawl.md`]));
  const problems = await problemsAfter((at) => {
    for (const name of names) appendFileSync(at(name), "\n");
  });
  expect(problems).toEqual(names.map((name) => `changed ${name}`));
});

test("files that are added, missing or of another kind fail, and ignored or local secret ones do not", async () => {
  const problems = await problemsAfter((at, source) => {
    writeFiles(source, { "src/more.js": "", [`${record}/approval.md`]: "", ".envrc": "", "build/out.js": "" });
    writeFiles(source, { ".env.local": "A=1", ".env": "KEY=other" });
    world.git("-C", source, "add", ".envrc");
    for (const path of ["draft.txt", "vendor/lib.txt", "link"]) rmSync(at(path));
    writeFileSync(at("link"), "notes.txt");
    chmodSync(at("notes.txt"), 0o755);
  });
  expect(problems.sort()).toEqual([
    "added .envrc",
    `added ${record}/approval.md`,
    "added src/more.js",
    "missing draft.txt",
    "missing vendor/lib.txt",
    "mode link",
    "mode notes.txt",
  ]);
});

test("converted line endings are told apart, and pass only when allowed", async () => {
  const convert = (at) => writeFileSync(at("notes.txt"), "one\r\n");
  expect(await problemsAfter(convert)).toEqual(["line-endings notes.txt"]);
  expect(await problemsAfter(convert, { allowLineEndings: true })).toEqual([]);
});

test("a folder with no git verifies, with the evidence inside it", async () => {
  const source = join(world.root, "archive");
  cpSync(merged, source, { recursive: true, verbatimSymlinks: true, filter: (path) => !path.endsWith("/.git") });
  const inside = join(source, "evidence.json");
  writeFileSync(inside, `\uFEFF${readFileSync(file, "utf8").replaceAll("\n", "\r\n")}`);
  expect((await verifyEvidence({ file: inside, key, source, policyApprovals: true })).problems).toEqual([]);
});

test("an altered statement, another key and a file that is no envelope are refused", async () => {
  const envelope = JSON.parse(readFileSync(file, "utf8"));
  const forged = Buffer.from(envelope.payload, "base64").toString().replace('"policy"', '"terminal"');
  const { publicKey } = generateKeyPairSync("ed25519");
  writeFiles(world.root, {
    "forged.json": JSON.stringify({ ...envelope, payload: Buffer.from(forged).toString("base64") }),
    "junk.json": JSON.stringify({ ...envelope, payload: `!${envelope.payload}` }),
    "other.pem": publicKey.export({ type: "spki", format: "pem" }),
  });
  const verify = (options) => verifyEvidence({ file, key, source: merged, policyApprovals: true, ...options });
  for (const options of [{ file: join(world.root, "forged.json") }, { key: join(world.root, "other.pem") }])
    expect(await verify(options)).toMatchObject({ verified: false, run: null, problems: [{ kind: "signature" }] });
  await expect(verify({ file: join(world.root, "junk.json") })).rejects.toMatchObject({ code: "bad-evidence" });
  await expect(verify({ key: file })).rejects.toMatchObject({ code: "bad-key" });
});
