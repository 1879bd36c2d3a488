// The package export `burstline/cdk`: a construct for users' own CDK apps.
export { BurstlineStream, type BurstlineStreamProps } from "../infra/stream.ts";
