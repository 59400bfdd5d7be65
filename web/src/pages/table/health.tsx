import { useApi } from "../../api/hooks.ts";
import type { Health, HistoryHealth } from "../../api/types.ts";
import { ago, bytes, count, decimal, percent, plural, unknown } from "../../lib/format.ts";
import { Card, Stat } from "../../ui/layout.tsx";
import { Answer } from "../../ui/states.tsx";
import { Badge } from "../../ui/values.tsx";
import { FileSizeChart, PartitionChart } from "./charts.tsx";
import { Maintenance } from "./maintenance.tsx";
import { NoSnapshot } from "./scope.tsx";
import type { TabProps } from "./tab.ts";

// Where a figure is pointed out. What maintenance does about it is decided by the server.
const manySmallFilesPerPartition = 5;
const highSkew = 10;
const highDeleteRatio = 0.1;

function warning(isDue: boolean, word: string) {
  return isDue && <Badge tone="warning">{word}</Badge>;
}

function OldSnapshots({ path }: { path: string }) {
  const { data, error } = useApi<HistoryHealth>(`${path}/health/history`);
  const label = "Held by old snapshots";
  if (!data) {
    return (
      <Stat label={label} value={unknown}>
        {error?.message ?? "Reading every snapshot…"}
      </Stat>
    );
  }
  return (
    <Stat label={label} value={bytes(data.held.bytes)}>
      in {plural(data.held.files, "file")}
      {data.oldestSnapshot !== null &&
        `; the first of ${plural(data.snapshots, "snapshot")} is from ${ago(data.oldestSnapshot)}`}
    </Stat>
  );
}

function Figures({ health, path }: { health: Health; path: string }) {
  const { smallFiles, partitions, deleteRatio } = health;
  const areMany = smallFiles >= manySmallFilesPerPartition * Math.max(1, partitions.count);
  const deletes = health.positionDeletes + health.equalityDeletes;
  return (
    <div className="stats">
      <Stat label="Small files" value={count(smallFiles)} badge={warning(areMany, "many")}>
        of {plural(health.data.files, "data file")}, under 75% of the{" "}
        {bytes(health.targetFileBytes)} target
      </Stat>
      <Stat
        label="Partition skew"
        value={partitions.count ? `${decimal(partitions.skew)}×` : unknown}
        badge={warning(partitions.skew >= highSkew, "uneven")}
      >
        the largest against the median of {partitions.isComplete || "the first "}
        {plural(partitions.count, "partition")}
      </Stat>
      <Stat
        label="Delete ratio"
        value={percent(deleteRatio)}
        badge={warning(deleteRatio >= highDeleteRatio, "high")}
      >
        {plural(deletes, "delete")} in {plural(health.deletes.files, "file")}, for{" "}
        {plural(health.records, "stored row")}
      </Stat>
      <OldSnapshots path={path} />
    </div>
  );
}

function Charts({ health }: { health: Health }) {
  const { data, manifests, oldSpecFiles, partitions } = health;
  const oldSpecs = oldSpecFiles ? ` ${count(oldSpecFiles)} are of an old partition spec.` : "";
  return (
    <div className="halves">
      <Card
        title="Data files by size"
        hint={`${bytes(data.bytes)} in ${plural(data.files, "file")}, listed by ${plural(manifests.files, "manifest")}.${oldSpecs}`}
      >
        <div className="inset">
          <FileSizeChart health={health} />
        </div>
      </Card>
      <Card title="Largest partitions" hint={`The median holds ${bytes(partitions.medianBytes)}.`}>
        <div className="inset">
          <PartitionChart health={health} />
        </div>
      </Card>
    </div>
  );
}

export function HealthTab({ table, path }: TabProps) {
  const query = useApi<Health>(`${path}/health`);
  const show = (health: Health) =>
    health.snapshotId === null ? (
      <NoSnapshot table={table} />
    ) : (
      <div className="stack">
        <Figures health={health} path={path} />
        {health.data.files > 0 && <Charts health={health} />}
      </div>
    );
  return (
    <div className="stack">
      <Answer to={query} waiting="Reading every manifest">
        {show}
      </Answer>
      <Maintenance table={table} path={path} mayPlan={!query.isPending} />
    </div>
  );
}
