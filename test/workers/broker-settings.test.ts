import { chmodSync, existsSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { parseSecretReference } from "../../src/base/secret-reference.ts";
import { causeOf, statedWaitMs } from "../../src/workers/broker/provider-error.ts";
import { resolveBroker } from "../../src/workers/broker/resolve.ts";
import { diagnoseSecret, readSecret } from "../../src/workers/broker/secret.ts";
import { tempFolder, writeFile } from "./acp-rig.ts";

afterEach(() => void vi.unstubAllEnvs());

test("defaults come from the engine's first API, and what cannot work or would leak is refused", () => {
  expect(resolveBroker({}, ["anthropic", "openai"])).toEqual({
    api: "anthropic",
    key: { kind: "env", name: "ANTHROPIC_API_KEY" },
    url: "https://api.anthropic.com",
  });
  expect(resolveBroker({ url: "http://localhost:8080/v1/" }, ["openai"]).url).toBe("http://localhost:8080/v1");
  expect(() => resolveBroker({ api: "gemini" }, ["openai"])).toThrow("does not speak the gemini API");
  expect(() => resolveBroker({}, [])).toThrow("only with its own login");
  for (const url of [
    "http://a.example",
    "http://127.0.0.1.example",
    "a.example",
    "https://me:pw@a.example",
    "https://a.example?key=1",
  ]) {
    expect(() => resolveBroker({ url }, ["openai"])).toThrow(expect.objectContaining({ code: "broker-url" }));
  }
});

test("a variable is read without its line ending, and diagnosed without being shown", async () => {
  const reference = parseSecretReference("env:THE_KEY");
  expect(await diagnoseSecret(reference)).toMatchObject({
    status: "fail",
    cure: expect.stringContaining("Set THE_KEY"),
  });
  vi.stubEnv("THE_KEY", "\ufeffkey-1\r\n");
  expect(await readSecret(reference)).toBe("key-1");
  expect(await diagnoseSecret(reference)).toMatchObject({
    status: "pass",
    detail: expect.not.stringContaining("key-1"),
  });
  vi.stubEnv("THE_KEY", "key-1\nkey-2");
  await expect(readSecret(reference)).rejects.toThrow("several lines");
});

test.each([
  ["security", "keychain:models/me", "find-generic-password,-s,models,-a,me,-w"],
  ["op", "op://a/b/c", "read,--no-newline,op://a/b/c"],
])("%s is run to read a key, never to diagnose, and what it prints is not shown", async (program, text, args) => {
  const [bin, reference] = [tempFolder(), parseSecretReference(text)];
  const install = (script: string) =>
    chmodSync(writeFile(join(bin, program), `#!/bin/sh\n: > "$0.ran"\n${script}`), 0o755);
  vi.stubEnv("PATH", bin);
  expect(await diagnoseSecret(reference)).toMatchObject({ status: "fail" });
  install('IFS=,; echo "$*"');
  expect(await diagnoseSecret(reference)).toMatchObject({ status: "not_verified" });
  expect(existsSync(join(bin, `${program}.ran`))).toBe(false);
  expect(await readSecret(reference)).toBe(args);
  install("echo hunter2; echo hunter2 >&2; exit 1");
  await expect(readSecret(reference)).rejects.toMatchObject({
    message: `The key at ${text} cannot be read, because \`${program}\` did not give it.`,
  });
});

test.each([
  [429, "You exceeded your current quota, please check your plan and billing details.", "quota"],
  [
    429,
    'You exceeded your current quota "quotaId": "RequestsPerMinutePerProject", "retryDelay": "26s"',
    "rate-limit",
    26_000,
  ],
  [429, 'You exceeded your current quota "quotaId": "RequestsPerDayPerProject"', "quota"],
  [429, "Rate limit reached on tokens per min. Please try again in 1m2.5s. See /account/billing", "rate-limit", 62_500],
  [429, "Resource has been exhausted (e.g. check quota).", "rate-limit"],
  [429, "Request too large for this model on tokens per min", "engine-error"],
  [400, "You have reached your specified API usage limits.", "quota"],
  [400, "API key not valid. Please pass a valid API key.", "login"],
  [400, "Unknown tool rate_limit_authentication", "engine-error"],
  [403, "This project has no access to that model", "engine-error"],
  [529, "", "rate-limit"],
  [undefined, "exceeded retry limit, last status: 429", "rate-limit"],
  [undefined, "You've hit your usage limit. Try again in 2 hours 5 minutes.", "quota", 7_500_000],
  [undefined, "Invalid API key · Please run /login", "login"],
  [undefined, "The prompt is 429 tokens too long", "engine-error"],
])("%s %s means %s", (status, text, cause, waitMs = undefined) => {
  expect([causeOf(text, status), statedWaitMs(text)]).toEqual([cause, waitMs]);
});
