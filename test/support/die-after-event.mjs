// Preloaded into `pawl`: SIGKILL the moment one more event is in the ledger. Dying after every start of a turn would
// never let one finish, so that happens only when the turn before it was not given up.
import { DatabaseSync } from "@photostructure/sqlite";

const real = DatabaseSync.prototype;
let appended = false;

function prepare(sql) {
  appended ||= sql.startsWith("INSERT INTO events");
  return real.prepare.call(this, sql);
}

function exec(sql) {
  real.exec.call(this, sql);
  if (sql !== "COMMIT" || !appended) return;
  appended = false;
  const rows = real.prepare.call(this, "SELECT body FROM events ORDER BY seq DESC LIMIT 2").all();
  const [last, before] = rows.map(({ body }) => JSON.parse(body).type);
  if (last !== "job.started" || before !== "job.interrupted") process.kill(process.pid, "SIGKILL");
}

DatabaseSync.prototype = Object.create(real, { prepare: { value: prepare }, exec: { value: exec } });
