// Lays a page of snapshots out as a graph: a row for each, newest first, and a lane for each line
// of descent. Main keeps the first lane.

import type { HistoryItem } from "../api/types.ts";

export type Commit = Pick<HistoryItem, "id" | "parentId" | "branch" | "refs">;

export interface Point {
  row: number;
  lane: number;
}

export interface Edge {
  /** Row -1 is the page before. */
  from: Point;
  /** The row after the last is the page after. Null if the parent has expired. */
  to: Point | null;
  branch: string | null;
}

export interface Layout {
  nodes: Point[];
  edges: Edge[];
  laneCount: number;
}

/** A lane that is kept free until its snapshot's parent comes. */
interface Pending {
  from: Point;
  parentId: string;
  branch: string | null;
}

/** The first snapshot of each branch whose head is on an earlier page. */
function continued(commits: Commit[]): Commit[] {
  const firsts = new Map<string, Commit>();
  for (const commit of commits) {
    if (commit.branch !== null && !firsts.has(commit.branch)) firsts.set(commit.branch, commit);
  }
  return [...firsts.values()].filter(({ refs, branch }) => !refs.some((r) => r.name === branch));
}

export function layOut(commits: Commit[], pages: { before: boolean; after: boolean }): Layout {
  const onPage = new Set(commits.map(({ id }) => id));
  const firstSideLane = commits.some(({ branch }) => branch === "main") ? 1 : 0;
  const pending = new Map<number, Pending>();
  const freeLane = (branch: string | null) => {
    if (branch === "main") return 0;
    let lane = firstSideLane;
    while (pending.has(lane)) lane++;
    return lane;
  };
  for (const { id, branch } of pages.before ? continued(commits) : []) {
    const lane = freeLane(branch);
    pending.set(lane, { from: { row: -1, lane }, parentId: id, branch });
  }

  const edges: Edge[] = [];
  const nodes = commits.map(({ id, parentId, branch }, row) => {
    const children = [...pending.values()].filter((child) => child.parentId === id);
    for (const child of children) pending.delete(child.from.lane);
    const lane = children.find((child) => child.branch === branch)?.from.lane ?? freeLane(branch);
    const node = { row, lane };
    edges.push(...children.map((child) => ({ from: child.from, to: node, branch: child.branch })));
    if (parentId === null) return node;
    const goesOnHere = branch !== null && commits.findLastIndex((c) => c.branch === branch) > row;
    if (onPage.has(parentId) || (pages.after && !goesOnHere)) {
      pending.set(lane, { from: node, parentId, branch });
    } else {
      edges.push({ from: node, to: null, branch });
    }
    return node;
  });
  for (const [lane, { from, branch }] of pending) {
    edges.push({ from, to: { row: commits.length, lane }, branch });
  }
  const lanes = [...nodes, ...edges.map(({ from }) => from)].map(({ lane }) => lane);
  return { nodes, edges, laneCount: Math.max(0, ...lanes) + 1 };
}
