/** Every report ends with the total, so this one needs no rows of its own. */
export function rows() {
  return [];
}
