import { blueskyPostViewFormat, jetstreamFormat } from "./bluesky.ts";
import type { JsonFormat } from "./format.ts";
import { plainFormat } from "./generic.ts";
import { mastodonEventFormat, mastodonStatusFormat } from "./mastodon.ts";
import {
  snscrapeFormat,
  twitterV1Format,
  twitterV1NoticeFormat,
  twitterV2ResponseFormat,
  twitterV2TweetFormat,
  xArchiveFormat,
} from "./twitter.ts";

/** Each record is read by the first format that matches it, so one file may mix several. */
export const JSON_FORMATS: JsonFormat[] = [
  plainFormat,
  twitterV1Format,
  twitterV2TweetFormat,
  jetstreamFormat,
  blueskyPostViewFormat,
  mastodonStatusFormat,
  snscrapeFormat,
  xArchiveFormat,
  twitterV2ResponseFormat,
  twitterV1NoticeFormat,
  mastodonEventFormat,
];
