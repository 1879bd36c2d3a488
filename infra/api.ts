// The HTTP API on API Gateway, and the managed policies for its callers.
import { Stack } from "aws-cdk-lib";
import { AccessLogFormat } from "aws-cdk-lib/aws-apigateway";
import { HttpApi, HttpMethod, LogGroupLogDestination } from "aws-cdk-lib/aws-apigatewayv2";
import { HttpIamAuthorizer } from "aws-cdk-lib/aws-apigatewayv2-authorizers";
import { HttpLambdaIntegration } from "aws-cdk-lib/aws-apigatewayv2-integrations";
import { ManagedPolicy, PolicyStatement } from "aws-cdk-lib/aws-iam";
import type { Function as Lambda } from "aws-cdk-lib/aws-lambda";
import type { IStateMachine } from "aws-cdk-lib/aws-stepfunctions";
import { Construct } from "constructs";
import { acknowledgeNagRules, createLogGroup } from "./common.ts";
import { buildDescribeStackStatement } from "./policies.ts";

const STAGE_NAME = "$default";
const ANY_PATH = "/{proxy+}";

/** The API's only routes, each with the name of the managed policy that allows it. */
const PERMISSIONS = {
  read: { method: HttpMethod.GET, path: ANY_PATH, purpose: "read events, posts and runs" },
  label: { method: HttpMethod.PUT, path: ANY_PATH, purpose: "label events and posts" },
  startRuns: { method: HttpMethod.POST, path: "/runs", purpose: "start runs" },
};

const ACCESS_LOG_FIELDS = {
  requestId: "$context.requestId",
  time: "$context.requestTime",
  caller: "$context.identity.userArn",
  method: "$context.httpMethod",
  path: "$context.path",
  status: "$context.status",
  latencyMs: "$context.responseLatency",
};

export class Api extends Construct {
  readonly httpApi: HttpApi;
  readonly policies: Record<keyof typeof PERMISSIONS, ManagedPolicy>;

  constructor(
    scope: Construct,
    id: string,
    { streamName, handler, runStateMachine }: { streamName: string; handler: Lambda; runStateMachine: IStateMachine },
  ) {
    super(scope, id);
    runStateMachine.grantStartExecution(handler);
    handler.addEnvironment("STATE_MACHINE_ARN", runStateMachine.stateMachineArn);

    this.httpApi = new HttpApi(this, "Http", {
      apiName: `burstline-${streamName}`,
      defaultAuthorizer: new HttpIamAuthorizer(),
      createDefaultStage: false,
    });
    this.httpApi.addStage("Stage", {
      stageName: STAGE_NAME,
      autoDeploy: true,
      throttle: { rateLimit: 25, burstLimit: 50 },
      accessLogSettings: {
        destination: new LogGroupLogDestination(createLogGroup(this, "AccessLogs")),
        format: AccessLogFormat.custom(JSON.stringify(ACCESS_LOG_FIELDS)),
      },
    });

    const integration = new HttpLambdaIntegration("Handler", handler);
    const addRouteWithPolicy = (permission: keyof typeof PERMISSIONS) => {
      const { method, path, purpose } = PERMISSIONS[permission];
      this.httpApi.addRoutes({ methods: [method], path, integration });
      const resources = [this.buildRouteArn(method, path.replace(ANY_PATH, "/*"))];
      return new ManagedPolicy(this, permission, {
        description: `Burstline ${streamName}: ${purpose} through the API`,
        statements: [new PolicyStatement({ actions: ["execute-api:Invoke"], resources })],
      });
    };
    this.policies = {
      read: addRouteWithPolicy("read"),
      label: addRouteWithPolicy("label"),
      startRuns: addRouteWithPolicy("startRuns"),
    };
    this.policies.read.addStatements(buildDescribeStackStatement(this));
    acknowledgeNagRules(this, { IAM5: "Each wildcard stands for the paths of this API under one method." });
  }

  /** The stage is explicit: a wildcard would also match the method, letting a reader PUT to a path containing /GET/. */
  private buildRouteArn(method: HttpMethod, path: string): string {
    const resourceName = `${STAGE_NAME}/${method}${path}`;
    return Stack.of(this).formatArn({ service: "execute-api", resource: this.httpApi.apiId, resourceName });
  }
}
