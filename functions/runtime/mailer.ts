import { createClientConfig } from "../../src/storage/aws-client-config.ts";
import type { Mailer } from "../../src/workflow/task.ts";

const MAX_SUBJECT_LENGTH = 99;
/** SNS accepts 256 KiB, and a UTF-16 code unit takes up to three bytes of UTF-8. */
const MAX_BODY_LENGTH = 85_000;

export function createSnsMailer(topicArn: string): Mailer {
  return {
    async send(subject, body) {
      const { PublishCommand, SNSClient } = await import("@aws-sdk/client-sns");
      // SNS rejects a subject that is too long or contains a control character.
      const Subject = subject.replace(/\p{Cc}+/gu, " ").slice(0, MAX_SUBJECT_LENGTH);
      await new SNSClient(createClientConfig(5)).send(
        new PublishCommand({ TopicArn: topicArn, Subject, Message: body.slice(0, MAX_BODY_LENGTH) }),
      );
    },
  };
}
