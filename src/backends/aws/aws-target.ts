// Selects the AWS account and region. The SDK and the CDK disagree when left to their defaults: only the CDK reads
// AWS_DEFAULT_REGION and AWS_DEFAULT_PROFILE, and only the CDK prefers access keys to AWS_PROFILE.
import { CloudFormationClient } from "@aws-sdk/client-cloudformation";
import { InputError } from "../../core/errors.ts";
import { createClientConfig } from "../../storage/aws-client-config.ts";
import "../disable-sdk-warning.ts";

/** A command may poll a run for hours over an unreliable connection. */
const MAX_ATTEMPTS = 10;

export interface AwsTarget {
  /** The region and the source of the credentials, for messages. */
  description: string;
  /** The configuration of every SDK client. */
  clientConfig: ReturnType<typeof createClientConfig> & {
    profile: string | undefined;
    region: string;
    credentials: CloudFormationClient["config"]["credentials"];
  };
  /** Environment variables that give the CDK's process the same target. An undefined value unsets the variable. */
  cdkEnvironment: NodeJS.ProcessEnv;
}

/** Uses the AWS CLI's precedence: for both credentials and region, environment variables override the profile. */
export async function resolveAwsTarget(): Promise<AwsTarget> {
  const { env } = process;
  const profile = env.AWS_PROFILE || env.AWS_DEFAULT_PROFILE || undefined;
  const { AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey } = env;
  const sessionToken = env.AWS_SESSION_TOKEN || undefined;
  const accessKeys = accessKeyId && secretAccessKey ? { accessKeyId, secretAccessKey, sessionToken } : undefined;
  // The client's providers read the profile for whichever value is undefined, and refresh expiring credentials.
  const { config } = new CloudFormationClient({
    profile,
    region: env.AWS_REGION || env.AWS_DEFAULT_REGION || undefined,
    credentials: accessKeys,
  });
  const region = await config.region().catch((error: Error) => {
    throw new InputError(
      `No AWS region is set (${error.message}). Set AWS_REGION, or AWS_PROFILE to a profile that has one.`,
    );
  });
  const profileDescription = profile ? `profile ${profile}` : "the default credentials";
  return {
    description: `region ${region} with ${accessKeys ? "the access key in AWS_ACCESS_KEY_ID" : profileDescription}`,
    clientConfig: { ...createClientConfig(MAX_ATTEMPTS), profile, region, credentials: config.credentials },
    cdkEnvironment: {
      AWS_REGION: region,
      AWS_PROFILE: profile,
      // The CDK would prefer these legacy aliases to the profile.
      AMAZON_ACCESS_KEY_ID: undefined,
      AMAZON_SECRET_ACCESS_KEY: undefined,
      AMAZON_SESSION_TOKEN: undefined,
    },
  };
}
