import { expect, test } from "vitest";
import { expectAccessiblePage, pollPath, pollText, setUpDashboard } from "../../support/browser/dashboard.ts";
import { runCliOrThrow } from "../../support/executable.ts";

const { openPage, getJson } = setUpDashboard((store) => runCliOrThrow(["demo", "--store", store]));

async function startLabelling(path, labeller) {
  const page = await openPage(path);
  await page.getByLabel("Your name").waitFor();
  await page.keyboard.type(`${labeller}\n`);
  await pollText(page, ".batch-position").toMatch(/1 of \d+ · 0 saved/);
  return page;
}

async function pressAndExpect(page, key, expectedPosition) {
  await page.keyboard.press(key);
  await pollText(page, ".batch-position").toMatch(expectedPosition);
}

const listLabels = async ({ id }) => (await getJson(`/events/${id}/labels`)).items;

test("events are labelled from the keyboard, corrected, and compared between labellers", async () => {
  const queue = (await getJson("/labels/significance/queue?labeller=first&limit=20")).items;
  const page = await startLabelling("/label/events", "first");
  await pollText(page, ".card .terms a").toBe(queue[0].terms.join("\n"));
  await expect.poll(() => page.locator(".post").count()).toBe(Math.min(10, queue[0].postCount));
  await pressAndExpect(page, "s", /2 of/);
  await pressAndExpect(page, "s", /3 of/);
  await pressAndExpect(page, "ArrowLeft", /2 of/);
  await pollText(page, "[aria-pressed=true]").toContain("Significant");
  await pressAndExpect(page, "i", /3 of/);
  await pressAndExpect(page, "ArrowRight", /4 of/);
  await pressAndExpect(page, "d", /5 of \d+ · 3 saved/);
  const verdicts = await Promise.all(queue.slice(0, 4).map(listLabels));
  expect(verdicts.map((labels) => labels.map(({ verdict }) => verdict))).toEqual([
    ["significant"],
    ["insignificant"],
    [],
    ["doubtful"],
  ]);

  const second = await startLabelling(`/label/events/${queue[0].id}`, "second");
  await pressAndExpect(second, "s", /End of the batch/);
  await second.goto(`/#/label/events/${queue[1].id}`);
  await pollText(second, ".batch-position").toContain("1 of 1");
  await pressAndExpect(second, "i", /End of the batch/);
  await second.getByRole("link", { name: "Agreement" }).click();
  await pollText(second, "tbody tr").toMatch(/first and second\s+2 events\s+100%\s+1\.00/);
  await expectAccessiblePage(second);
});

test("a failed save shows an error, and the item stays current for a retry", async () => {
  const page = await startLabelling("/label/events", "third");
  await page.route("**/label", (request) => request.abort(), { times: 1 });
  await page.keyboard.press("s");
  await pollText(page, "[role=alert]").toContain("not saved");
  await pollText(page, ".batch-position").toMatch(/1 of \d+ · 0 saved/);
  await pressAndExpect(page, "s", /2 of \d+ · 1 saved/);
});

test("typing in the search box gives no verdict", async () => {
  const page = await startLabelling("/label/events", "fourth");
  await page.keyboard.type("/disused");
  expect(await page.getByRole("combobox").inputValue()).toBe("disused");
  const { labellers } = await getJson("/labels/significance");
  expect(labellers.map(({ labeller }) => labeller)).not.toContain("fourth");
});

test("a post's salient entities and their articles are labelled from the keyboard", async () => {
  const [{ post }] = (await getJson("/labels/salience/queue?labeller=first")).items;
  const page = await startLabelling("/label/posts", "first");
  expect(await page.getByRole("checkbox", { checked: false }).count()).toBe(post.entities.length);
  await page.keyboard.press("1");
  await page.locator("[data-article]").waitFor();
  await expectAccessiblePage(page);
  const saved = page.waitForResponse("**/salience");
  await page.keyboard.type("aArea 12\n");
  const label = await (await saved).json();
  expect(label).toMatchObject({ labeller: "first", postId: post.id });
  expect(label.spans).toEqual(
    post.entities.map(({ start, end }, index) => ({
      start,
      end,
      ...(index === 0 ? { salient: true, article: "Area 12" } : { salient: false }),
    })),
  );
  await pollText(page, ".batch-position").toMatch(/2 of/);
  await pressAndExpect(page, "Enter", /3 of \d+ · 2 saved/);

  const second = await startLabelling("/label/posts", "second");
  await pressAndExpect(second, "Enter", /2 of/);
  await second.getByRole("link", { name: "Agreement" }).click();
  await pollText(second, "tbody tr").toMatch(/first and second\s+\d+ candidates?/);
});

/** Presses each key as soon as the previous one has advanced the batch, before the browser has painted. */
const pressRapidly = (page, keys) =>
  page.evaluate((remainingKeys) => {
    const readPosition = () => document.querySelector(".batch-position [role=status]").textContent;
    let answeredPosition = "";
    function pressNext() {
      if (readPosition() === answeredPosition) return;
      answeredPosition = readPosition();
      const key = remainingKeys.shift();
      if (key) document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    }
    new MutationObserver(pressNext).observe(document.body, { subtree: true, childList: true, characterData: true });
    pressNext();
  }, keys);

test("with rapid keypresses, each verdict is saved for the displayed event", async () => {
  const queue = (await getJson("/labels/significance/queue?labeller=quick&limit=20")).items;
  const page = await startLabelling("/label/events", "quick");
  await pressRapidly(page, ["s", "i", "d"]);
  await pollText(page, ".batch-position").toMatch(/4 of \d+ · 3 saved/);
  const labels = await Promise.all(queue.slice(0, 3).map(listLabels));
  expect(labels.map((annotations) => annotations.find(({ labeller }) => labeller === "quick")?.verdict)).toEqual([
    "significant",
    "insignificant",
    "doubtful",
  ]);
});

test("with rapid keypresses, spans are saved for the displayed post", async () => {
  const queue = (await getJson("/labels/salience/queue?labeller=quick&limit=20")).items;
  const page = await startLabelling("/label/posts", "quick");
  const requestBodies = [];
  page.on("request", (request) => request.method() === "PUT" && requestBodies.push(request.postDataJSON()));
  await pressRapidly(page, ["Enter", "Enter", "Enter"]);
  await expect.poll(() => requestBodies.length).toBe(3);
  expect(requestBodies.map(({ postId, spans }) => [postId, spans.map(({ start }) => start)])).toEqual(
    queue.slice(0, 3).map(({ post }) => [post.id, post.entities.map(({ start }) => start)]),
  );
});

test("a run is started and watched to its end", async () => {
  const page = await openPage("/runs");
  await page.getByLabel("First day").fill("2024-05-12");
  await page.getByLabel("Last day").fill("2024-05-14");
  await page.getByRole("button", { name: "Start run" }).click();
  await pollPath(page).toMatch(/^\/runs\/.+/);
  await pollText(page, "h1").toBe("Detect 12 May 2024 to 14 May 2024");
  await pollText(page, "main [role=status]").toBe("Succeeded");
  await pollText(page, ".chips a").toMatch(/^Sun,? 12 May\nMon,? 13 May\nTue,? 14 May$/);
  await page.goBack();
  await pollText(page, "tbody tr:first-child").toMatch(/Detect 12 May.*Succeeded/s);
});
