import { closeSync, constants, openSync, readSync } from "node:fs";
import { hasCode } from "./disk.ts";
import { onDisk, type RawPath } from "./raw-path.ts";

interface SecretRule {
  path: RegExp;
  /** For names that harmless files have too. */
  content?: RegExp;
  /** The folders in which a checked-in file of this kind is test data. */
  testData: RegExp;
}

const FIXTURES = /(^|\/)(_*fixtures?_*|test[-_]?(data|fixtures))\//i;
const TESTS = /(^|\/)(_*(fixtures?|tests?|specs?)_*|test[-_]?(data|fixtures)|e2e)\//i;
const SAMPLE = /[._-](example|sample|template|tmpl|dist|defaults|schema)(\.[^/]*)?$/i;
/** `.env.ts` and its like are code that reads the environment. */
const CODE = /\.([cm]?[jt]sx?|py|rb|go|md)$/i;

const RULES: SecretRule[] = [
  { path: /(^|\/)(\.env([._-][^/]+)?|[^/]+\.env|\.envrc|\.dev\.vars)$/i, testData: FIXTURES },
  { path: /(^|\/)([._]netrc|\.git-credentials|\.pgpass|\.htpasswd|\.vault-token)$/i, testData: FIXTURES },
  {
    path: /(^|\/)(\.aws\/credentials|\.docker\/config\.json|\.kube\/config|config\/master\.key)$/i,
    testData: FIXTURES,
  },
  { path: /(^|\/)(\.cargo\/credentials(\.toml)?|\.gem\/credentials|[^/]+\.tfstate(\.backup)?)$/i, testData: FIXTURES },
  { path: /\.(p12|pfx|jks|keystore|ppk)$/i, testData: TESTS },
  {
    path: /(\.(pem|key|p8|asc)|(^|\/)(id_(rsa|dsa|ecdsa|ed25519)[^/]*|\.ssh\/[^/]+|[^/]+[_-]key))$/i,
    content: /-----BEGIN [A-Z0-9 ]*PRIVATE KEY/,
    testData: TESTS,
  },
  {
    path: /(^|\/)(\.npmrc|\.yarnrc(\.yml)?|\.pypirc)$/i,
    // A value such as ${NPM_TOKEN} only names a secret.
    content: /(_auth|authToken|authIdent|password)"?[ \t]*[=: ][ \t]*["']?[^\s$"'=:]|:\/\/[^\s/:]+:[^\s$/@]+@/i,
    testData: FIXTURES,
  },
  {
    path: /(^|\/)(\.?(credentials?|secrets?)(\.[^/.]+)?\.(json|ya?ml|toml|ini)|\.?credentials|auth\.json)$/i,
    // Translations, schemas and templates go by these names too, but their values are sentences or references.
    content:
      /(secret|token|passw(or)?d|key)\w*["']?[ \t]*[=:][ \t]*["']?(?=[^\s"']*\d)[\w+/][^\s"']{5,}|kind: Secret\b|PRIVATE KEY-/i,
    testData: FIXTURES,
  },
  {
    path: /(service[-_]?account|client[-_]?secret|adminsdk|[-_.]credentials|[-_]key)[^/]*\.json$/i,
    content: /"(private_key|client_secret|refresh_token)"\s*:\s*"[^"]/,
    testData: FIXTURES,
  },
];

const ANY_RULE = new RegExp(RULES.map((rule) => rule.path.source).join("|"), "i");
const SNIFFED_BYTES = 256 * 1024;

/** `checkedIn` lets test data through: a key that a project shares with all who clone it is one its tests need. */
export function isSecret(root: string, path: RawPath, checkedIn: boolean): boolean {
  if (!ANY_RULE.test(path)) return false;
  return RULES.some((rule) => {
    if (!rule.path.test(path) || (checkedIn && rule.testData.test(path))) return false;
    if (rule.content === undefined) return !SAMPLE.test(path) && !CODE.test(path);
    return !SAMPLE.test(path) && holds(onDisk(root, path), rule.content);
  });
}

function holds(file: Buffer, content: RegExp): boolean {
  let descriptor: number;
  try {
    descriptor = openSync(file, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  } catch (error) {
    // A link holds only a path. A file that cannot be read is presumed secret.
    return !hasCode(error, "ELOOP", "ENOENT");
  }
  try {
    const start = Buffer.allocUnsafe(SNIFFED_BYTES);
    const text = start.toString("latin1", 0, readSync(descriptor, start));
    // Short pieces keep the time a pattern takes on one long line in bounds.
    return (text.match(/.{1,1000}/g) ?? []).some((piece) => content.test(piece));
  } finally {
    closeSync(descriptor);
  }
}
