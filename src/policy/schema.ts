import { closest, distance } from "fastest-levenshtein";
import * as z from "zod/mini";
import { BUILT_IN_NAMES } from "./built-in.ts";
import { type Layer, SURFACES } from "./layer.ts";
import { SCOPE_NAMES, SCOPES } from "./scopes.ts";
import type { Shape } from "./shapes/shape.ts";
import { alternatives, MOST_ALTERNATIVES } from "./shapes/wildcard.ts";

type Fields = Record<string, z.ZodMiniType>;

const MOST_PATTERN_CHARACTERS = 500;

function unknown(kind: string, word: string, known: string[]): string {
  const [given, near] = [word.toLowerCase().slice(0, 60), closest(word.toLowerCase().slice(0, 60), known)];
  const isNear = distance(given, near) <= Math.ceil(near.length / 3) || given.startsWith(near);
  return `has no ${kind} "${word.slice(0, 60)}". ${isNear ? `Did you mean "${near}"?` : `It takes ${known.join(", ")}.`}`;
}

/** Each key may be left out, and the whole may be empty, as it is when all in it is commented out. */
function mapOf(fields: Fields): z.ZodMiniType {
  const keys = Object.keys(fields);
  const error = (issue: z.core.$ZodRawIssue): string =>
    issue.code === "unrecognized_keys"
      ? unknown("key", issue.keys[0] ?? "", keys)
      : `must be a map with the keys ${keys.join(", ")}.`;
  return z.nullable(z.partial(z.strictObject(fields, { error })));
}

function checkedText(error: string, faultOf: (text: string) => string | undefined): z.ZodMiniType {
  return z.string({ error }).check((payload) => {
    const message = faultOf(payload.value.trim());
    if (message) payload.issues.push({ code: "custom", message, input: payload.value });
  });
}

function patternOf(shape: Shape): z.ZodMiniType {
  return checkedText(
    shape.floor ? `must be one word: ${shape.fault("")}.` : "must hold text. Put each pattern in quotes.",
    (pattern) => {
      if (pattern === "") return "has an empty pattern.";
      if (pattern.length > MOST_PATTERN_CHARACTERS)
        return `has a pattern of over ${MOST_PATTERN_CHARACTERS} characters.`;
      const tooMany = alternatives(pattern).length > MOST_ALTERNATIVES;
      const fault = tooMany ? `use ${MOST_ALTERNATIVES} alternatives at most` : shape.fault(pattern);
      return fault && `cannot use "${pattern}": ${fault}.`;
    },
  );
}

function scopeOf(shape: Shape): z.ZodMiniType {
  if (shape.floor) return patternOf(shape);
  const list = z.array(patternOf(shape), { error: 'must be a list, such as ["one", "two"] or [].' });
  // An `allow:` with nothing after it could mean all or none.
  return mapOf({ deny: z.nullable(list), ask: z.nullable(list), allow: list });
}

export function schemaFor(origin: Layer["origin"]): z.ZodMiniType {
  const section: Fields = {};
  const groups: Record<string, Fields> = {};
  for (const scope of SCOPE_NAMES) {
    const schema = scopeOf(SCOPES[scope].shape);
    const [group = "", member] = scope.split(".");
    section[scope] = schema;
    if (member) groups[group] = { ...groups[group], [member]: schema };
  }
  for (const [group, members] of Object.entries(groups)) section[group] = mapOf(members);
  const error = "must be a list of the names of built-in rules.";
  const name = checkedText(error, (text) =>
    BUILT_IN_NAMES.includes(text) ? undefined : unknown("rule", text, BUILT_IN_NAMES),
  );
  section.disable =
    origin === "user"
      ? z.nullable(z.array(name, { error }))
      : z.never({ error: "belongs in the user's own policy file. A project can only tighten." });
  return mapOf({ ...section, surfaces: mapOf(Object.fromEntries(SURFACES.map((one) => [one, mapOf(section)]))) });
}
