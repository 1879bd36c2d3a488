import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";

/** Unlike fetch, it can set the Host and Origin headers. An object `body` is sent as JSON. */
export async function sendRequest(url, { method = "GET", headers = {}, body = undefined } = {}) {
  const clientRequest = request(url, {
    method,
    headers: { ...(body && { "content-type": "application/json" }), ...headers },
  });
  const [response] = await once(clientRequest.end(typeof body === "object" ? JSON.stringify(body) : body), "response");
  const responseText = await text(response);
  const isJson = response.headers["content-type"]?.includes("json");
  return {
    status: response.statusCode,
    headers: response.headers,
    body: isJson ? JSON.parse(responseText) : responseText,
  };
}
