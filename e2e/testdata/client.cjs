// Calls tools with the official TypeScript SDK. The input is a list of
// {command, tool, arguments}; the output is the text of each result.
const fs = require("node:fs");
const path = require("node:path");

// .ci/tools puts a folder of the SDK's node_modules on PATH.
const paths = process.env.SDK_SEARCH.split(path.delimiter);
const load = (name) => require(require.resolve(`@modelcontextprotocol/sdk/client/${name}.js`, { paths }));
const { Client } = load("index");
const { StdioClientTransport } = load("stdio");

async function connect([command, ...args]) {
  const client = new Client({ name: "test", version: "0" });
  client.onerror = (error) => {
    console.error(error);
    process.exitCode = 1;
  };
  await client.connect(new StdioClientTransport({ command, args, env: process.env }));
  await client.ping();
  await client.listTools();
  return client;
}

async function main() {
  const clients = new Map();
  const texts = [];
  for (const call of JSON.parse(fs.readFileSync(0, "utf8"))) {
    const key = call.command.join(" ");
    if (!clients.has(key)) clients.set(key, await connect(call.command));
    const result = await clients.get(key).callTool({ name: call.tool, arguments: call.arguments }, undefined, { onprogress() {} });
    texts.push(result.content[0].text);
  }
  for (const client of clients.values()) await client.close();
  console.log(JSON.stringify(texts));
}

main();
