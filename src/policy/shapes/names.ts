import type { Matcher, Shape } from "./shape.ts";
import { alternatives, fits } from "./wildcard.ts";

interface Naming {
  fault: Shape["fault"];
  /** The one spelling of a name. */
  spell?(name: string): string;
  /** All that a pattern stands for. */
  covers?(pattern: string): string[];
}

function named({ fault, spell = (name) => name.toLowerCase(), covers = (one) => [spell(one)] }: Naming): Shape {
  return {
    fault: (pattern) => alternatives(pattern.toLowerCase()).map(fault).find(Boolean),
    compile(pattern): Matcher {
      const patterns = alternatives(pattern.toLowerCase()).flatMap(covers);
      return ({ text }) => patterns.some((one) => fits(one, text));
    },
    subjects: ({ scope, subject }) => [{ scope, text: spell(subject.trim()) }],
  };
}

export function names(known?: string[]): Shape {
  return named({
    fault(pattern): string | undefined {
      if (known) return known.some((name) => fits(pattern, name)) ? undefined : `give one of ${known.join(", ")}`;
      return /\s/.test(pattern) ? "a name has no spaces" : undefined;
    },
  });
}

export const tools: Shape = named({
  fault: (pattern) => (/^(?:@[^/]|\*)/.test(pattern) ? undefined : 'write "@server" or "@server/tool"'),
  covers: (pattern) => [pattern, `${pattern.replace(/\/$/, "")}/*`],
});

const HOST = /^(\[[\da-f:.]+\]|[^\s/:@?#]+?)\.?(?::(\d{1,5}|\*))?$/i;

function withPort(address: string, otherwise: string): string {
  const [, host = address, port = otherwise] = HOST.exec(address) ?? [];
  // URL gives an international name or an address its one spelling.
  const url = `http://${host}`;
  return `${URL.canParse(url) ? new URL(url).hostname.replaceAll("%2A", "*") : host.toLowerCase()}:${port}`;
}

export const hosts: Shape = named({
  fault: (pattern) =>
    HOST.test(pattern) && !pattern.startsWith(".") ? undefined : 'write "host", "*.host" or "host:port"',
  spell: (address) => withPort(address, "443"),
  covers: (pattern) => [withPort(pattern, "*")],
});

/** Loosest first. */
export function ranks(order: string[]): Shape {
  return {
    ...names(),
    floor: true,
    fault: (pattern) => (order.includes(pattern.toLowerCase()) ? undefined : `give one of ${order.join(", ")}`),
    compile:
      (pattern) =>
      ({ text }) =>
        order.indexOf(text) >= order.indexOf(pattern.toLowerCase()),
  };
}
