import { InputError } from "../../core/errors.ts";

export const EXPECTED_FORMATS = "expected posts as JSON Lines, JSON, CSV or TSV, gzipped or not";

/**
 * File types that are commonly given as input by mistake: the magic number in hex, and a description with the remedy.
 */
const UNSUPPORTED_FILE_TYPES: [signature: RegExp, description: string][] = [
  [/^504b0304/, "a zip archive or a workbook (unpack it, or save the sheet as CSV UTF-8)"],
  [/^d0cf11e0/, "an Excel workbook (save the sheet as CSV UTF-8)"],
  [/^(425a683|fd377a585a|28b52ffd|377abcaf|52617221|1f8b)/, "compressed in another way than once by gzip (unpack it)"],
  [/^.{514}757374617(200|22020)/, "a tar archive (unpack it)"],
  [/^(5041523115|53514c69746520666f726d6174)/, "a Parquet or SQLite file (export it as CSV)"],
  [/^255044462d/, "a PDF"],
  [/^(89504e47|ffd8ff|47494638)/, "an image"],
];

/**
 * Yields `chunks` unchanged, or throws an InputError if the first starts with the magic number of an unsupported type.
 */
export async function* rejectUnsupportedFileType(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let isFirstChunk = true;
  for await (const chunk of chunks) {
    const head = isFirstChunk ? chunk.toString("hex", 0, 264) : "";
    const fileType = UNSUPPORTED_FILE_TYPES.find(([signature]) => signature.test(head));
    if (fileType) throw new InputError(`it is ${fileType[1]}; ${EXPECTED_FORMATS}`);
    isFirstChunk = false;
    yield chunk;
  }
}
