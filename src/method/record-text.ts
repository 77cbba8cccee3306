import { oneLine } from "../base/text.ts";

/** Whatever a person or an agent wrote stays one line of plain text. */
export function literal(text: string): string {
  return oneLine(text).replace(/[<[\]|]/g, "\\$&");
}

export function document(blocks: string[]): string {
  return `${blocks.join("\n\n")}\n`;
}
