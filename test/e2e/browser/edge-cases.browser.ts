import { expect, test } from "vitest";
import { expectAccessiblePage, PHONE, pollText, setUpDashboard } from "../../support/browser/dashboard.ts";
import { ARABIC, MARKUP, populateEdgeCaseStore } from "../../support/browser/edge-case-store.ts";

const { openPage, getJson } = setUpDashboard(populateEdgeCaseStore);

const findEventByHeadline = async (text) =>
  (await getJson("/days/2024-05-14/events")).items.find(({ headline }) => headline.text.includes(text));

test("markup in a post or a name is shown as text in every view", async () => {
  const { id, title } = await findEventByHeadline("Quillon");
  expect(title).toMatch(/<\w+/);
  const page = await openPage("/", PHONE);
  await page.evaluate(() => localStorage.setItem("burstline.labeller", "<b>me</b>"));
  for (const [path, selector, expected] of [
    [`/events/${id}`, "h1", title],
    [`/events/${id}`, ".posts .post p", MARKUP],
    [`/label/events/${id}`, ".card .post p", MARKUP],
    ["/terms/quillon", ".headline", title],
    [`/label/posts/${id}`, ".post-card .post p", "<script>alert(2)</script>"],
  ]) {
    await page.goto(`/#${path}`);
    await pollText(page, selector).toContain(expected);
    expect(await page.locator("main :is(img, script, b, i), a[href^=javascript]").count()).toBe(0);
    await expectAccessiblePage(page);
  }
  await pollText(page, ".author").toMatch(/^<i>markup\d+<\/i>$/);
});

test("only a post's https URLs become links", async () => {
  const page = await openPage(`/events/${(await findEventByHeadline("Quillon")).id}`);
  await pollText(page, ".post:first-child p").toContain(
    "javascript:alert(4) http://plain.example/a secure.example/bbb",
  );
  const urls = await page.locator("main a:not([href^='#'])").evaluateAll((links) => links.map(({ href }) => href));
  expect(new Set(urls)).toEqual(new Set([`https://secure.example/${"b".repeat(200)}`]));
});

test("Arabic runs from right to left, even after a Latin first word", async () => {
  const page = await openPage(`/events/${(await findEventByHeadline(ARABIC)).id}`);
  for (const selector of ["h1", "h1 + * .terms", ".post p"]) {
    const element = page.locator(selector).first();
    expect(await element.evaluate((node) => getComputedStyle(node).direction)).toBe("rtl");
  }
  await page.getByRole("link", { name: "المكتبة" }).first().click();
  await pollText(page, "h1").toBe("المكتبة");
  await pollText(page, ".dated").toContain(ARABIC);
});

test.each(["100%", "a/b?c#d", "x,y", "%2F", "<b>&amp;", "__proto__"])(
  "the term %s round-trips through its URL",
  async (term) => {
    const page = await openPage("/");
    await page.getByRole("combobox").fill(term);
    await page.keyboard.press("Enter");
    await pollText(page, "h1").toBe(term);
    await page.reload();
    await pollText(page, ".compared li").toBe(term);
    await pollText(page, "main").toContain("Not found in this period");
  },
);

test("the calendar tells missing and failed days apart, and each explains itself", async () => {
  const page = await openPage("/calendar");
  await page.getByRole("link", { name: /15 May 2024: missing/ }).click();
  await pollText(page, "main").toContain("This day is missing");
  await page.getByRole("link", { name: /16 May 2024: detection failed/ }).click();
  await pollText(page, "[role=alert]").toContain((await getJson("/days/2024-05-16")).error);
  await expectAccessiblePage(page);
  await page.getByRole("button", { name: "Detect it again" }).click();
  await pollText(page, "main [role=status]").toBe("Failed");
  await pollText(page, ".notice").toContain("16 May 2024 failed");
});
