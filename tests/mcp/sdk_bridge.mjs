// Lets a test drive an official TypeScript client: `sdk_bridge.mjs v1|v2|v2-modern [URL TOKEN]`.
// Each line of input is [method, params], and each line of output is what the client made of it.
import { createRequire } from "node:module";
import { createInterface } from "node:readline";

const require = createRequire(`${process.env.CLIENTS}/`);
const [flavour, url, token] = process.argv.slice(2);
const sdk =
  flavour === "v1"
    ? {
        ...require("@modelcontextprotocol/sdk/client/index.js"),
        ...require("@modelcontextprotocol/sdk/client/stdio.js"),
        ...require("@modelcontextprotocol/sdk/client/streamableHttp.js"),
      }
    : {
        ...require("@modelcontextprotocol/client"),
        ...require("@modelcontextprotocol/client/stdio"),
      };

const client = new sdk.Client(
  { name: "test", version: "1" },
  flavour === "v2-modern" ? { versionNegotiation: { mode: "auto" } } : {},
);
await client.connect(
  url
    ? new sdk.StreamableHTTPClientTransport(new URL(url), {
        requestInit: { headers: { Authorization: `Bearer ${token}` } },
      })
    : new sdk.StdioClientTransport({ command: "hotprof", args: ["mcp-serve"], env: process.env }),
);

/** @param {unknown} params */
async function callTool(params) {
  let progress = 0;
  const options = { onprogress: () => progress++ };
  const result = await (flavour === "v1"
    ? client.callTool(params, undefined, options)
    : client.callTool(params, options));
  return { ...result, progress };
}

/** @type {Record<string, (params: unknown) => unknown>} */
const methods = {
  version: () => client.getNegotiatedProtocolVersion(),
  "tools/list": () => client.listTools(),
  "tools/call": callTool,
  "resources/list": () => client.listResources(),
  "resources/templates/list": () => client.listResourceTemplates(),
  "resources/read": (params) => client.readResource(params),
  "prompts/list": () => client.listPrompts(),
  "prompts/get": (params) => client.getPrompt(params),
};
for await (const line of createInterface({ input: process.stdin })) {
  const [method, params] = JSON.parse(line);
  console.log(JSON.stringify(await methods[method](params)));
}
await client.close();
