// The protocol of a CloudFormation custom resource.
import { getErrorMessage } from "../../src/core/errors.ts";

interface CustomResourceEvent<Properties> {
  RequestType: "Create" | "Update" | "Delete";
  ResponseURL: string;
  StackId: string;
  RequestId: string;
  LogicalResourceId: string;
  ResourceProperties: Properties;
}

/** CloudFormation limits the whole response to 4 KB. */
const MAX_REASON_LENGTH = 800;

/** Returns a handler that calls `apply` on Create and Update, does nothing on Delete, and reports the outcome. */
export function createCustomResourceHandler<Properties>(
  physicalResourceId: string,
  apply: (properties: Properties) => Promise<void>,
) {
  return async (event: CustomResourceEvent<Properties>): Promise<void> => {
    const { RequestType, ResourceProperties, StackId, RequestId, LogicalResourceId } = event;
    let outcome: { Status: string; Reason?: string } = { Status: "SUCCESS" };
    try {
      if (RequestType !== "Delete") await apply(ResourceProperties);
    } catch (error) {
      outcome = { Status: "FAILED", Reason: getErrorMessage(error).slice(0, MAX_REASON_LENGTH) };
    }
    const body = { ...outcome, StackId, RequestId, LogicalResourceId, PhysicalResourceId: physicalResourceId };
    // Send bytes: for a string, fetch would add a Content-Type, and the URL is signed for a request without one.
    const response = await fetch(event.ResponseURL, { method: "PUT", body: Buffer.from(JSON.stringify(body)) });
    if (!response.ok) throw new Error(`CloudFormation rejected the response with status ${response.status}`);
  };
}
