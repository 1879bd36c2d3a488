import { Duration, RemovalPolicy } from "aws-cdk-lib";
import { AttributeType, BillingMode, Table } from "aws-cdk-lib/aws-dynamodb";
import { BlockPublicAccess, Bucket, BucketEncryption } from "aws-cdk-lib/aws-s3";
import { Construct } from "constructs";
import { SHARDS_PREFIX, UPLOADS_PREFIX, WORK_PREFIX } from "../src/storage/keys.ts";
import { acknowledgeNagRules } from "./common.ts";

const createExpirationRule = (prefix: string, days: number) => ({ prefix, expiration: Duration.days(days) });

/** The bucket and the table. Both are retained when the stack is deleted. */
export class Storage extends Construct {
  readonly bucket: Bucket;
  readonly table: Table;

  constructor(scope: Construct, id: string) {
    super(scope, id);
    this.bucket = new Bucket(this, "Bucket", {
      encryption: BucketEncryption.S3_MANAGED,
      blockPublicAccess: BlockPublicAccess.BLOCK_ALL,
      enforceSSL: true,
      // Old versions would keep the text of erased posts.
      versioned: false,
      // Also retained when its creation is rolled back. CloudFormation cannot delete a bucket that has objects, and
      // the installer, the collector or a user may already have written some.
      removalPolicy: RemovalPolicy.RETAIN,
      lifecycleRules: [
        { abortIncompleteMultipartUploadAfter: Duration.days(1) },
        createExpirationRule(WORK_PREFIX, 7),
        createExpirationRule(UPLOADS_PREFIX, 7),
        createExpirationRule(SHARDS_PREFIX, 30),
      ],
    });
    this.table = new Table(this, "Table", {
      partitionKey: { name: "pk", type: AttributeType.STRING },
      sortKey: { name: "sk", type: AttributeType.STRING },
      billingMode: BillingMode.PAY_PER_REQUEST,
      timeToLiveAttribute: "expiresAt",
      removalPolicy: RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE,
    });
    acknowledgeNagRules(this.bucket, {
      S1: "Access logs would need a second bucket; CloudTrail data events serve an audit.",
    });
    acknowledgeNagRules(this.table, {
      DDB3: "Backups would keep the text of erased posts, and reprocessing rebuilds events.",
    });
  }
}
