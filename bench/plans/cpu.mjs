// Loaded with --import, it prints the process's milliseconds of CPU as its last line.
process.on("exit", () => {
  const { user, system } = process.cpuUsage();
  console.log((user + system) / 1000);
});
