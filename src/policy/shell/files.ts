import type { RedirectOperator } from "unbash";
import type { Call } from "./call.ts";

export interface FileUse {
  scope: "filesystem.read" | "filesystem.write";
  subject: string;
}

/** Streams, which are no files. */
const STREAM = /^(?:\/dev\/(?:null|zero|u?random|tty|std(?:in|out|err)|fd\/\d+)$|-$|$|[<>]\()/;

export function redirected(operator: RedirectOperator, target: string): FileUse[] {
  if (operator.endsWith("&") && /^(?:\d+-?|\$.*)$/.test(target)) return [];
  return uses(operator.includes("<") ? [target] : [], operator.includes(">") ? [target] : []);
}

export function filesOf({ program: { files }, operands }: Call): FileUse[] {
  if (files === "copy") return uses(operands.slice(0, -1), operands.slice(-1));
  return uses(files === "read" ? operands : [], files === "write" ? operands : []);
}

function uses(read: string[], written: string[]): FileUse[] {
  return [
    ...read.map((subject): FileUse => ({ scope: "filesystem.read", subject })),
    ...written.map((subject): FileUse => ({ scope: "filesystem.write", subject })),
  ].filter(({ subject }) => !STREAM.test(subject));
}
