// Loaded into the process that is measured. Tells its own CPU time, without its children's, as it ends or when asked.
function report() {
  const { user, system } = process.cpuUsage();
  require("node:fs").writeSync(3, `${(user + system) / 1000}\n`);
}
process.once("exit", report).once("SIGUSR2", () => process.exit());
