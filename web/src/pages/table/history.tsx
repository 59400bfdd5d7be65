import { useState } from "react";

import { useApi } from "../../api/hooks.ts";
import type { History, Id, Ref } from "../../api/types.ts";
import { setParams, useRoute } from "../../lib/navigation.ts";
import { Select } from "../../ui/fields.tsx";
import { Card, Pager } from "../../ui/layout.tsx";
import { Answer } from "../../ui/states.tsx";
import { refIcons } from "../../ui/values.tsx";
import { CommitPanel } from "./commit.tsx";
import { Graph } from "./graph.tsx";
import { NoSnapshot } from "./scope.tsx";
import { tabHref, type TabProps } from "./tab.ts";

const limit = 50;

function RefPicker({ refs, value }: { refs: Ref[]; value: string | undefined }) {
  // With a prefix, so that no ref's name can be taken for the first choice.
  const choices = refs.map(({ name, kind }) => ({
    id: `ref:${name}`,
    label: name,
    icon: refIcons[kind],
    detail: kind,
  }));
  return (
    <Select
      label="Show"
      choices={[{ id: "ref:", label: "All branches" }, ...choices]}
      value={`ref:${value ?? ""}`}
      onChange={(id) => setParams({ ref: id.slice("ref:".length), snapshot: undefined }, "push")}
    />
  );
}

export function HistoryTab({ table, path }: TabProps) {
  const { ref, snapshot } = useRoute().params;
  // A link names a snapshot and no page, since pages shift with every commit. Choosing among the
  // snapshots in view leaves the page as it is.
  const [anchor, setAnchor] = useState<{ ref?: string; around?: Id }>({ ref, around: snapshot });
  const [offset, setOffset] = useState<number>();
  const position = offset === undefined ? { around: anchor.around } : { offset };
  const query = useApi<History>(`${path}/snapshots`, { ref, limit, ...position });
  const isInView = query.data?.items.some(({ id }) => id === snapshot);
  const hasLeft = !isInView && snapshot !== anchor.around;
  if (anchor.ref !== ref || hasLeft) {
    setAnchor({ ref, around: snapshot });
    setOffset(undefined);
  }
  const turnTo = (next: number) => {
    setOffset(next);
    setAnchor({ ref });
    setParams({ snapshot: undefined });
  };

  const show = (history: History) => {
    if (!history.total) return <NoSnapshot table={table} />;
    const current = history.items.find(({ id }) => id === history.seen.currentSnapshotId);
    const selected = snapshot ?? (current ?? history.items[0])?.id;
    return (
      <div className="split history">
        <Card title="Snapshots" actions={<RefPicker refs={history.refs} value={ref} />}>
          <Graph
            history={history}
            selected={selected}
            onSelect={(id) => setParams({ snapshot: id })}
          />
          <Pager page={history} size={limit} of="snapshots" onChange={turnTo} />
        </Card>
        {selected && <CommitPanel key={selected} table={table} path={path} id={selected} />}
      </div>
    );
  };
  return (
    <>
      <Answer to={query}>{show}</Answer>
      {query.isError && (ref ?? snapshot) && (
        <p className="centre">
          <a href={tabHref(table, "history")}>Show the whole history</a>
        </p>
      )}
    </>
  );
}
