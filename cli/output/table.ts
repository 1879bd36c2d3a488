// Renders tables and text, wrapped to the terminal's width.
import { styleText } from "node:util";
import stringWidth from "string-width";
import wrapAnsi from "wrap-ansi";
import { formatInteger } from "./format.ts";
import { sanitiseText, writeToStdout } from "./terminal.ts";

type Style = "bold" | "dim";
export type Paragraph = string | { text: string; style: Style };
/** A number is rounded and gets thousands separators. Paragraphs are stacked vertically. All text is sanitised. */
export type Cell = number | Paragraph | Paragraph[];

export interface Column<Row> {
  title: string;
  cell(row: Row): Cell;
  /** Defaults to "right" for numbers and "left" for text. */
  align?: "left" | "right";
  /** The column is omitted on a screen narrower than this. */
  minScreenWidth?: number;
}

export interface Screen {
  width: number;
  isTerminal: boolean;
  hasColors: boolean;
}

const COLUMN_GAP = "  ";
/** If columns would have to wrap to less than this width, each row is rendered as a list instead. */
const MIN_WRAP_WIDTH = 16;
const MAX_SCREEN_WIDTH = 140;
const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/;
const LEFT_TO_RIGHT_MARK = "\u200e";

function getScreen(): Screen {
  const { isTTY = false, columns } = process.stdout;
  const width = Math.min(columns || Number(process.env.COLUMNS) || 100, MAX_SCREEN_WIDTH);
  return { width, isTerminal: isTTY, hasColors: isTTY && process.stdout.hasColors() };
}

const measureWidth = (text: string) => (/^[ -~]*$/.test(text) ? text.length : stringWidth(text));

interface Line {
  text: string;
  style?: Style;
}

function toLines(cell: Cell): Line[] {
  return [typeof cell === "number" ? formatInteger(cell) : cell]
    .flat()
    .map((part) =>
      typeof part === "string" ? { text: sanitiseText(part) } : { ...part, text: sanitiseText(part.text) },
    )
    .filter(({ text }) => text !== "");
}

function wrapLines(paragraphs: Line[], width: number): Line[] {
  return paragraphs.flatMap((paragraph) => {
    if (measureWidth(paragraph.text) <= width) return paragraph;
    const lines = wrapAnsi(paragraph.text, width, { hard: true }).split("\n");
    return lines.map((text) => ({ ...paragraph, text }));
  });
}

function renderLine({ text, style }: Line, { isTerminal, hasColors }: Screen): string {
  // Without the marks, a terminal that reorders right-to-left text would reorder the next column with it.
  const isolatedText = isTerminal && RIGHT_TO_LEFT.test(text) ? LEFT_TO_RIGHT_MARK + text + LEFT_TO_RIGHT_MARK : text;
  return hasColors && style ? styleText(style, isolatedText) : isolatedText;
}

/** Renders a heading or a note, wrapped to the screen. */
export function renderText(paragraphs: Paragraph | Paragraph[], screen = getScreen()): string {
  return wrapLines(toLines(paragraphs), screen.width)
    .map((line) => `${renderLine(line, screen)}\n`)
    .join("");
}

/** Narrows the widest columns until the total fits `availableWidth`. Returns undefined if it cannot. */
function fitColumnWidths(contentWidths: number[], availableWidth: number): number[] | undefined {
  for (let maxWidth = availableWidth; maxWidth >= MIN_WRAP_WIDTH; maxWidth--) {
    const widths = contentWidths.map((width) => Math.min(width, maxWidth));
    if (widths.reduce((sum, width) => sum + width) <= availableWidth) return widths;
  }
  return undefined;
}

function renderList(titles: string[], rows: Line[][][], screen: Screen): string {
  const prefixTitle = ([first, ...rest]: Line[], index: number) =>
    first ? [{ ...first, text: titles[index] ? `${titles[index]}: ${first.text}` : first.text }, ...rest] : [];
  const renderRow = (row: Line[][]) =>
    wrapLines(row.flatMap(prefixTitle), screen.width).map((line) => `${renderLine(line, screen)}\n`);
  return rows.map((row) => renderRow(row).join("")).join("\n");
}

export function renderTable<Row>(allColumns: Column<Row>[], rows: Row[], screen = getScreen()): string {
  if (rows.length === 0) return "";
  const columns = allColumns.filter(({ minScreenWidth: fromWidth = 0 }) => screen.width >= fromWidth);
  const titles = columns.map(({ title }) => title);
  const body = rows.map((row) => columns.map(({ cell }) => toLines(cell(row))));
  const header = titles.some(Boolean) ? [titles.map((text) => toLines({ text, style: "dim" }))] : [];
  const allRows = [...header, ...body];
  const contentWidths = columns.map((_, index) =>
    allRows.reduce((maxWidth, row) => Math.max(maxWidth, ...row[index].map(({ text }) => measureWidth(text))), 0),
  );
  const widths = fitColumnWidths(contentWidths, screen.width - COLUMN_GAP.length * (columns.length - 1));
  if (!widths) return renderList(titles, body, screen);

  const isRightAligned = columns.map(({ align, cell }) =>
    align ? align === "right" : typeof cell(rows[0]) === "number",
  );
  const padLine = (line: Line, index: number) => {
    const padding = " ".repeat(Math.max(0, widths[index] - measureWidth(line.text)));
    return isRightAligned[index] ? padding + renderLine(line, screen) : renderLine(line, screen) + padding;
  };
  const blocks = allRows.map((row) => {
    const cells = row.map((paragraphs, index) => wrapLines(paragraphs, widths[index]));
    return Array.from({ length: Math.max(...cells.map(({ length }) => length)) }, (_, lineIndex) => {
      const parts = cells.map((cell, index) => padLine(cell[lineIndex] ?? { text: "" }, index));
      return `${parts.join(COLUMN_GAP).trimEnd()}\n`;
    }).join("");
  });
  const hasMultiParagraphCell = body.some((row) => row.some(({ length }) => length > 1));
  return blocks.slice(0, header.length).join("") + blocks.slice(header.length).join(hasMultiParagraphCell ? "\n" : "");
}

export const printTable = <Row>(columns: Column<Row>[], rows: Row[]): Promise<void> =>
  writeToStdout(renderTable(columns, rows));
