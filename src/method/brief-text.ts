import { fenced, oneLine } from "../base/text.ts";
import { describeFinding } from "../checks/describe.ts";
import type { RecordedCheck } from "../flow/events.ts";
import type { Finding } from "../flow/state.ts";

// The pieces that briefs are made of. One that has nothing to say leaves no trace.

export function paragraphs(texts: (string | undefined | false)[]): string {
  return texts.filter(Boolean).join("\n\n");
}

export function listed(lead: string, items: string[]): string | undefined {
  return items.length > 0 ? [lead, ...items.map((item) => `- ${oneLine(item)}`)].join("\n") : undefined;
}

export function findingLine({ id, severity, where, problem, fix }: Finding): string {
  return `${id} (${severity}) ${where}: ${problem} ${fix}`;
}

export function failures(checks: RecordedCheck[]): string {
  return paragraphs(
    checks.flatMap(({ name, findings, commands = [] }) => [
      listed(`The ${name} check did not pass:`, findings.map(describeFinding)),
      ...commands
        .filter(({ exitCode, passed, failed }) => exitCode !== 0 || !passed || failed)
        .map(({ command, output }) => fenced(`$ ${command}\n${output}`)),
    ]),
  );
}
