import type { PartitionSpec, SortOrder } from "../../api/types.ts";
import { bytes, count, plural, transformed } from "../../lib/format.ts";
import { Card, Stat } from "../../ui/layout.tsx";
import { Copyable, Facts, PropertyList } from "../../ui/values.tsx";
import { Columns } from "../columns.tsx";
import { tabHref, type TabProps } from "./tab.ts";

function Terms({ terms, none }: { terms: string[]; none: string }) {
  if (!terms.length) return <span className="muted">{none}</span>;
  return (
    <span className="row wrap">
      {terms.map((term, index) => (
        <code key={index} className="term">
          {term}
        </code>
      ))}
    </span>
  );
}

export function SpecTerms({ spec }: { spec: PartitionSpec | undefined }) {
  const terms = spec?.fields.map(({ transform, column }) => transformed(transform, column));
  return <Terms terms={terms ?? []} none="Not partitioned" />;
}

export function OrderTerms({ order }: { order: SortOrder | undefined }) {
  const terms = order?.fields.map(({ transform, column, descending, nullsFirst }) => {
    const direction = `${descending ? "DESC" : "ASC"} NULLS ${nullsFirst ? "FIRST" : "LAST"}`;
    return `${transformed(transform, column)} ${direction}`;
  });
  return <Terms terms={terms ?? []} none="Not sorted" />;
}

function Totals({ table }: Pick<TabProps, "table">) {
  const none = { records: 0, dataFiles: 0, deleteFiles: 0, bytes: 0 };
  const total = table.currentSnapshot?.total ?? none;
  return (
    <div className="stats">
      <Stat label="Stored rows" value={count(total.records)}>
        {total.deleteFiles ? "before deletes are applied" : "in the current snapshot"}
      </Stat>
      <Stat label="Size" value={bytes(total.bytes)}>
        <a href={tabHref(table, "health")}>Check its health</a>
      </Stat>
      <Stat label="Data files" value={count(total.dataFiles)}>
        {total.deleteFiles !== null && `and ${plural(total.deleteFiles, "delete file")}`}
      </Stat>
      <Stat label="Snapshots" value={count(table.snapshotCount)}>
        <a href={tabHref(table, "history")}>See the history</a>
      </Stat>
    </div>
  );
}

export function OverviewTab({ table }: TabProps) {
  return (
    <div className="stack">
      <Totals table={table} />
      <div className="split">
        <Columns columns={table.columns} />
        <div className="stack">
          <Card title="Details">
            <Facts
              of={[
                ["Partitioned by", <SpecTerms spec={table.specs.find((s) => s.isCurrent)} />],
                ["Sorted by", <OrderTerms order={table.sortOrders.find((o) => o.isCurrent)} />],
                ["Location", <Copyable text={table.location} what="the location" />],
                ["UUID", <code>{table.seen.uuid}</code>],
              ]}
            />
          </Card>
          <Card title="Properties">
            <PropertyList of={table.properties} />
          </Card>
        </div>
      </div>
    </div>
  );
}
