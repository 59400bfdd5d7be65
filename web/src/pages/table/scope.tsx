// Chooses the snapshot and the filter that the rows and the metadata tree are shown for.

import { Camera, Funnel, GitCommitHorizontal } from "lucide-react";

import { useApi } from "../../api/hooks.ts";
import type { History, Manifest, TableOverview } from "../../api/types.ts";
import { timestamp } from "../../lib/format.ts";
import { setParams, useRoute } from "../../lib/navigation.ts";
import { sqlIdentifier } from "../../lib/snippets.ts";
import { type Choice, QueryField, Select } from "../../ui/fields.tsx";
import { Empty } from "../../ui/states.tsx";
import { refIcons } from "../../ui/values.tsx";
import { tabHref, type TabProps } from "./tab.ts";

/** These say where one is within a snapshot's answer, and mean nothing in another's. */
const positions = {
  offset: undefined,
  manifest: undefined,
  files: undefined,
  only: undefined,
  onlyFiles: undefined,
};

function inFilter(column: string): string {
  return /^[a-z_]\w*$/i.test(column) ? column : sqlIdentifier(column);
}

/** For the last day or hour that a manifest has rows of, which may be long before it was written. */
export function latestPeriodFilter(table: TableOverview, manifest: Manifest): string | undefined {
  const fields = table.specs.find(({ id }) => id === manifest.specId)?.fields ?? [];
  for (const [place, { transform, column }] of fields.entries()) {
    const upper = manifest.partitions[place]?.upper;
    if (!upper || !table.columns.some(({ name }) => name === column)) continue;
    if (transform === "day") return `${inFilter(column)} >= '${upper}'`;
    if (transform === "hour")
      return `${inFilter(column)} >= '${upper.replace(/-(\d\d)$/, " $1:00:00")}'`;
  }
  return undefined;
}

export function exampleFilter({
  columns,
  specs,
  currentSnapshot,
  lastUpdated,
}: TableOverview): string {
  const lastWrite = currentSnapshot?.time ?? lastUpdated;
  const dayBefore = timestamp(lastWrite - 86_400_000).slice(0, 10);
  const sources = specs.flatMap(({ fields }) => fields.map(({ column }) => column));
  const partitioned = columns.filter(({ name }) => sources.includes(name));
  for (const { name, type } of [...partitioned, ...columns]) {
    const column = inFilter(name);
    if (/^(date|timestamp)/.test(type)) return `${column} >= '${dayBefore}'`;
    if (/^(int|long)$/.test(type)) return `${column} < 100`;
    if (type === "string") return `${column} = 'text'`;
  }
  return `${sqlIdentifier(columns[0]?.name ?? "id")} IS NOT NULL`;
}

function snapshotChoices(history: History | undefined, chosen: string | undefined): Choice[] {
  const choices = new Map<string, Choice>();
  for (const { name, kind, snapshotId: id } of history?.refs ?? []) {
    if (name === "main") continue;
    const label = [choices.get(id)?.label, name].filter(Boolean).join(", ");
    choices.set(id, { id, label, icon: refIcons[kind], detail: kind });
  }
  for (const { id, time, operation } of history?.items ?? []) {
    const detail = operation ?? undefined;
    if (!choices.has(id)) {
      choices.set(id, { id, label: timestamp(time), icon: GitCommitHorizontal, detail });
    }
  }
  if (chosen && !choices.has(chosen)) choices.set(chosen, { id: chosen, label: chosen });
  const current = { id: "current", label: "Current", icon: refIcons.branch, detail: "main" };
  return [current, ...choices.values()];
}

export function ScopeBar({ table, path }: TabProps) {
  const { snapshot, filter = "" } = useRoute().params;
  const history = useApi<History>(`${path}/snapshots`, { around: snapshot, limit: 50 });
  return (
    <div className="row wrap">
      <Select
        label="Snapshot"
        choices={snapshotChoices(history.data, snapshot)}
        value={snapshot ?? "current"}
        onChange={(id) =>
          setParams({ ...positions, snapshot: id === "current" ? undefined : id }, "push")
        }
      />
      <div className="grow filter">
        <QueryField
          label="Filter"
          icon={Funnel}
          placeholder={`Filter, such as ${exampleFilter(table)}`}
          value={filter}
          onApply={(text) => setParams({ ...positions, filter: text }, "push")}
        />
      </div>
    </div>
  );
}

export function NoSnapshot({ table }: Pick<TabProps, "table">) {
  return (
    <Empty icon={Camera} title="Nothing has been committed to main yet">
      <p>
        Each write makes a snapshot. <a href={tabHref(table, "connect")}>Connect an engine</a> and
        insert some rows.
      </p>
    </Empty>
  );
}
