// The CloudWatch metrics that the Finish task publishes, and that the stack's alarms read.

export const METRICS_NAMESPACE = "Burstline";

/** Each has one dimension, `service`: the stream's name. */
export type MetricName = "NightlyRuns" | "PostsIngested" | "DaysWithoutInput";
