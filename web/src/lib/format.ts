import type { Tally, Time } from "../api/types.ts";

/** Stands for a figure that is not known. */
export const unknown = "–";

const whole = new Intl.NumberFormat("en");
const rounded = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });
const relative = new Intl.RelativeTimeFormat("en");

export function count(value: number | null | undefined): string {
  return value == null ? unknown : whole.format(value);
}

export function plural(value: number, noun: string): string {
  return `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
}

export function decimal(value: number): string {
  return rounded.format(value);
}

export function percent(ratio: number): string {
  return ratio > 0 && ratio < 0.001 ? "<0.1%" : `${decimal(ratio * 100)}%`;
}

/** In powers of 1,024, as Iceberg's size properties are. */
export function bytes(value: number | null | undefined): string {
  if (value == null) return unknown;
  const units = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];
  let unit = 0;
  while (value >= 1024 ** (unit + 1) && unit < units.length - 1) unit++;
  return `${decimal(value / 1024 ** unit)} ${units[unit] ?? ""}`;
}

export function tally({ files, bytes: size }: Tally): string {
  return files ? `${plural(files, "file")}, ${bytes(size)}` : unknown;
}

/** "2026-09-24 17:03:09", in UTC. */
export function timestamp(time: Time): string {
  const date = new Date(time);
  return isNaN(date.getTime()) ? String(time) : date.toISOString().slice(0, -5).replace("T", " ");
}

const spans = [
  ["year", 365 * 86_400_000],
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
  ["second", 1000],
] as const;

function largestSpan(milliseconds: number) {
  return spans.find(([, length]) => Math.abs(milliseconds) >= length);
}

export function duration(milliseconds: number): string {
  const span = largestSpan(milliseconds);
  return span ? plural(Math.round(milliseconds / span[1]), span[0]) : `${milliseconds} ms`;
}

export function ago(time: Time): string {
  const distance = time - Date.now();
  const span = largestSpan(distance);
  if (!span || span[0] === "second") return "just now";
  return relative.format(Math.trunc(distance / span[1]), span[0]);
}

export function fileName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** "bucket[16]" of "id" is "bucket(16, id)", as it is written in SQL. */
export function transformed(transform: string, column: string): string {
  if (transform === "identity") return column;
  const [, name, width] = /^(\w+)\[(\d+)]$/.exec(transform) ?? [];
  return name && width ? `${name}(${width}, ${column})` : `${transform}(${column})`;
}
