import { LONGEST_SHAPE, openShapeAt, type Span, shapesIn, URL_PASSWORD } from "./redact-shapes.ts";

const MASK = "[redacted]";

/** A value such as `true` or `postgres` is all over honest text, and hiding it would only ruin that. */
const TOO_COMMON = /^(?:.{0,7}|[A-Za-z][a-z]{0,14})$/s;
const SECRET_NAME = /KEY|TOKEN|SECRET|PASS|CREDENTIAL|AUTH|COOKIE|WEBHOOK|DSN/i;
const RANDOM_LOOKING = /^(?=.*\d)(?=.*[A-Za-z\d]{16})[\w+/=.:-]+$/;
const PATH = /^(?:~|\.{0,2})\/.*[/.]/;

export interface Redactor {
  /** Takes no notice of a value under 8 characters, or of a plain word. */
  add(secret: string): void;
  redact(text: string): string;
  /** For text that comes in pieces. What it gives back adds up to `redact` of the whole. */
  stream(): RedactingStream;
  /** Shapes do not count here, since honest tests and docs are full of them. */
  holdsKnownSecret(bytes: Uint8Array): boolean;
}

export interface RedactingStream {
  /** Gives back what can no longer turn out to be part of a secret. */
  push(chunk: string): string;
  /** Gives back the rest. The stream can then be used again. */
  end(): string;
}

/** Without `shapes` it hides only the secrets that it knows, and a stream holds back only what could begin one. */
export function createRedactor(knownSecrets: string[], { shapes = true } = {}): Redactor {
  const known = new Set<string>();

  function add(given: string): void {
    const secret = given.trim();
    if (TOO_COMMON.test(secret)) return;
    const inUrl = encodeURIComponent(Buffer.from(secret).toString());
    for (const spelling of [secret, JSON.stringify(secret).slice(1, -1), inUrl]) known.add(spelling);
  }

  function spansIn(text: string): Span[] {
    return [...[...known].flatMap((secret) => occurrences(text, secret)), ...(shapes ? shapesIn(text) : [])];
  }

  function redact(text: string): string {
    return masked(text, spansIn(text));
  }

  function stream(): RedactingStream {
    let held = "";
    return {
      push(chunk): string {
        held += chunk;
        if (shapes && !chunk.includes("\n") && held.length < 4 * LONGEST_SHAPE) return "";
        const open = Math.min(shapes ? openShapeAt(held) : held.length, ...[...known].map((it) => openAt(held, it)));
        if (open === 0) return "";
        const spans = spansIn(held);
        const uncuttable = merged(spans.map((span) => span.context ?? span));
        const straddling = uncuttable.find(({ start, end }) => start < open && open < end);
        const settled = held.slice(0, straddling?.start ?? open);
        held = held.slice(settled.length);
        return masked(
          settled,
          spans.filter(({ start }) => start < settled.length),
        );
      },
      end(): string {
        const rest = held;
        held = "";
        return redact(rest);
      },
    };
  }

  for (const secret of knownSecrets) add(secret);
  return {
    add,
    redact,
    stream,
    holdsKnownSecret(bytes): boolean {
      const content = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
      return [...known].some((secret) => content.includes(secret));
    },
  };
}

/** What is secret in the variables that a user granted. A region or a path is not, and may well be in the source. */
export function secretsAmong(variables: Record<string, string>): string[] {
  return Object.entries(variables).flatMap(([name, value]) => {
    const passwords = [...value.matchAll(URL_PASSWORD)].map(([, password = ""]) => password);
    const isSecret = !PATH.test(value) && (SECRET_NAME.test(name) || RANDOM_LOOKING.test(value));
    return isSecret ? [value, ...passwords] : passwords;
  });
}

function occurrences(text: string, secret: string): Span[] {
  const spans: Span[] = [];
  for (let start = text.indexOf(secret); start >= 0; start = text.indexOf(secret, start + secret.length)) {
    spans.push({ start, end: start + secret.length });
  }
  return spans;
}

/** Where the text ends in a beginning of the secret, or else its length. */
function openAt(text: string, secret: string): number {
  const first = secret.charAt(0);
  let start = text.indexOf(first, text.length - secret.length + 1);
  while (start >= 0 && !secret.startsWith(text.slice(start))) start = text.indexOf(first, start + 1);
  return start < 0 ? text.length : start;
}

function merged(spans: Span[]): Span[] {
  const result: Span[] = [];
  for (const span of spans.sort((a, b) => a.start - b.start)) {
    const last = result.at(-1);
    if (last && span.start < last.end) last.end = Math.max(last.end, span.end);
    else result.push({ ...span });
  }
  return result;
}

function masked(text: string, found: Span[]): string {
  const spans = merged(found);
  const kept = spans.map(({ start }, index) => text.slice(spans[index - 1]?.end ?? 0, start));
  return [...kept, text.slice(spans.at(-1)?.end ?? 0)].join(MASK);
}
