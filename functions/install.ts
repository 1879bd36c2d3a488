import { installStream } from "../src/workflow/installation.ts";
import { createCustomResourceHandler } from "./runtime/custom-resource.ts";
import { loadLambdaResources } from "./runtime/environment.ts";

export const handler = createCustomResourceHandler<{ Settings: string }>("defaults", async ({ Settings }) =>
  // The settings are one JSON string, since CloudFormation converts numbers in properties to strings.
  installStream(JSON.parse(Settings), await loadLambdaResources()),
);
