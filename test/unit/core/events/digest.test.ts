import fc from "fast-check";
import { expect, it } from "vitest";
import { formatDigest } from "../../../../src/core/events/digest.ts";
import { buildEventId, buildStoryId } from "../../../../src/core/events/ids.ts";

const day = { date: "2024-05-14", postCount: 1200, coverage: "full", daysLacking: 0 };
const event = {
  date: day.date,
  rank: 1,
  title: "#Bridge reopens",
  postCount: 80,
  entities: [{ name: "Harbour Bridge" }],
  headline: { id: "7", text: "The bridge is open https://example.com/a" },
  storyId: buildStoryId(buildEventId("2024-05-12", ["storm"])),
  isContinuing: true,
};

it("gives each event its title, headline, entities and story", () => {
  expect(formatDigest(day, [event])).toBe(
    [
      "## What happened on 2024-05-14\n",
      "From 1,200 posts.\n",
      "1. **\\#Bridge reopens**",
      "   > The bridge is open\n",
      "   Harbour Bridge · 80 posts · running since 2024-05-12\n",
    ].join("\n"),
  );
});

it("neutralises markup, line breaks, control characters and mentions in a post", () => {
  const text = "# [click](x) <b>*now*</b>\n\n2. @everyone \u001b[2J";
  expect(formatDigest(day, [{ ...event, headline: { id: "7", text } }])).toContain(
    "> \\# \\[click\\](x) \\<b\\>\\*now\\*\\</b\\> 2. @\u2060everyone \\[2J\n",
  );
});

it("links to the headline's original only by an address that it builds itself", () => {
  const post = { user: "ann", createdAt: "2024-05-14T09:00:00.000Z", text: "Open", url: "https://evil.example/1" };
  const formatWithId = (id) => formatDigest(day, [{ ...event, headline: { ...post, id } }]);
  expect(formatWithId("at://did:plc:abc/app.bsky.feed.post/3k")).toContain(
    " · [Original post](https://bsky.app/profile/did:plc:abc/post/3k)\n",
  );
  expect(formatWithId("https://evil.example/1")).not.toContain("http");
});

it("states why a day has no events", () => {
  expect(formatDigest({ ...day, coverage: "thin" }, [])).toMatch(/a thin day.*quiet day/s);
  expect(formatDigest({ ...day, daysLacking: 2 }, [])).toContain("2 more earlier days");
  expect(formatDigest({ ...day, daysLacking: 1 }, [event])).toMatch(/provisional.*1 more earlier day .*\n1\. /s);
  expect(formatDigest({ ...day, postCount: 12, daysLacking: 3 }, [])).toContain("It has 12 and needs 50");
});

const renderHeadline = (text) =>
  /^ {3}> (.*)$/m.exec(formatDigest(day, [{ ...event, headline: { id: "7", text } }]))[1];

it.each([
  ["see Https://example.com/a and HTTP://EXAMPLE.COM now", "see and now"],
  ["www.example.com WWW.x", "www[.]example[.]com WWW[.]x"],
  ["example.co.uk/path", "example[.]co[.]uk/path"],
  ["пример.рф i❤.ws example.xn--p1ai", "пример[.]рф i❤[.]ws example[.]xn--p1ai"],
  ["example。com example.\u200bcom", "example[。]com example[.]\u200bcom"],
  ["163.com", "163[.]com"],
  ["192.0.2.1:8080/a", "192.0.2[.]1:8080/a"],
  ["FTP://host/a s3://bucket", "FTP[://]host/a s3[://]bucket"],
  ["mailto:ann tel:+15550100 magnet:?xt=1", "mailto[:]ann tel[:]+15550100 magnet[:]?xt=1"],
  ["//localhost/a", "/[/]localhost/a"],
  ["ann@example.org", "ann[@]example[.]org"],
  ["ann@localhost (@ann)", "ann[@]localhost (@\u2060ann)"],
  ["\\\\host", "\\\\\u2060\\\\\u2060host"],
  ["a:(b) www.(c)", "a:(b) www.(c)"],
  ["1. item", "1\\. item"],
])("defangs the links in %j", (text, expected) => {
  expect(renderHeadline(text)).toBe(expected);
});

it.each(["Update: the U.S. rate is 3.5% at 12:30. Wait...what", 'She said:"no"', "地震です。津波の心配はありません"])(
  "leaves the punctuation of %j unchanged",
  (text) => expect(renderHeadline(text)).toBe(text),
);

it("defangs titles and entity names", () => {
  const digest = formatDigest(day, [{ ...event, title: "example.com", entities: [{ name: "Booking.com" }] }]);
  expect(digest).toMatch(/\*\*example\[\.\]com\*\*.*Booking\[\.\]com ·/s);
});

it("leaves no domain, URL or inline link in any combination of link fragments", () => {
  const fragments = ["www", "Https", "ftp", "com", "a", "1", ".", ":", "//", "@", "(", ")", "[", "]", "\\", " ", "\n"];
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...fragments), { maxLength: 12 }), (parts) => {
      const withoutEscapes = renderHeadline(`x${parts.join("")}`).replace(/\\./g, "_");
      expect(withoutEscapes).not.toMatch(/\w\.[a-z]{2}|www\.\w|[a-z]:[\w/]|@\w|\/\/\w|\]\(/i);
    }),
    { numRuns: 3000 },
  );
});
