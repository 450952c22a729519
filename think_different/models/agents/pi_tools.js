// The one extension of a Pi that takes a step. It offers our tools, which the parent process runs.
import { request } from "node:http";

const { THINK_DIFFERENT_TOOLS_URL: url, THINK_DIFFERENT_TOOLS_TOKEN: token } = process.env;

// Not `fetch`, which Pi may send through a proxy, and which gives up on a slow tool.
const call = (method, params) =>
  new Promise((resolve, reject) => {
    const headers = { authorization: `Bearer ${token}` };
    request(url, { method: "POST", headers, agent: false }, async (response) => {
      let body = "";
      for await (const piece of response.setEncoding("utf8")) body += piece;
      resolve(JSON.parse(body).result);
    })
      .on("error", reject)
      .end(JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }));
  });

export default async function workspaceTools(pi) {
  for (const { name, description, inputSchema, annotations } of (await call("tools/list")).tools) {
    pi.registerTool({
      name,
      label: name,
      description,
      parameters: inputSchema,
      // A command must not overtake the edit before it.
      executionMode: annotations.readOnlyHint ? "parallel" : "sequential",
      async execute(_id, args) {
        const { content, isError } = await call("tools/call", { name, arguments: args });
        return { content, details: {}, isError };
      },
    });
  }
}
