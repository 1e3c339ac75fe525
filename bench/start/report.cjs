// Loaded into the process that is measured. Tells its own CPU time, without its children's, as it ends or when asked.
let atLastReply;
function report() {
  const { user, system } = atLastReply ?? process.cpuUsage();
  require("node:fs").writeSync(3, `${(user + system) / 1000}\n`);
}
// The gateway works on after a reply, before it can hear the signal.
if (process.argv.includes("serve")) {
  const write = process.stdout.write.bind(process.stdout);
  process.stdout.write = (...args) => {
    const result = write(...args);
    atLastReply = process.cpuUsage();
    return result;
  };
}
process.once("exit", report).once("SIGUSR2", () => process.exit());
