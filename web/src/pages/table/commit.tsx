// One snapshot: what its commit did, and what can be done with it.

import { Network, Rows3 } from "lucide-react";
import { useEffect, useRef, useState } from "react";

import { useApi } from "../../api/hooks.ts";
import type { Changes, Figures, Id, SnapshotDetail, TableFile } from "../../api/types.ts";
import { ago, bytes, count, plural, timestamp } from "../../lib/format.ts";
import { Segments } from "../../ui/fields.tsx";
import { Grid } from "../../ui/grid.tsx";
import { Card, Pager } from "../../ui/layout.tsx";
import { Answer } from "../../ui/states.tsx";
import { Badge, Copyable, Facts, FileName, PropertyList } from "../../ui/values.tsx";
import { RollbackButton, TagButton } from "./ref-actions.tsx";
import { tabHref, type TabProps } from "./tab.ts";

const limit = 8;

const contents: Record<TableFile["content"], string> = {
  data: "row",
  "position-deletes": "position delete",
  "equality-deletes": "equality delete",
  "deletion-vector": "vector delete",
};

export function describeFile({ content, records, bytes: size, partition }: TableFile): string[] {
  return [plural(records, contents[content]), bytes(size), partition].filter(Boolean);
}

function Balance({ added, removed, total }: SnapshotDetail) {
  const lines: [string, keyof Figures, typeof count][] = [
    ["Stored rows", "records", count],
    ["Data files", "dataFiles", count],
    ["Delete files", "deleteFiles", count],
    ["Size", "bytes", bytes],
  ];
  const signed = (figures: Figures, sign: "plus" | "minus") => (line: (typeof lines)[number]) => {
    const [, key, format] = line;
    if (!figures[key]) return <span className="muted">{format(figures[key])}</span>;
    return <span className={sign}>{(sign === "plus" ? "+" : "−") + format(figures[key])}</span>;
  };
  return (
    <Grid
      label="What the commit added and removed"
      rows={lines}
      columns={[
        { title: "This commit", cell: ([label]) => label },
        { title: "Added", kind: "number", cell: signed(added, "plus") },
        { title: "Removed", kind: "number", cell: signed(removed, "minus") },
        { title: "Leaving", kind: "number", cell: ([, key, format]) => format(total[key]) },
      ]}
    />
  );
}

function ChangedFiles({ path }: { path: string }) {
  const [view, setView] = useState({ only: "all", offset: 0 });
  const only = view.only === "all" ? undefined : view.only;
  const query = useApi<Changes>(`${path}/changes`, { only, offset: view.offset, limit });
  const picker = query.data && query.data.addedFiles > 0 && query.data.removedFiles > 0 && (
    <Segments
      label="Changes"
      value={view.only}
      onChange={(id) => setView({ only: id, offset: 0 })}
      choices={[
        { id: "all", label: "All" },
        { id: "added", label: "Added", detail: count(query.data.addedFiles) },
        { id: "removed", label: "Removed", detail: count(query.data.removedFiles) },
      ]}
    />
  );
  return (
    <Card title="Files changed" actions={picker}>
      <Answer to={query}>
        {(page) => (
          <>
            {!page.total && <p className="inset muted">It added and removed no file.</p>}
            <ul className="changes">
              {page.items.map((file, index) => (
                <li key={index} className="row">
                  <div className="grow">
                    <FileName path={file.path} />
                    <div className="muted small clip">{describeFile(file).join(" · ")}</div>
                  </div>
                  <Badge tone={file.change === "added" ? "good" : "bad"}>{file.change}</Badge>
                </li>
              ))}
            </ul>
            <Pager
              page={page}
              size={limit}
              of="files"
              onChange={(offset) => setView({ ...view, offset })}
            />
          </>
        )}
      </Answer>
    </Card>
  );
}

/** A rollback takes its own button away, and the focus with it. */
function useFocusAfterRollback(isCurrent: boolean) {
  const wasCurrent = useRef(isCurrent);
  useEffect(() => {
    if (isCurrent && !wasCurrent.current && document.activeElement === document.body) {
      document.querySelector<HTMLElement>(".commit[data-selected]")?.focus();
    }
    wasCurrent.current = isCurrent;
  }, [isCurrent]);
}

function Commit({ table, path, snapshot }: TabProps & { snapshot: SnapshotDetail }) {
  const { id, parentId, time, branch, seen } = snapshot;
  const isCurrent = id === seen.currentSnapshotId;
  useFocusAfterRollback(isCurrent);
  const parent = parentId && (
    <a className="mono" href={tabHref(table, "history", { snapshot: parentId })}>
      {parentId}
    </a>
  );
  return (
    <Card title="Snapshot" actions={isCurrent && <Badge tone="accent">current</Badge>}>
      <Facts
        of={[
          ["Id", <Copyable text={id} what="the snapshot's id" />],
          ["Committed", `${timestamp(time)} UTC, ${ago(time)}`],
          ["Branch", branch ?? "None; it was rolled back, staged or left by its branch"],
          ["Parent", parent ?? "None"],
        ]}
      />
      <Balance {...snapshot} />
      <div className="inset row wrap">
        <a className="button plain" href={tabHref(table, "metadata", { snapshot: id })}>
          <Network /> Its tree
        </a>
        <a className="button plain" href={tabHref(table, "rows", { snapshot: id })}>
          <Rows3 /> Its rows
        </a>
        {table.mayWrite ? (
          <span className="row end grow">
            <TagButton table={table} path={path} snapshot={snapshot} />
            {!isCurrent && <RollbackButton table={table} path={path} snapshot={snapshot} />}
          </span>
        ) : (
          <span className="muted small">Tagging and rollback need the write privilege.</span>
        )}
      </div>
      <details>
        <summary>Its writer's summary</summary>
        <PropertyList of={snapshot.summary} />
      </details>
    </Card>
  );
}

export function CommitPanel({ table, path, id }: TabProps & { id: Id }) {
  const snapshotPath = `${path}/snapshots/${encodeURIComponent(id)}`;
  const query = useApi<SnapshotDetail>(snapshotPath);
  return (
    <div className="commit-panel">
      <Answer to={query}>
        {(snapshot) => (
          <div className="stack">
            <Commit table={table} path={path} snapshot={snapshot} />
            <ChangedFiles path={snapshotPath} />
          </div>
        )}
      </Answer>
    </div>
  );
}
