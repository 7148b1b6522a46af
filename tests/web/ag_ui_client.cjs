// Takes two turns with the official client, which checks each event and their order, and prints what it kept.
const { HttpAgent } = require("@ag-ui/client");

(async () => {
  const headers = { Authorization: "Bearer sesame" };
  const agent = new HttpAgent({ url: process.argv[2], threadId: "one", headers });
  const bodies = [];
  agent.subscribe({ onStateChanged: ({ state }) => void bodies.push(state.artifact.body) });
  for (const content of ["Expand this", "Brainstorm"]) {
    agent.addMessage({ id: content, role: "user", content });
    await agent.runAgent({ forwardedProps: { runConfig: { base_version: agent.state.head } } });
  }
  console.log(JSON.stringify({ state: agent.state, messages: agent.messages, bodies }));
})();
