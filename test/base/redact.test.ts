import { generateKeyPairSync } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createRedactor, type Redactor, secretsAmong } from "../../src/base/redact.ts";

const random = (length: number): string => "aB3xK9mQ7zT1".repeat(20).slice(0, length);
const KNOWN = 'hunter2/"quoted" 9';
const PEM = generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" }).toString().trim();
const SHAPED = [
  `sk-ant-api03-${random(90)}`,
  `sk-${"0f3a".repeat(8)}`,
  `AIza${random(35)}`,
  `ghp_${random(36)}`,
  `github_pat_${random(80)}`,
  `npm_${random(36)}`,
  `xoxb-1234-${random(24)}`,
  `AKIA${"Q7ZT".repeat(4)}`,
  `eyJ${random(20)}.eyJ${random(40)}.${random(43)}`,
  PEM,
  PEM.replaceAll("\n", "\r\n"),
  PEM.replaceAll("\n", "\\n"),
];

function streamed(redactor: Redactor, text: string, sizes: number[]): string {
  const stream = redactor.stream();
  let result = "";
  for (let at = 0, index = 0; at < text.length; index++) {
    const size = sizes[index % sizes.length] ?? 1;
    result += stream.push(text.slice(at, at + size));
    at += size;
  }
  return result + stream.end();
}

test("well-known shapes go, and the text around them stays", () => {
  const { redact } = createRedactor([]);
  for (const secret of SHAPED) expect(redact(`key="${secret}", next`)).toBe('key="[redacted]", next');
  expect(redact(`"one\\n${SHAPED[0]}"`)).toBe('"one\\n[redacted]"');
  expect(redact("postgres://app:s3c@ret@db:5432/x")).toBe("postgres://app:[redacted]@db:5432/x");
  expect(redact(`aws_secret_access_key = ${random(40)}`)).toBe("aws_secret_access_key = [redacted]");
  expect(redact(PEM.slice(0, 80))).toBe("[redacted]");
});

test.each([
  "commit 3f786850e387550fdab836ed7e6dc881de23001b",
  `"integrity": "sha512-${random(86)}=="`,
  '<div class="sk-circle-bounce-delay-2 task-A1-with-a-very-long-name">',
  'if (text.startsWith("-----BEGIN PRIVATE KEY-----")) return parseTheKeyThatFollows(text);',
  "http://localhost:3000/users?email=a@example.com git@example.com:a/b.git ssh://git@example.com:22/a",
  "postgres://app:$PASSWORD@db redis://:<password>@cache",
  "npm_config_cache npm_package_devDependencies_typescript 123e4567-e89b-12d3-a456-426614174000",
])("ordinary text stays: %s", (text) => {
  expect(createRedactor([]).redact(text)).toBe(text);
});

test("known secrets go in their usual spellings, also where they overlap, but plain words stay", () => {
  const { add, redact, holdsKnownSecret } = createRedactor(["", "yes", "postgres", "abcd-1234", "1234-wxyz"]);
  add(KNOWN);
  expect(redact(`${KNOWN} ${JSON.stringify(KNOWN)} ${encodeURIComponent(KNOWN)}`)).toBe(
    '[redacted] "[redacted]" [redacted]',
  );
  expect(redact("yes postgres abcd-1234-wxyz")).toBe("yes postgres [redacted]");
  const bytes = Buffer.from(`\0\xff${KNOWN}`);
  expect([bytes, bytes.subarray(0, -1), Buffer.from(PEM)].map(holdsKnownSecret)).toEqual([true, false, false]);
});

test("of granted variables, settings are not secrets", () => {
  const variables = {
    AWS_REGION: "eu-central-1",
    GOOGLE_APPLICATION_CREDENTIALS: "/home/me/key.json",
    API_URL: "https://api.example.com/v1",
    DATABASE_URL: "postgres://app:pa55-word@db/x",
    MY_KEY: "short-key",
    ODD: random(24),
  };
  expect(secretsAmong(variables)).toEqual(["pa55-word", "short-key", random(24)]);
});

test("however text is cut into chunks, a stream gives what the whole would", () => {
  const piece = fc.constantFrom(
    ...SHAPED,
    KNOWN,
    "two\nlines 2",
    "https://a:pass@b/",
    "hunter2",
    "two\n",
    "word",
    "\n",
  );
  const sizes = fc.array(fc.integer({ min: 1, max: 90 }), { minLength: 1 });
  const redactor = createRedactor([KNOWN, "two\nlines 2"]);
  fc.assert(
    fc.property(fc.array(piece), sizes, (pieces, cuts) => {
      expect(streamed(redactor, pieces.join(" "), cuts)).toBe(redactor.redact(pieces.join(" ")));
    }),
    { seed: 1, numRuns: 400 },
  );
});

test("a line too long to hold back is cut between secrets, never inside one", () => {
  const redactor = createRedactor([]);
  const text = `https://user:password1@host ${SHAPED[3]} `.repeat(6000);
  for (const size of [997, 4099]) expect(streamed(redactor, text, [size]) === redactor.redact(text)).toBe(true);
});

test("without shapes, a stream holds back only what could begin a secret", () => {
  const stream = createRedactor(["secret-123"], { shapes: false }).stream();
  expect([`${SHAPED[3]} a sec`, "ond secr", "et-123!"].map(stream.push)).toEqual([
    `${SHAPED[3]} a `,
    "second ",
    "[redacted]!",
  ]);
});
