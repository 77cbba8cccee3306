import { outlineOf } from "./markdown.ts";

const SHELLS = ["sh", "bash", "shell", "zsh", "console"];

/** The command lines in a document's shell blocks. */
export function declaredCommands(markdown: string): string[] {
  return outlineOf(markdown)
    .fences.filter(({ language }) => SHELLS.includes(language))
    .flatMap(({ content }) => {
      const lines = content.replaceAll(/\s*\\\n\s*/g, " ").split("\n");
      // In a transcript, the lines without a prompt are output.
      const prompted = lines.filter((line) => /^\s*\$ /.test(line));
      return prompted.length > 0 ? prompted.map((line) => line.replace("$", "")) : lines;
    })
    .map((line) => line.trim())
    .filter((line) => line !== "" && !line.startsWith("#"));
}
