import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseAuthorAddress, parsePostAddress } from "../../../../src/core/posts/addresses.ts";

const scheme = fc.constantFrom("https://", "http://", "HTTPS://", "");
const suffix = fc.constantFrom("", "/", "?s=20&t=a/b", "/?lang=en", "#reply");
const numericId = fc.bigInt({ min: 1n, max: 2n ** 63n }).map(String);
const handle = fc.stringMatching(/^[A-Za-z]\w{0,10}_$/);
const twitterHost = fc.constantFrom("x.com", "twitter.com", "www.twitter.com", "mobile.x.com", "X.com");
const did = fc.oneof(fc.stringMatching(/^did:plc:[a-z2-7]{24}$/), fc.constant("did:web:ann.example"));
const recordKey = fc.stringMatching(/^[a-z2-7]{13}$/);

const checkProperty = (...parameters) => fc.assert(fc.property(...parameters), { seed: 11 });

describe("parsePostAddress", () => {
  test("finds the id in an X status address", () => {
    const prefix = fc.oneof(
      handle.map((name) => `${name}/status`),
      fc.constantFrom("i/web/status", "i/status", "ann/statuses", "#!/ann/status"),
    );
    const tail = fc.oneof(suffix, fc.constant("/photo/1"));
    checkProperty(scheme, twitterHost, prefix, numericId, tail, (scheme, host, prefix, id, tail) => {
      const text = `${scheme}${host}/${prefix}/${id}${tail}`;
      expect(parsePostAddress(text).ids.slice(0, 2)).toEqual([text, id]);
    });
  });

  test("maps a Bluesky address with a DID to the at:// id", () => {
    checkProperty(scheme, did, recordKey, suffix, (scheme, did, key, suffix) => {
      const uri = `at://${did}/app.bsky.feed.post/${key}`;
      const texts = [did, encodeURIComponent(did)].map((actor) => `${scheme}bsky.app/profile/${actor}/post/${key}`);
      for (const text of [...texts, uri]) {
        expect(parsePostAddress(text + suffix)).toEqual({ ids: expect.arrayContaining([uri]) });
      }
    });
  });

  test.each(["https://bsky.app/profile/Ann.example/post/3k?ref=x", "at://ann.example/app.bsky.feed.post/3k"])(
    "returns the handle and record key of %s",
    (text) => {
      expect(parsePostAddress(text).blueskyPost).toEqual({ handle: "ann.example", recordKey: "3k" });
    },
  );

  test("maps either address of a Mastodon status to its id, url and uri", () => {
    checkProperty(scheme, handle, numericId, suffix, (scheme, name, id, suffix) => {
      const paths = [`a.example/@${name}/${id}`, `a.example/users/${name}/statuses/${id}`];
      const expected = [id, ...paths.map((path) => `https://${path}`)];
      for (const path of paths) {
        const text = scheme + path + suffix;
        expect(new Set(parsePostAddress(text).ids)).toEqual(new Set([text, ...expected]));
      }
    });
  });

  test("does not attribute a remote status's local id to its home server", () => {
    const text = "https://a.example/@ann@b.example/12";
    expect(parsePostAddress(text)).toEqual({ ids: [text, "12"] });
  });

  test.each([
    "7",
    "https://x.com/ann",
    "https://netflix.com/ann/status/7",
    "https://x.com.example/ann/status/7",
    "https://x.com/ann/status/7up",
    "https://a.example/@ann",
    "https://a.example/item?id=7",
    "https://bsky.app/profile/ann.example",
    "at://did:plc:ann/app.bsky.feed.like/3k",
  ])("derives no other id from %s", (text) => {
    expect(parsePostAddress(text)).toEqual({ ids: [text] });
  });
});

describe("parseAuthorAddress", () => {
  test("finds the handle or account id in an X address", () => {
    checkProperty(scheme, twitterHost, handle, numericId, suffix, (scheme, host, name, id, suffix) => {
      for (const [path, expected] of [
        [name + suffix, name],
        [`@${name}/with_replies${suffix}`, name],
        [`${name}/status/${id}`, name],
        [`i/user/${id}${suffix}`, id],
        [`intent/user?lang=en&user_id=${id}`, id],
        [`intent/follow?screen_name=${name}`, name],
      ]) {
        const text = `${scheme}${host}/${path}`;
        expect(parseAuthorAddress(text)).toEqual({ names: [text, expected] });
      }
    });
  });

  test("finds the DID or handle in a Bluesky address", () => {
    checkProperty(scheme, fc.oneof(did, fc.constant("ann.bsky.social")), suffix, (scheme, actor, suffix) => {
      for (const text of [`${scheme}bsky.app/profile/${actor}${suffix}`, `at://${actor}${suffix}`]) {
        expect(parseAuthorAddress(text)).toEqual({ names: [text, actor] });
      }
    });
  });

  test("qualifies a Mastodon name, and gives a local handle only on the account's own host", () => {
    checkProperty(scheme, handle, suffix, (scheme, name, suffix) => {
      for (const path of [`@${name}`, `users/${name}`, `@${name}@a.example`, `@${name}/12`]) {
        const text = `${scheme}A.example/${path}${suffix}`;
        expect(parseAuthorAddress(text)).toEqual({ names: [text, `${name}@a.example`], localHandle: name });
      }
      for (const text of [`${scheme}a.example/@${name}@b.example${suffix}`, `@${name}@b.example`]) {
        expect(parseAuthorAddress(text)).toEqual({ names: [text, `${name}@b.example`] });
      }
    });
  });

  test.each([
    "ann",
    "@ann",
    "ann.bsky.social",
    "did:plc:ann",
    "https://x.com/",
    "https://x.com/i/web/status/7",
    "https://x.com/search?q=ann",
    "https://netflix.com/ann",
  ])("derives no other name from %s", (text) => {
    expect(parseAuthorAddress(text)).toEqual({ names: [text] });
  });
});

test("any text is its own first candidate, and no candidate is empty or repeated", () => {
  const fragment = fc.constantFrom("https://", "at://", "x.com/", "bsky.app/profile/", "/status/", "@", "%", "?", "7");
  const text = fc.array(fc.oneof(fragment, fc.string({ unit: "binary", maxLength: 3 }))).map((parts) => parts.join(""));
  checkProperty(text, (text) => {
    for (const candidates of [parsePostAddress(text).ids, parseAuthorAddress(text).names]) {
      expect(candidates[0]).toBe(text.trim() || undefined);
      expect(candidates).toEqual([...new Set(candidates)].filter(Boolean));
    }
  });
});
