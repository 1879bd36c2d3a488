import fc from "fast-check";
import "../../src/backends/disable-sdk-warning.ts";

// By default, the AWS SDK requests credentials from the instance metadata service.
process.env.AWS_EC2_METADATA_DISABLED = "true";

fc.configureGlobal({ seed: 20130701 });
