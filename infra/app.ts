// The app that cdk.json names. `cdk synth -c stream='{"name": "news"}'` takes the construct's options as JSON.
import { App } from "aws-cdk-lib";
import { addStreamStack } from "./stream.ts";

const app = new App();
const streamContext = app.node.getContext("stream");
addStreamStack(app, typeof streamContext === "string" ? JSON.parse(streamContext) : streamContext);
