import fc from "fast-check";
import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { prose } from "../../src/interop/markdown.ts";

const markdown = new MarkdownIt({ html: true, linkify: true });
const PIECES =
  "@team #12 GH-7 www.a.org https://a.org a@b.org <b> <!-- [x](y) ![x] ` `` \\ * _ ~~ # > - 1. 1) | &#64; :tada: $x$ deadbeef1 word ( ) ."
    .split(" ")
    .concat(" ", " ", " ", "\n", "\r\n");

test("ordinary sentences stay as they are", () => {
  expect(prose("Orders over 100 don't lose their (well-earned) discount in `total()`.")).toBe(
    "Orders over 100 don't lose their (well-earned) discount in `total()`.",
  );
});

test("no text becomes markup, or leaves a word that a code host would link", () => {
  const texts = fc.array(fc.constantFrom(...PIECES), { maxLength: 12 }).map((pieces) => pieces.join(""));
  fc.assert(
    fc.property(texts, (text) => {
      const tokens = markdown.parse(prose(text), {}).flatMap((token) => token.children ?? token);
      expect(tokens.filter(({ type }) => !/^(paragraph_|text$|code_inline$)/.test(type))).toEqual([]);
      const words = tokens.filter(({ type }) => type === "text").map(({ content }) => content);
      expect(words.join(" ")).not.toMatch(/[@#<$`]|:\w|www\.|GH-\d|\bdeadbeef1\b/);
    }),
    { seed: 1, numRuns: 3000 },
  );
});
