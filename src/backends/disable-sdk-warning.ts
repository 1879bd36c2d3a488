// On Node 20 the AWS SDK warns that its later releases need Node 22. The SDK is bundled, so users cannot act on that.
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = "true";
