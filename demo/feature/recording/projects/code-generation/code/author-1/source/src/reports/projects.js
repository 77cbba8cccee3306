/** Most hours first, and ties by name. */
export function rows(entries) {
  const sums = new Map();
  for (const { project, minutes } of entries) sums.set(project, (sums.get(project) ?? 0) + minutes);
  return [...sums].sort(
    ([name, minutes], [other, otherMinutes]) => otherMinutes - minutes || name.localeCompare(other, "en"),
  );
}
