import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { synthesiseStack } from "../../support/synthesise.ts";

// Calls the library, because the command in conda-forge's build does not start.
const LINT_SCRIPT = `
import json, sys
from cfnlint.api import lint
print(json.dumps([f"{match.rule.id} {match.message}" for match in lint(sys.stdin.read())]))`;

test("cfn-lint finds no error in the template", () => {
  const input = JSON.stringify(synthesiseStack().template);
  const findings = JSON.parse(execFileSync("python", ["-c", LINT_SCRIPT], { input, encoding: "utf8" }));
  // W3005: the CDK states dependencies that a reference already implies.
  expect(findings.filter((finding) => !finding.startsWith("W3005"))).toEqual([]);
});
