// The subset of IAM evaluation that checks recorded requests against the template's policies, which have no Deny.

/** Returns the [action, resource] pairs that IAM would evaluate for a request. */
export function listRequiredPermissions({ service, method, url, headers, body }) {
  const operation = headers["x-amz-target"]?.split(".")[1];
  if (service === "dynamodb") {
    const { TableName, RequestItems } = JSON.parse(body);
    return (TableName ? [TableName] : Object.keys(RequestItems)).map((table) => [
      `dynamodb:${operation}`,
      `arn:table/${table}`,
    ]);
  }
  if (service === "states") {
    const { stateMachineArn, executionArn } = JSON.parse(body);
    return [[`states:${operation}`, stateMachineArn ?? executionArn]];
  }
  if (service !== "s3") {
    const form = new URLSearchParams(String(body));
    return [[`${service}:${form.get("Action")}`, form.get("TopicArn") ?? form.get("StackName")]];
  }

  const { pathname, searchParams } = new URL(url, "http://localhost");
  const resource = `arn:s3:${decodeURIComponent(pathname.slice(1)).replace(/\/$/, "")}`;
  if (searchParams.has("list-type")) return [["s3:ListBucket", resource]];
  if (searchParams.has("delete")) {
    return [...String(body).matchAll(/<Key>(.*?)<\/Key>/g)].map(([, key]) => ["s3:DeleteObject", `${resource}/${key}`]);
  }
  const deleteAction = searchParams.has("uploadId") ? "AbortMultipartUpload" : "DeleteObject";
  return [[`s3:${{ GET: "GetObject", PUT: "PutObject", POST: "PutObject", DELETE: deleteAction }[method]}`, resource]];
}

export const listGrants = ({ Statement }) =>
  Statement.flatMap(({ Action, Resource }) =>
    [Action].flat().flatMap((action) => [Resource].flat().map((resource) => [action, resource])),
  );

/** Supports only a trailing `*` in the resource, the only wildcard that the policies use. */
export const isAllowedByGrant = ([grantedAction, pattern], [action, resource]) =>
  action === grantedAction &&
  (pattern.endsWith("*") ? resource.startsWith(pattern.slice(0, -1)) : resource === pattern);
