const MINUTES_A_DAY = 24 * 60;

/** Returns the entries of a log, and each line that is not one with the reason. */
export function readLog(text) {
  const entries = [];
  const mistakes = [];
  for (const [index, line] of text.split(/\r\n?|\n/).entries()) {
    const [date, time, project] = line.trim().split(/\s+/);
    if (date === "" || date.startsWith("#")) continue;
    const why = mistakeIn(date, time, project);
    if (why) mistakes.push({ line: index + 1, why });
    else entries.push({ date, minutes: minutesOf(time), project: project.toLowerCase() });
  }
  return { entries, mistakes };
}

function mistakeIn(date, time, project) {
  // Date rolls 30 February over into March, so the day must read back unchanged.
  if (new Date(date).toJSON() !== `${date}T00:00:00.000Z`) return `"${date}" is not a date like 2024-03-04`;
  if (!time) return "the time is missing";
  if (!/^\d\d?:[0-5]\d$/.test(time) || minutesOf(time) > MINUTES_A_DAY) {
    return `"${time}" is not a time from 0:00 to 24:00`;
  }
  return project ? null : "the project is missing";
}

function minutesOf(time) {
  const [hours, minutes] = time.split(":").map(Number);
  return hours * 60 + minutes;
}
