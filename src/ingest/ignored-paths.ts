const HIDDEN_PATH = /(?:^|[\\/])(?:\.[^.\\/]|__MACOSX|~\$)/;
const METADATA_FILE_NAME =
  /^(?:readme|licen[cs]e|changelog|notes?|_success|thumbs\.db|desktop\.ini)(?:\.(?:txt|rst))?$/i;
const NON_DATA_EXTENSION =
  /\.(?:md|html?|css|pdf|docx?|png|jpe?g|gif|webp|svg|ico|mp4|mov|m4a|mp3|woff2?|ttf|eot|py|ipynb|r|sh|ya?ml|toml|crc|md5|sha\d*)$/i;
const JS_EXTENSION = /\.js$/i;
const ARCHIVE_NON_POST_FILE = /deleted|header|note|tweetdeck|circle/i;
const ARCHIVE_VIEWER_PATH = /(?:^|[\\/])assets[\\/]js[\\/]/;

/**
 * Whether to skip a file found in an input directory: hidden files, documentation, media, and every part of an X
 * archive except its tweets. `path` is relative to that directory. Not applied to files that the user names.
 */
export function isIgnoredPath(path: string): boolean {
  const name = path.split(/[\\/]/).pop() as string;
  if (name === "" || HIDDEN_PATH.test(path)) return true;
  if (JS_EXTENSION.test(name))
    return !/tweet/i.test(name) || ARCHIVE_NON_POST_FILE.test(name) || ARCHIVE_VIEWER_PATH.test(path);
  return METADATA_FILE_NAME.test(name) || NON_DATA_EXTENSION.test(name);
}
