import assert from "node:assert/strict";
import { test } from "node:test";

import { type Commit, layOut } from "../src/lib/lanes.ts";

function commit(
  id: string,
  parentId: string | null,
  branch: string | null,
  isHead = false,
): Commit {
  const refs = isHead && branch ? [{ name: branch, kind: "branch" as const }] : [];
  return { id, parentId, branch, refs };
}

/** Lanes by row, and each edge as "row.lane>row.lane". */
function drawn(commits: Commit[], pages = { before: false, after: false }) {
  const { nodes, edges } = layOut(commits, pages);
  const lines = edges.map(
    ({ from, to }) => `${from.row}.${from.lane}>${to ? `${to.row}.${to.lane}` : "expired"}`,
  );
  return { lanes: nodes.map(({ lane }) => lane), edges: lines.sort() };
}

test("a branch has a lane of its own down to where it left main", () => {
  const commits = [
    commit("d", "b", "audit", true),
    commit("c", "b", "main", true),
    commit("b", "a", "main"),
    commit("a", null, "main"),
  ];
  const edges = ["0.1>2.0", "1.0>2.0", "2.0>3.0"];
  assert.deepEqual(drawn(commits), { lanes: [1, 0, 0, 0], edges });
});

test("commits that were rolled back stand aside, and their lane is used again", () => {
  const commits = [
    commit("e", "d", null),
    commit("d", "b", "main", true),
    commit("c", "b", null),
    commit("b", null, "main"),
  ];
  assert.deepEqual(drawn(commits).lanes, [1, 0, 1, 0]);
});

test("a parent that has expired is not drawn as the next snapshot", () => {
  const commits = [commit("c", "b", "main", true), commit("a", null, "main")];
  assert.deepEqual(drawn(commits).edges, ["0.0>expired"]);
});

test("an expired parent is told from one on the next page by an older snapshot of its branch", () => {
  const commits = [commit("d", "c", "main", true), commit("b", "a", "main")];
  const { edges } = drawn(commits, { before: false, after: true });
  assert.deepEqual(edges, ["0.0>expired", "1.0>2.0"]);
});

test("lines run on to the pages before and after", () => {
  const commits = [commit("c", "b", "main"), commit("b", "a", "main")];
  const { edges } = drawn(commits, { before: true, after: true });
  assert.deepEqual(edges, ["-1.0>0.0", "0.0>1.0", "1.0>2.0"]);
});
