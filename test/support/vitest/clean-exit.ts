// Vitest ends a test file's process with SIGTERM, which would skip the "exit" listeners. Those stop the Python
// processes and Jupyter servers that the file started, and remove its sockets and temporary folders.

process.once("SIGTERM", () => {
  process.emit("exit", 0);
  process.kill(process.pid, "SIGTERM");
});
