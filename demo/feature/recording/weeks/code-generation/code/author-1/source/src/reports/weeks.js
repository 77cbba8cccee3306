/** Oldest first. A week is named by its Monday. */
export function rows(entries) {
  const sums = new Map();
  for (const { date, minutes } of entries) {
    const week = mondayOf(date);
    sums.set(week, (sums.get(week) ?? 0) + minutes);
  }
  return [...sums].sort(([week], [other]) => (week < other ? -1 : 1));
}

function mondayOf(date) {
  const day = new Date(date);
  day.setUTCDate(day.getUTCDate() - ((day.getUTCDay() + 6) % 7));
  return day.toISOString().split("T")[0];
}
