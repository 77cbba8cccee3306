/** No shape is longer, so this is also the most that a stream must hold back. */
export const LONGEST_SHAPE = 16_384;

/** Each starts a word, and every repeat has a bound, which keeps the search linear. */
const TOKENS = [
  // OpenAI, Anthropic and those who copy them. The lookaheads spare names such as `sk-circle-bounce-delay-2`.
  /sk-(?=[\w-]{0,200}\d)(?=[\w-]{0,200}(?:[A-Z]|[a-z\d]{20}))[\w-]{20,400}/,
  /AIza[\w-]{35}/,
  /ya29\.[\w.-]{30,4000}/,
  /(?:gsk_|xai-|hf_|npm_|gh[pousr]_|[rs]k_live_)[A-Za-z\d]{24,400}/,
  /(?:github_pat_|glpat-|pypi-AgE)[\w-]{20,400}/,
  /x(?:ox[abeprs]|app)-\d[\w-]{10,400}/,
  /A[KS]IA[A-Z\d]{16}\b/,
  /(?<![_-])eyJ[\w-]{8,2000}\.eyJ[\w-]{8,10000}\.[\w-]{0,2000}/,
];

/** A word also starts after an escaped line break, as in JSON. */
const WORD_START = /(?<![A-Za-z\d](?<!\\[nrt]))/;

/** A header with no key after it is code that looks for one. A key that was cut short is still a key. */
const PRIVATE_KEY =
  /-----BEGIN [A-Z\d ]{0,40}PRIVATE KEY(?: BLOCK)?-----(?=[^"'`]{0,200}?[A-Za-z\d+/]{32})(?:[\s\w+/=\\:,]|-(?!-)){32,14000}(?:-----END [A-Z\d ]{1,60}-----)?/;

/** The secret is the first group, and the text around it stays. `$NAME`, `{name}` and `<name>` stand for a password. */
export const URL_PASSWORD = /:\/\/[^\s/:@]{0,128}:(?![$<{*[]|%s@)([^\s/?#"'`]{1,256})@/dg;
const AWS_SECRET = /secret_?access_?key["']?[ \t]{0,8}[=:][ \t]{0,8}["']?([A-Za-z\d+/]{40})/dgi;

const SHAPES = [
  new RegExp(`${WORD_START.source}(?:${TOKENS.map(({ source }) => source).join("|")})`, "dg"),
  new RegExp(PRIVATE_KEY, "dg"),
  URL_PASSWORD,
  AWS_SECRET,
];

export interface Span {
  start: number;
  end: number;
  /** With the text around it by which it is known. */
  context?: Span;
}

/** Where the text holds something with the shape of a well-known key. */
export function shapesIn(text: string): Span[] {
  return SHAPES.flatMap((shape) =>
    [...text.matchAll(shape)].map(({ 0: whole, index, indices }) => {
      const [start = 0, end = 0] = indices?.at(-1) ?? [];
      return { start, end, context: { start: index, end: index + whole.length } };
    }),
  );
}

/** From where more text could still complete a shape. Only a private key goes on past the end of a line. */
export function openShapeAt(text: string): number {
  const earliest = text.length - LONGEST_SHAPE;
  const lineStart = text.lastIndexOf("\n") + 1;
  const keyStart = text.lastIndexOf("-----BEGIN ", lineStart);
  const inKey = keyStart >= Math.max(0, earliest) && !text.slice(keyStart, lineStart).includes("-----END ");
  return inKey ? keyStart : Math.max(lineStart, earliest);
}
