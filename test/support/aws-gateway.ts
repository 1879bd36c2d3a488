// A loopback HTTP server that routes AWS requests to mock services.
import { once } from "node:events";
import { createServer } from "node:http";
import { devNull } from "node:os";
import { buffer } from "node:stream/consumers";
import { OPTIONS_OUTPUT, OUTPUT_DESCRIPTIONS } from "../../src/backends/aws/stack-outputs.ts";

export const CREDENTIALS = { accessKeyId: "burstline", secretAccessKey: "not-a-secret" };

/** Merged into an environment, this unsets the developer's own AWS variables. */
const UNSET_AWS_VARIABLES = Object.fromEntries(
  Object.keys(process.env).flatMap((name) => (name.startsWith("AWS_") ? [[name, undefined]] : [])),
);

/** Routes each request to the handler in `services` that is named by the request's signature. */
export async function startGateway(services) {
  const server = createServer(async (request, response) => {
    const service = /Credential=(?:[^/]*\/){3}([^/]+)/.exec(request.headers.authorization ?? "")?.[1] ?? "unsigned";
    const { method, url, headers } = request;
    // Powertools appends its own name to the app id.
    const caller = /app\/(\S+?)(-PT-|\s|$)/.exec(headers["user-agent"] ?? "")?.[1];
    const call = { service, caller, method, url, headers, body: await buffer(request) };
    const reply = (await services[service]?.(call)) ?? { status: 400, body: `No stand-in for ${service}` };
    response.writeHead(reply.status ?? 200, reply.headers);
    // A stalled reply sends its first byte and leaves the connection open.
    if (reply.isStalled) response.write(reply.body.slice(0, 1));
    else response.end(reply.body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  return {
    url,
    /** An environment in which the SDK reaches only this gateway, with `caller` in its user agent. */
    createEnvironment: (caller) => ({
      ...UNSET_AWS_VARIABLES,
      AWS_ENDPOINT_URL: url,
      AWS_REGION: "us-east-1",
      AWS_ACCESS_KEY_ID: CREDENTIALS.accessKeyId,
      AWS_SECRET_ACCESS_KEY: CREDENTIALS.secretAccessKey,
      AWS_EC2_METADATA_DISABLED: "true",
      AWS_CONFIG_FILE: devNull,
      AWS_SHARED_CREDENTIALS_FILE: devNull,
      AWS_SDK_UA_APP_ID: caller,
    }),
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}

const formatElement = (name, ...content) => `<${name}>${content.join("")}</${name}>`;

/** DescribeStacks, for stacks given by name as `{ outputs, options, status, description }`. */
export const createCloudFormationMock =
  (stacks) =>
  ({ body }) => {
    const name = new URLSearchParams(String(body)).get("StackName");
    if (!Object.hasOwn(stacks, name)) {
      const error = formatElement(
        "Error",
        formatElement("Code", "ValidationError"),
        formatElement("Message", `Stack with id ${name} does not exist`),
      );
      return { status: 400, body: formatElement("ErrorResponse", error) };
    }
    const { outputs, options, status = "CREATE_COMPLETE", description = "" } = stacks[name];
    const members = Object.entries(outputs ? OUTPUT_DESCRIPTIONS : {}).map(([key, description]) =>
      formatElement(
        "member",
        formatElement("OutputKey", key),
        formatElement("Description", description),
        formatElement("OutputValue", outputs[key] ?? "unused"),
      ),
    );
    if (options)
      members.push(
        formatElement(
          "member",
          formatElement("OutputKey", OPTIONS_OUTPUT),
          formatElement("OutputValue", JSON.stringify(options)),
        ),
      );
    const stack = formatElement(
      "member",
      formatElement("StackName", name),
      formatElement("StackStatus", status),
      formatElement("Description", description),
      formatElement("Outputs", ...members),
    );
    return {
      body: formatElement(
        "DescribeStacksResponse",
        formatElement("DescribeStacksResult", formatElement("Stacks", stack)),
      ),
    };
  };
