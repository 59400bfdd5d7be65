import { Rows3 } from "lucide-react";

import { useApi } from "../../api/hooks.ts";
import type { SampleRows } from "../../api/types.ts";
import { plural } from "../../lib/format.ts";
import { useRoute } from "../../lib/navigation.ts";
import { Grid, type GridColumn } from "../../ui/grid.tsx";
import { Card } from "../../ui/layout.tsx";
import { Answer, Empty } from "../../ui/states.tsx";
import { NoSnapshot, ScopeBar } from "./scope.tsx";
import type { TabProps } from "./tab.ts";

function Cell({ value }: { value: string | null | undefined }) {
  if (value == null) return <span className="null">NULL</span>;
  const mayBeCut = value.length > 25 || value.includes("\n");
  return (
    <span className="clip" title={mayBeCut ? value : undefined}>
      {value.replaceAll("\n", "↵")}
    </span>
  );
}

function Sample({ sample, isFiltered }: { sample: SampleRows; isFiltered: boolean }) {
  if (!sample.rows.length && sample.gaveUp) {
    return (
      <Empty icon={Rows3} title="No match in the part that was searched">
        <p>
          The table is too large to search here. Filter on its partitions too, or use{" "}
          <code>bergy scan</code>.
        </p>
      </Empty>
    );
  }
  if (!sample.rows.length) {
    return (
      <Empty icon={Rows3} title={isFiltered ? "No row matches" : "This snapshot has no rows"}>
        <p>{isFiltered ? "Loosen the filter, or try another snapshot." : "Try an earlier one."}</p>
      </Empty>
    );
  }
  const columns = sample.columns.map(({ name, type }, index): GridColumn<(string | null)[]> => ({
    title: (
      <>
        <strong className="clip">{name}</strong>
        <code className="type clip">{type}</code>
      </>
    ),
    kind: /^(int|long|float|double|decimal)/.test(type) ? "number" : undefined,
    cell: (row) => <Cell value={row[index]} />,
  }));
  const rows = plural(sample.rows.length, "row");
  return (
    <Card title={sample.hasMore || sample.gaveUp ? `A sample of ${rows}` : rows}>
      <div className="sample">
        <Grid label="Rows" columns={columns} rows={sample.rows} />
      </div>
    </Card>
  );
}

export function RowsTab({ table, path }: TabProps) {
  const { snapshot, filter } = useRoute().params;
  const query = useApi<SampleRows>(`${path}/rows`, { snapshot, filter });
  return (
    <div className="stack">
      <ScopeBar table={table} path={path} />
      <Answer to={query} waiting="Reading rows">
        {(sample) =>
          sample.snapshotId === null ? (
            <NoSnapshot table={table} />
          ) : (
            <Sample sample={sample} isFiltered={Boolean(filter)} />
          )
        }
      </Answer>
    </div>
  );
}
