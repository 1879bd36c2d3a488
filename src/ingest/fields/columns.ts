// Maps the names of table columns and JSON properties to the fields of a post.
import type { ReadOptions } from "../../core/posts/read-options.ts";
import { TIMEZONE_FIELD_NAMES, type TimezoneField } from "./timezone.ts";

/** The recognised names of each field in order of preference, as `normaliseName` returns them. */
const COLUMN_NAMES = {
  id: "tweetid statusid postid messageid tweetidstr idstr id uri idoid",
  time:
    "createdatutc timestamputc createdutc datetimeutc dateutc createdat tweetcreatedat recordcreatedat createdatdate " +
    "datetime timestamp tweettime tweetdate postdate postedat publishedat createtime createdtime creationdate " +
    "datecreated createddate created posted published date time timestampms localtime",
  user:
    "userscreenname screenname authorusername userusername authordid userdid accountacct authorhandle userhandle " +
    "handle username fromuser user author authorname authorid useridstr userid account",
  userId: "authordid userdid useridstr userid authoridstr authorid fromuseridstr fromuserid",
  userHandle: "userscreenname screenname authorusername userusername authorhandle userhandle handle username fromuser",
  text:
    "notetweettext extendedtweetfulltext fulltext originaltext rawcontent text tweettext posttext recordtext " +
    "tweetcontent content tweet tweets body message post",
  originalId:
    "retweetedid retweetid retweetstatusid retweetedstatusidstr retweetedstatusid referencedtweetsretweetedid",
  originalUser: "retweeteduser retweetedusername retweetscreenname retweetedstatususerscreenname",
  originalUserId: "retweeteduserid retweetuserid retweetedstatususeridstr retweetedstatususerid",
  // A column named only `url` or `link` often holds a link that the post shares; see `readOwnUrl`.
  url: "permalink posturl postlink tweeturl tweetlink statusurl messageurl messagelink",
  link: "url link",
  editHistory: "edithistorytweetids",
  originalText: "retweetedstatusextendedtweetfulltext retweetedstatusfulltext retweetedstatustext retweettext",
  day: "date",
  clock: "time",
};

/** The column index of each field: -1, or an empty list, if it is absent. Serialised in ingest checkpoints. */
export interface Columns {
  id: number;
  time: number;
  /** For exports with separate columns for the date (`day`) and the time of day (`clock`). */
  day: number;
  clock: number;
  /** Empty when the time column's name says that it is UTC. */
  timezones: TimezoneField[];
  user: number;
  /** The sources of `Post.userAlias`. Both are -1 when `user` is a display name, which authors can share. */
  userId: number;
  userHandle: number;
  /** The first non-empty one of these cells is the text. */
  text: number[];
  originalId: number;
  originalUser: number;
  originalUserId: number;
  url: number;
  link: number;
  editHistory: number;
  originalText: number[];
  isUtc: boolean;
  /** twarc-csv writes a line break as a backslash and an n. */
  hasEscapedBreaks: boolean;
}

const normaliseName = (name: string): string => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

/** `user_name` and `author.name` hold display names; `username` and `screen_name` hold handles. */
const isDisplayName = (name = ""): boolean => /name\s*$/i.test(name) && !/screen.?name|username/i.test(name);

/** `names` are normalised. Each field's key is its index in `names`. */
const findTimezoneFields = (names: string[]): TimezoneField[] =>
  TIMEZONE_FIELD_NAMES.map((name) => ({ key: names.indexOf(name), name })).filter(({ key }) => key >= 0);

const TIMEZONE_PROPERTY = /zone|tz|offset/i;

/** Returns the top-level properties of a JSON record that state its time zone. */
export function findTimezoneProperties(record: object): TimezoneField[] {
  const keys = Object.keys(record).filter((key) => TIMEZONE_PROPERTY.test(key));
  if (keys.length === 0) return [];
  return findTimezoneFields(keys.map(normaliseName)).map(({ key, name }) => ({ key: keys[key as number], name }));
}

/** Returns the column index of each field in `header`, or an error message if a required field is missing. */
export function findColumns(header: string[], columnOverrides: ReadOptions["columns"] = {}): Columns | string {
  const names = header.map(normaliseName);
  const overrides: Partial<Record<keyof typeof COLUMN_NAMES, string>> = columnOverrides;
  const findAllIndexes = (field: keyof typeof COLUMN_NAMES): number[] => {
    const name = overrides[field];
    if (name !== undefined && header.includes(name)) return [header.indexOf(name)];
    const candidates = name === undefined ? COLUMN_NAMES[field].split(" ") : [normaliseName(name)];
    return candidates.map((candidate) => names.indexOf(candidate)).filter((index) => index >= 0);
  };
  const findIndex = (field: keyof typeof COLUMN_NAMES): number => findAllIndexes(field)[0] ?? -1;

  for (const field of ["text", "time", "id", "user"] as const) {
    if (findIndex(field) >= 0) continue;
    if (columnOverrides[field] !== undefined) return `no field named "${columnOverrides[field]}"`;
    if (field === "text" || field === "time") return `no field for the ${field}`;
  }
  const time = findIndex("time");
  const isUtc = /(?:utc|gmt)$/.test(names[time]);
  const user = findIndex("user");
  const hasUserAlias = user >= 0 && !isDisplayName(header[user]);
  return {
    id: findIndex("id"),
    time,
    day: findIndex("day"),
    clock: findIndex("clock") === time ? -1 : findIndex("clock"),
    timezones: isUtc ? [] : findTimezoneFields(names),
    user,
    userId: hasUserAlias ? findIndex("userId") : -1,
    userHandle:
      (hasUserAlias ? findAllIndexes("userHandle") : []).find(
        (index) => index !== user && !isDisplayName(header[index]),
      ) ?? -1,
    text: findAllIndexes("text"),
    originalId: findIndex("originalId"),
    originalUser: findIndex("originalUser"),
    originalUserId: findIndex("originalUserId"),
    url: findIndex("url"),
    link: findIndex("link"),
    editHistory: findIndex("editHistory"),
    originalText: findAllIndexes("originalText"),
    isUtc,
    hasEscapedBreaks: names.includes("twarcversion"),
  };
}
