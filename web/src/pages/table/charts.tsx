import { Bar, BarChart, CartesianGrid, LabelList, Tooltip, XAxis, YAxis } from "recharts";
import type { TooltipContentProps } from "recharts";

import type { Health } from "../../api/types.ts";
import { bytes, count, plural, tally } from "../../lib/format.ts";

interface Datum {
  label: string;
  value: number;
  title: string;
  detail: string;
  fill: string;
}

const fewestBuckets = 5;
const axis = { axisLine: false, tickLine: false, tick: { fill: "var(--muted)", fontSize: 12 } };
const slanted = { angle: -35, textAnchor: "end", height: 56 } as const;
const bar = { dataKey: "value", isAnimationActive: false };
const labels = { dataKey: "value", fill: "var(--text)", fontSize: 12 };

function Tip({ payload }: TooltipContentProps) {
  const datum = payload[0]?.payload as Datum | undefined;
  if (!datum) return null;
  return (
    <div className="tooltip" role="status">
      <strong>{datum.title}</strong>
      <div>{datum.detail}</div>
    </div>
  );
}

const tooltip = (
  <Tooltip content={Tip} cursor={{ fill: "var(--hover)" }} isAnimationActive={false} />
);

/** Up to the target's bucket or the largest file's, and one more to show that nothing follows. */
function bucketsInUse({ fileSizes, targetFileBytes }: Health): Health["fileSizes"] {
  const last = fileSizes.findLastIndex((one) => one.files > 0 || one.fromBytes <= targetFileBytes);
  return fileSizes.slice(0, Math.max(fewestBuckets, last + 2));
}

export function FileSizeChart({ health }: { health: Health }) {
  const data = bucketsInUse(health).map(({ fromBytes, belowBytes, ...files }): Datum => {
    const label = belowBytes === null ? `≥ ${bytes(fromBytes)}` : `< ${bytes(belowBytes)}`;
    const isSmall = belowBytes !== null && belowBytes <= 0.75 * health.targetFileBytes;
    return {
      label,
      value: files.files,
      title: belowBytes === null ? label : `${bytes(fromBytes)} to ${bytes(belowBytes)}`,
      detail: files.files ? `${tally(files)}${isSmall ? ", all small" : ""}` : "No files",
      fill: isSmall ? "var(--chart-soft)" : "var(--chart)",
    };
  });
  return (
    <BarChart
      responsive
      width="100%"
      height={280}
      data={data}
      margin={{ top: 22, right: 8 }}
      aria-label="Data files by size"
    >
      <CartesianGrid vertical={false} stroke="var(--line)" />
      <XAxis dataKey="label" {...axis} interval={0} {...(data.length > fewestBuckets && slanted)} />
      <YAxis {...axis} allowDecimals={false} width="auto" tickFormatter={count} />
      {tooltip}
      <Bar {...bar} radius={[3, 3, 0, 0]} maxBarSize={44}>
        <LabelList {...labels} position="top" formatter={(n) => (n ? count(Number(n)) : "")} />
      </Bar>
    </BarChart>
  );
}

export function PartitionChart({ health }: { health: Health }) {
  const data = health.partitions.largest.slice(0, 10).map((partition): Datum => ({
    label: partition.partition || "Not partitioned",
    value: partition.bytes,
    title: partition.partition || "Not partitioned",
    detail: `${tally(partition)}, ${plural(partition.records, "row")}`,
    fill: "var(--chart)",
  }));
  const shorten = (label: string) => (label.length > 32 ? `…${label.slice(-31)}` : label);
  return (
    <BarChart
      responsive
      width="100%"
      height={280}
      data={data}
      layout="vertical"
      margin={{ right: 72 }}
      aria-label="The largest partitions by size"
    >
      <XAxis type="number" hide domain={[0, "dataMax"]} />
      <YAxis type="category" dataKey="label" {...axis} width="auto" tickFormatter={shorten} />
      {tooltip}
      <Bar {...bar} radius={[0, 3, 3, 0]} maxBarSize={16}>
        <LabelList {...labels} position="right" formatter={(size) => bytes(Number(size))} />
      </Bar>
    </BarChart>
  );
}
