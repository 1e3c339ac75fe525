version: 1
model: { baseURL: "http://localhost:11434/v1", name: small, window: 8000 }
instructions: Be brief.
mcpServers:
  files: { command: node, args: [server.js] }
tools:
  add: { requires: [open()], ensures: [listed(item)], approval: 'item === "milk"', trusted: [item], idempotent: true }
probes:
  open(): input.open
limits: { turns: 20, toolSeconds: 5 }
journal: runs.db
