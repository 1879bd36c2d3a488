import { expect, test } from "vitest";
import { expectAccessiblePage, PHONE, pollPath, pollText, setUpDashboard } from "../../support/browser/dashboard.ts";
import { runCliOrThrow } from "../../support/executable.ts";

const { openPage, getJson } = setUpDashboard((store) => runCliOrThrow(["demo", "--store", store]));

const listNewestEvents = async () => (await getJson("/days/2024-05-14/events?significant=true")).items;
const findBridgeEvent = async () => (await listNewestEvents()).find(({ terms }) => terms.includes("bridge"));

/** Counts a canvas's pixels in the first series' colour: opaque (`solid`) and translucent (`shade`). */
const countColouredPixels = (canvas) =>
  canvas.evaluate((element) => {
    const { data } = element.getContext("2d").getImageData(0, 0, element.width, element.height);
    const counts = { solid: 0, shade: 0 };
    for (let offset = 0; offset < data.length; offset += 4)
      if (data[offset] > data[offset + 2] + 100) counts[data[offset + 3] > 128 ? "solid" : "shade"]++;
    return counts;
  });

test("it opens on the newest day's significant events, in order, and says that they are synthetic", async () => {
  const events = await listNewestEvents();
  const page = await openPage("/", { timezoneId: "Pacific/Honolulu" });
  await pollText(page, "h1").toBe("Tuesday, 14 May 2024");
  await pollText(page, ".ranked .headline").toBe(events.map(({ title }) => title).join("\n"));
  const lead = await page.locator(".ranked > li").first().innerText();
  for (const part of [events[0].terms[0], events[0].entities[0].name, `${events[0].postCount} posts`])
    expect(lead).toContain(part);
  await expect
    .poll(async () => (await countColouredPixels(page.locator(".ranked canvas").first())).solid)
    .toBeGreaterThan(20);
  await pollText(page, ".synthetic").toContain("Synthetic");
});

test("the copied briefing is the Markdown digest", async () => {
  const page = await openPage("/", { permissions: ["clipboard-read", "clipboard-write"] });
  await page.getByRole("button", { name: "Copy briefing" }).click();
  await page.getByRole("button", { name: "Copied" }).waitFor();
  const copied = await page.evaluate(() => navigator.clipboard.readText());
  expect(copied).toContain("## What happened on 2024-05-14");
  expect(copied.match(/^\d+\. /gm)).toHaveLength((await listNewestEvents()).length);
});

test("the keyboard moves between days, through the calendar, and into an event", async () => {
  const page = await openPage("/days/2024-05-13");
  await pollText(page, "h1").toContain("13 May");
  await page.keyboard.press("ArrowLeft");
  await pollText(page, "h1").toContain("12 May");
  await page.locator("[aria-current=date]").focus();
  for (const key of ["ArrowUp", "ArrowRight", "ArrowDown", "ArrowRight", "Enter"]) await page.keyboard.press(key);
  await pollText(page, "h1").toContain("14 May");
  await page.locator(".ranked").waitFor();
  for (const key of ["j", "j", "j", "k", "Enter"]) await page.keyboard.press(key);
  await pollPath(page).toBe(`/events/${(await listNewestEvents())[1].id}`);
  await page.goBack();
  await pollText(page, "h1").toContain("14 May");
});

test("an event shows its marked posts, its curve, its reasons and its story", async () => {
  const event = await findBridgeEvent();
  const page = await openPage(`/events/${event.id}`);
  await pollText(page, "h1").toBe(event.title);
  await expect.poll(() => page.locator(".posts .post").count()).toBe(10);
  await page.getByRole("button", { name: "Show more posts" }).click();
  await expect.poll(() => page.locator(".posts .post").count()).toBe(20);
  expect((await countColouredPixels(page.locator("canvas"))).solid).toBeGreaterThan(500);
  expect(await page.locator(".reasons li").count()).toBe(event.reasons.length);
  await pollText(page, ".dated").toMatch(/13 May 2024.*14 May 2024/s);

  await page
    .locator(".post mark a", { hasText: /^Harbour Bridge$/ })
    .first()
    .click();
  await pollPath(page).toBe("/entities/Harbour%20Bridge");
  await pollText(page, ".dated").toContain(event.title);
  await pollText(page, ".post").toContain("Harbour Bridge");
  await expect.poll(async () => (await countColouredPixels(page.locator("canvas"))).solid).toBeGreaterThan(500);
});

test("going back restores the list's scroll position", async () => {
  const page = await openPage("/", PHONE);
  const last = page.locator(".ranked > li:last-child .headline");
  await last.scrollIntoViewIfNeeded();
  const getScrollY = () => page.evaluate(() => Math.round(scrollY));
  const savedScrollY = await getScrollY();
  expect(savedScrollY).toBeGreaterThan(200);
  await last.press("Enter");
  await page.locator(".post").first().waitFor();
  expect(await getScrollY()).toBe(0);
  await page.goBack();
  await expect.poll(getScrollY).toBeGreaterThanOrEqual(savedScrollY);
});

