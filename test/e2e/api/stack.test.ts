// `serve --stack` against a stand-in for CloudFormation and API Gateway, behind which is the API's Lambda adapter.
import { createHash, createHmac } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { devNull } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { createApi } from "../../../src/api/app.ts";
import { createApiGatewayHandler } from "../../../src/api/gateway.ts";
import { OUTPUT_DESCRIPTIONS } from "../../../src/backends/aws/stack-outputs.ts";
import { openBackend } from "../../../src/backends/open-backend.ts";
import { startServer } from "../../support/executable.ts";
import { sendRequest } from "../../support/http.ts";
import { createTemporaryDirectory } from "../../support/posts.ts";

const SECRET = "not-a-secret";

const computeSha256 = (data) => createHash("sha256").update(data).digest("hex");
const uriEncode = (part) =>
  encodeURIComponent(part).replace(/[!'()*]/g, (character) => `%${character.charCodeAt(0).toString(16).toUpperCase()}`);

/** Recomputes the Signature Version 4 signature from the received request, and compares it with the header's. */
function isSigned({ method, url, headers }, body) {
  const [, scope, names, signature] = /\/(\d{8}\/[^,]+), SignedHeaders=([^,]+), Signature=(\w+)/.exec(
    headers.authorization,
  );
  const [path, query = ""] = url.split("?");
  const pairs = query.split("&").map((pair) => pair.split("=").map(decodeURIComponent).map(uriEncode).join("="));
  const canonical = [
    method,
    path.split("/").map(uriEncode).join("/"),
    pairs.sort().join("&"),
    ...names.split(";").map((name) => `${name}:${headers[name]}`),
    "",
    names,
    computeSha256(body),
  ];
  const stringToSign = ["AWS4-HMAC-SHA256", headers["x-amz-date"], scope, computeSha256(canonical.join("\n"))].join(
    "\n",
  );
  const computeHmac = (key, data) => createHmac("sha256", key).update(data).digest();
  const expected = [...scope.split("/"), stringToSign].reduce(computeHmac, `AWS4${SECRET}`).toString("hex");
  return scope.endsWith("/eu-west-1/execute-api/aws4_request") && signature === expected;
}

function buildStackXml(url) {
  const outputs = Object.values(OUTPUT_DESCRIPTIONS).map(
    (description) => `<member><Description>${description}</Description><OutputValue>${url}/</OutputValue></member>`,
  );
  const stacks = `<Stacks><member><StackName>news</StackName><Outputs>${outputs.join("")}</Outputs></member></Stacks>`;
  return `<DescribeStacksResponse><DescribeStacksResult>${stacks}</DescribeStacksResult></DescribeStacksResponse>`;
}

/** Allows GET and PUT and denies POST, like the read and label policies. Percent-decodes paths, like API Gateway. */
async function startAwsStub() {
  const backend = await openBackend({ store: join(createTemporaryDirectory(), "store") }, { create: true });
  const lambda = createApiGatewayHandler(createApi(backend, console.error));
  const server = createServer(async (request, response) => {
    const { method, url, headers } = request;
    const body = await text(request);
    if (body.includes("Action=DescribeStacks")) return response.end(buildStackXml(`http://${headers.host}`));
    if (method === "POST" || !isSigned(request, body)) return response.writeHead(403).end('{"message":"Forbidden"}');
    const [rawPath, rawQueryString] = [decodeURIComponent(url.split("?")[0]), url.split("?")[1]];
    const requestContext = { http: { method }, domainName: "localhost" };
    const pathParameters = { proxy: rawPath.slice(1) };
    const result = await lambda({
      version: "2.0",
      rawPath,
      rawQueryString,
      pathParameters,
      headers,
      body,
      requestContext,
    });
    return response.writeHead(result.statusCode, result.headers).end(result.body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close().closeAllConnections();
    return backend.close();
  });
  return `http://127.0.0.1:${server.address().port}`;
}

test("serve --stack signs each request, and names with reserved characters pass through the gateway unchanged", async () => {
  const env = {
    AWS_ENDPOINT_URL: await startAwsStub(),
    AWS_REGION: "eu-west-1",
    AWS_ACCESS_KEY_ID: "reader",
    AWS_SECRET_ACCESS_KEY: SECRET,
    AWS_PROFILE: undefined,
    AWS_CONFIG_FILE: devNull,
    AWS_SHARED_CREDENTIALS_FILE: devNull,
  };
  const { url, stop } = await startServer(["--stack", "news"], { env });
  onTestFinished(stop);

  for (const name of ["c#", "ac/dc", "100%", "%41", "why?not", "o'neill (jr)", "東京", "a+b", "a\\b"]) {
    const encoded = encodeURIComponent(name);
    expect((await sendRequest(`${url}/terms/${encoded}?limit=3`)).body).toMatchObject({ term: name });
    expect((await sendRequest(`${url}/entities/${encoded}`)).body).toMatchObject({ name });
    expect((await sendRequest(`${url}/entities/${encoded}/posts`)).body).toEqual({ items: [], next: null });
    expect((await sendRequest(`${url}/search?q=${encoded}&limit=2`)).status).toBe(200);
  }
  const label = await sendRequest(`${url}/events/none/label`, {
    method: "PUT",
    body: { labeller: "Zoë", verdict: "doubtful" },
  });
  expect(label).toMatchObject({ status: 404, body: { message: expect.stringContaining("no event none") } });
  const run = await sendRequest(`${url}/runs`, { method: "POST", body: { resume: true } });
  expect(run).toMatchObject({ status: 403, body: { message: expect.stringContaining("may not POST /runs") } });
  expect((await sendRequest(`${url}/days`, { headers: { origin: "https://example.com" } })).status).toBe(403);
});
