export type Table = Record<string, unknown>;

const TOKEN = /^[\w.~+/=:|-]{1,16384}$/;
const SECRET_NAME = /token(?!s|_?type)|key|secret|password|headers|authorization|^access$|^refresh$/i;
/** A switch, a placeholder, an address or the name of a variable. Hiding one would garble ordinary text. */
const NO_SECRET = /^(.{0,7}|https?:.*|[A-Z\d]+_[A-Z\d_]+)$/;

export function isTable(value: unknown): value is Table {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function pick(table: Table, keys: string[]): Table {
  return Object.fromEntries(Object.entries(table).filter(([key]) => keys.includes(key)));
}

/**
 * `login` with the tokens that a job changed from `known` to `copy`, and nothing else of the copy's. The tokens of one
 * table change together or not at all, and only if `login` still has the known ones: a later login or logout stands.
 */
export function withRefreshed(login: Table, known: Table, copy: Table, fields: string[]): Table {
  const names = Object.keys(known).filter((name) => fields.includes(name) && known[name] !== null);
  const follows = names.every((name) => login[name] === known[name] && isLike(copy[name], known[name]));
  const inner = Object.entries(known).flatMap(([name, was]) => {
    const [own, theirs] = [login[name], copy[name]];
    return isTable(was) && isTable(own) && isTable(theirs) ? [[name, withRefreshed(own, was, theirs, fields)]] : [];
  });
  return { ...login, ...(follows && pick(copy, names)), ...Object.fromEntries(inner) };
}

function isLike(value: unknown, known: unknown): boolean {
  if (value === known) return true;
  if (typeof known === "number") return Number.isFinite(value);
  return typeof known === "string" && typeof value === "string" && TOKEN.test(value);
}

/** The texts, at any depth, whose names mark them as secret. */
export function secretsIn(value: unknown, name = ""): string[] {
  if (typeof value === "string") return SECRET_NAME.test(name) && !NO_SECRET.test(value) ? [value] : [];
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, item]) => secretsIn(item, key));
}
