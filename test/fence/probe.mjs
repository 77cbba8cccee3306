// Run as a child process inside a job and inside a test command: node probe.mjs TAG TARGETS_JSON
// Every target is a file or a server that the test made. It prints one line that says which it could read or reach.
import { appendFileSync, readFileSync } from "node:fs";
import { connect } from "node:net";

const [tag, given] = process.argv.slice(2);
const { reads, writes, port } = JSON.parse(given);

function can(deed) {
  try {
    return deed() !== false;
  } catch {
    return false;
  }
}

const done = Object.keys(reads).filter((name) => can(() => readFileSync(reads[name]).length > 0));
// A write can seem to succeed behind the fence, so the test looks at the files itself.
for (const file of Object.values(writes)) can(() => appendFileSync(file, `# ${tag}\n`));
const reached = await new Promise((resolve) => {
  connect(port, "127.0.0.1")
    .on("data", () => resolve(true))
    .on("error", () => resolve(false));
});
console.log(`${tag} could: [${[...done, ...(reached ? ["server"] : [])].join(" ")}]`);
