import type { Column } from "../api/types.ts";
import { Grid } from "../ui/grid.tsx";
import { Card } from "../ui/layout.tsx";
import { Badge } from "../ui/values.tsx";

type Nested = Column & { depth: number };

function flatten(columns: Column[], depth = 0): Nested[] {
  return columns.flatMap((column) => [
    { ...column, depth },
    ...flatten(column.children, depth + 1),
  ]);
}

function Name({ name, depth }: Nested) {
  return (
    <span
      className={depth ? "nested" : undefined}
      style={{ marginLeft: (depth && depth - 1) * 18 }}
    >
      <strong>{name}</strong>
    </span>
  );
}

function Notes(column: Column) {
  return (
    <span className="row wrap">
      {column.isIdentifier && <Badge tone="accent">identifier</Badge>}
      {column.required && <Badge>required</Badge>}
      {column.default !== null && <span>default {column.default}</span>}
      {column.doc && <span className="muted">{column.doc}</span>}
    </span>
  );
}

export function Columns({ columns }: { columns: Column[] }) {
  return (
    <Card title="Columns">
      <Grid
        label="Columns"
        rows={flatten(columns)}
        columns={[
          { title: "Name", cell: (column) => <Name {...column} /> },
          { title: "Type", cell: ({ type }) => <code className="type">{type}</code> },
          { title: "Notes", cell: (column) => <Notes {...column} /> },
          { title: "Id", kind: "number", cell: ({ id }) => <span className="muted">{id}</span> },
        ]}
      />
    </Card>
  );
}
