// A user's own program, compiled and run against the installed package.
import { App, Stack } from "aws-cdk-lib";
import { Role, ServicePrincipal } from "aws-cdk-lib/aws-iam";
import { openStream } from "burstline";
import { BurstlineStream } from "burstline/cdk";
import { loadTagger } from "burstline/tagger";

const app = new App({ outdir: "own-app" });
const stack = new Stack(app, "Newsroom");
const dutch = new BurstlineStream(stack, "Dutch", { name: "dutch", languages: ["nl"], timezone: "Europe/Amsterdam" });
new BurstlineStream(stack, "English", { name: "english" });

const feed = new Role(stack, "Feed", { assumedBy: new ServicePrincipal("firehose.amazonaws.com") });
dutch.bucket.grantPut(feed, "incoming/*");

const tagger = await loadTagger();

const stream = await openStream({ store: "library-store" });
await stream.run(["library-posts.jsonl"]);
const texts: string[] = [];
for await (const post of stream.listPosts({ query: "bridge" })) texts.push(post.text);
await stream.close();

// Without type declarations the imports would be `any`, and the @ts-expect-error directives would fail.
export const makeInvalidCalls = () => [
  // @ts-expect-error
  new BurstlineStream(stack, "Unnamed", {}),
  // @ts-expect-error
  tagger.tag(42),
  // @ts-expect-error
  stream.readEvent("id").then((event) => event.headline.txet),
];

const resources: { Type: string }[] = Object.values(app.synth().getStackByName("Newsroom").template.Resources);
const stateMachines = resources.filter(({ Type }) => Type === "AWS::StepFunctions::StateMachine").length;
const names = tagger.tag("Angela Merkel arrives in Paris for talks").map(({ name }) => name);
console.log(JSON.stringify({ stateMachines, names, texts }));
