import { test } from "vitest";
import { expectAccessiblePage, pollText, setUpDashboard } from "../../support/browser/dashboard.ts";
import { runCliOrThrow } from "../../support/executable.ts";

const { openPage } = setUpDashboard((store) =>
  runCliOrThrow(["settings", "--timezone", "Europe/Lisbon", "--store", store]),
);

test("a store with no days says how to fill it", async () => {
  const page = await openPage("/");
  await pollText(page, "main").toContain("burstline run");
  await pollText(page, "footer").toContain("Europe/Lisbon");
  await expectAccessiblePage(page);
  await page.getByRole("link", { name: "catch up on them" }).click();
  await page.getByRole("button", { name: "Catch up" }).click();
  await pollText(page, "main").toContain("Nothing to publish");
});