test("an entity links to its article only if the URL is https", async () => {
  const event = await findBridgeEvent();
  const page = await openPage("/runs");
  // The demo has no Wikipedia index, so the links are injected into the response.
  const entities = [
    { name: "Safe", salience: 0.9, link: "https://en.wikipedia.org/wiki/Bridge" },
    { name: "Unsafe", salience: 0.8, link: "javascript:alert(1)" },
  ];
  await page.route(
    ({ pathname }) => pathname === `/events/${event.id}`,
    (request) => request.fulfill({ json: { ...event, entities } }),
  );
  await page.goto(`/#/events/${event.id}`);
  await pollText(page, ".pairs").toContain("Unsafe");
  const articles = page.getByRole("link", { name: /^Wikipedia on/ });
  expect(await articles.evaluateAll((links) => links.map(({ href }) => href))).toEqual([entities[0].link]);
});

test("every feature of an event has a label", async () => {
  const event = await findBridgeEvent();
  const page = await openPage(`/events/${event.id}`);
  await page.getByText("Every measure").click();
  const names = await page.locator("details th").allInnerTexts();
  expect(names).toHaveLength(Object.keys(event.features).length);
  expect(names.filter((name) => !/[a-z]/.test(name))).toEqual([]);
});

test("search finds a term, whose bursty days are shaded and which can be compared", async () => {
  const page = await openPage("/");
  await page.locator(".ranked").waitFor();
  await page.keyboard.type("/odes");
  await page.getByRole("option", { name: /^odessa/ }).waitFor();
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await pollPath(page).toBe("/terms/odessa");
  await pollText(page, "h1").toBe("odessa");
  await expect.poll(async () => (await countColouredPixels(page.locator("canvas"))).shade).toBeGreaterThan(20_000);

  await page.getByRole("combobox", { name: "Compare with…" }).fill("rovers");
  await page.keyboard.press("Enter");
  await pollPath(page).toBe("/terms/odessa,rovers");
  const total = (await getJson("/terms/rovers")).days.reduce((sum, { count }) => sum + count, 0);
  await pollText(page, "tbody tr").toMatch(new RegExp(`^odessa.*\\nrovers\\s+${total}\\s`));
  await page.getByRole("link", { name: "Remove odessa" }).click();
  await pollPath(page).toBe("/terms/rovers");
});

test("search finds an entity", async () => {
  const page = await openPage("/runs");
  await page.getByRole("combobox").fill("harbour b");
  await page.getByRole("option", { name: /^Harbour Bridge entity/ }).click();
  await pollText(page, "h1").toBe("Harbour Bridge");
});

test.each([
  ["/days/1999-01-01", "The stream runs from 1 May 2024 to 14 May 2024"],
  ["/events/20240514-00000000000", "See Tuesday, 14 May 2024"],
  ["/terms/unheard", "Not found in this period"],
  ["/entities/Nobody", "Not salient in this period"],
  ["/label/agreement", "No labels yet"],
  ["/runs/none", "There is no run none"],
  ["/nowhere", "No such page"],
])("%s says why it is empty", async (path, expectedText) => {
  await pollText(await openPage(path), "main").toContain(expectedText);
});

test("a warming-up day says that its list is provisional", async () => {
  await pollText(await openPage("/days/2024-05-01"), "main").toContain("the list for 2024-05-01 is provisional");
});

test("a slow response shows as loading, and a failed one as an error that can be retried", async () => {
  const page = await openPage("/runs");
  await pollText(page, "h1").toBe("Runs");
  const interceptedRequest = new Promise((resolve) => page.route("**/days/*/events?*", resolve, { times: 1 }));
  await page.getByRole("link", { name: "Briefing" }).click();
  const request = await interceptedRequest;
  await page.getByRole("status", { name: "Loading" }).first().waitFor();
  await request.abort();
  await pollText(page, "[role=alert]").toContain("The server does not answer");
  await page.getByRole("button", { name: "Try again" }).click();
  await page.locator(".ranked").waitFor();
  expect(await page.getByRole("alert").count()).toBe(0);
});

test.each([
  ["a desktop in light mode", { colorScheme: "light" }, "rgb(251, 249, 245)"],
  ["a phone in dark mode", { ...PHONE, colorScheme: "dark" }, "rgb(22, 21, 19)"],
])("every view is accessible and fits on %s", async (_, options, background) => {
  const [run] = (await getJson("/runs")).items;
  const page = await openPage("/", options);
  await page.evaluate(() => localStorage.setItem("burstline.labeller", "reader"));
  expect(await page.evaluate(() => getComputedStyle(document.body).backgroundColor)).toBe(background);
  await expectAccessiblePage(page);
  const paths = [
    "/calendar",
    `/events/${(await findBridgeEvent()).id}`,
    "/terms/storm,rovers",
    "/entities/Harbour Bridge",
    "/label/events",
    "/label/posts",
    "/label/agreement",
    "/runs",
    `/runs/${run.id}`,
  ];
  for (const path of paths) {
    const title = await page.title();
    await page.goto(`/#${path}`);
    await expect.poll(() => page.title()).not.toBe(title);
    await expectAccessiblePage(page);
  }
});
