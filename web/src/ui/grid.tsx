import type { ReactNode } from "react";

export interface GridColumn<Row> {
  title: ReactNode;
  cell: (row: Row) => ReactNode;
  /** A "tight" column is no wider than its cells need. */
  kind?: "number" | "tight";
}

interface Props<Row> {
  label: string;
  columns: GridColumn<Row>[];
  rows: Row[];
}

export function Grid<Row>({ label, columns, rows }: Props<Row>) {
  return (
    // The keys can scroll it only if it takes the focus.
    <div className="grid" tabIndex={0} role="group" aria-label={`${label}, scrollable`}>
      <table aria-label={label}>
        <thead>
          <tr>
            {columns.map(({ title, kind }, column) => (
              <th key={column} className={kind} scope="col">
                {title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={index}>
              {columns.map(({ cell, kind }, column) => (
                <td key={column} className={kind}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
