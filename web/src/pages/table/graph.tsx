// The snapshots as a list to choose from, with their descent drawn beside it.

import { ListBox, ListBoxItem } from "react-aria-components";

import type { History, HistoryItem, Id, Snapshot } from "../../api/types.ts";
import { count, plural } from "../../lib/format.ts";
import { type Edge, layOut, type Point } from "../../lib/lanes.ts";
import { refIcons, When } from "../../ui/values.tsx";

const rowHeight = 52;
const laneWidth = 22;
const margin = 24;
/** As many as history.css has for branches other than main. */
const colourCount = 4;

const x = ({ lane }: Point) => margin + lane * laneWidth;
const y = ({ row }: Point) => (row + 0.5) * rowHeight;

/** Down the child's own lane, and over to the parent's only in the last row. */
function pathOf({ from, to }: Edge): string {
  const start = `M ${x(from)} ${y(from)}`;
  if (!to) return `${start} v ${rowHeight / 2}`;
  const bend = y(to) - rowHeight * 0.7;
  return `${start} V ${bend} C ${x(from)} ${y(to) - 8} ${x(from)} ${y(to)} ${x(to)} ${y(to)}`;
}

function colourOf(branch: string | null, { refs }: History): string {
  if (branch === null) return "lane-none";
  if (branch === "main") return "lane-main";
  const others = refs.filter(({ kind, name }) => kind === "branch" && name !== "main");
  return `lane-${others.findIndex(({ name }) => name === branch) % colourCount}`;
}

/** Rows that came and went, or files where a rewrite left the rows as they were. */
function Delta({ added, removed, operation }: Snapshot) {
  if (operation === "replace") {
    const files = ({ dataFiles, deleteFiles }: Snapshot["added"]) =>
      (dataFiles ?? 0) + (deleteFiles ?? 0);
    if (!files(removed) && !files(added)) return <span className="muted">manifests</span>;
    return (
      <span className="muted">{`${count(files(removed))} → ${count(files(added))} files`}</span>
    );
  }
  const rows = (added.records ?? 0) + (removed.records ?? 0);
  return (
    <>
      {!!added.records && <span className="plus">+{count(added.records)}</span>}
      {!!removed.records && <span className="minus">−{count(removed.records)}</span>}
      {rows > 0 && <span className="muted">{rows === 1 ? "row" : "rows"}</span>}
      {!!added.deleteFiles && (
        <span className="minus">+{plural(added.deleteFiles, "delete file")}</span>
      )}
    </>
  );
}

function Row({ item, history }: { item: HistoryItem; history: History }) {
  return (
    <>
      <div className="row">
        <strong>{item.operation ?? "commit"}</strong>
        <span className="row clip grow">
          {item.refs.map(({ name, kind }) => {
            const Icon = refIcons[kind];
            const colour = kind === "tag" ? "tag" : colourOf(name, history);
            return (
              <span key={name} className={`ref ${colour}`} title={`${kind} ${name}`}>
                <Icon />
                <span className="clip">{name}</span>
              </span>
            );
          })}
        </span>
        <span className="row small delta">
          <Delta {...item} />
        </span>
      </div>
      <div className="row muted small">
        <code className="clip grow">{item.id}</code>
        <When time={item.time} exactly />
      </div>
    </>
  );
}

interface Props {
  history: History;
  selected: Id | undefined;
  onSelect: (id: Id) => void;
}

export function Graph({ history, selected, onSelect }: Props) {
  const { items, offset, total } = history;
  const pages = { before: offset > 0, after: offset + items.length < total };
  const { nodes, edges, laneCount } = layOut(items, pages);
  const width = 2 * margin + (laneCount - 1) * laneWidth;
  return (
    <div className="graph">
      <ListBox
        aria-label="Snapshots"
        selectionMode="single"
        selectionBehavior="replace"
        disallowEmptySelection
        selectedKeys={selected ? [selected] : []}
        onSelectionChange={([id]) => id !== undefined && onSelect(String(id))}
      >
        {items.map((item) => (
          <ListBoxItem
            key={item.id}
            id={item.id}
            textValue={item.id}
            className="commit"
            style={{ height: rowHeight, paddingLeft: width }}
          >
            <Row item={item} history={history} />
          </ListBoxItem>
        ))}
      </ListBox>
      <svg className="lanes" width={width} height={items.length * rowHeight} aria-hidden>
        {edges.map((edge, index) => (
          <path
            key={index}
            d={pathOf(edge)}
            className={`${colourOf(edge.branch, history)} ${edge.to ? "" : "expired"}`}
          />
        ))}
        {items.map(({ id, branch, refs }, row) => {
          const node = nodes[row] ?? { row, lane: 0 };
          return (
            <g key={id} className={colourOf(branch, history)}>
              {id === selected && <circle className="halo" cx={x(node)} cy={y(node)} r={11} />}
              <circle className={refs.length ? "named" : ""} cx={x(node)} cy={y(node)} r={5} />
            </g>
          );
        })}
      </svg>
    </div>
  );
}
