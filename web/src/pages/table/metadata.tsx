// The tree from the catalog's pointer to the data files, a page of each level at a time.

import type { Query } from "../../api/client.ts";
import { useApi } from "../../api/hooks.ts";
import type {
  Id,
  Manifest,
  ManifestFiles,
  Page,
  PlanTotals,
  Tree,
  Verdict,
} from "../../api/types.ts";
import { bytes, count, plural } from "../../lib/format.ts";
import { setParams, useOffset, useRoute } from "../../lib/navigation.ts";
import { oneOf } from "../../lib/route.ts";
import { type Choice, Segments } from "../../ui/fields.tsx";
import { Pager, Stat } from "../../ui/layout.tsx";
import { Answer } from "../../ui/states.tsx";
import { FileNode, ManifestNode, Trunk } from "./nodes.tsx";
import { exampleFilter, latestPeriodFilter, NoSnapshot, ScopeBar } from "./scope.tsx";
import { tabHref, type TabProps } from "./tab.ts";
import { Wires } from "./wires.tsx";

const limit = 8;

function useScope() {
  const { snapshot, filter } = useRoute().params;
  return { snapshot, filter };
}

/**
 * A page of manifests or files, of the kind that the link's `parameter` names. Without one it has
 * all kinds, unless a filter reads no data on the page: then it has what is read, if anything is.
 */
function useLevel<Body>(
  path: string,
  query: Query,
  parameter: string,
  hidesWhatIsRead: (body: Body) => boolean,
) {
  const { filter, [parameter]: asked } = useRoute().params;
  const chosen = oneOf(asked, filter ? ["all", "read", "skipped"] : ["all", "written", "reused"]);
  const only = chosen === "all" ? undefined : chosen;
  const plain = useApi<Body>(path, { ...query, filter, only, limit });
  const narrows =
    !chosen && plain.isSuccess && !plain.isPlaceholderData && hidesWhatIsRead(plain.data);
  const read = useApi<Body>(path, { ...query, filter, only: "read", limit }, { enabled: narrows });
  return narrows ? { answer: read, shown: "read" } : { answer: plain, shown: chosen ?? "all" };
}

function areAllSkipped({ items }: Page<{ verdict: Verdict | null }>): boolean {
  return items.every(({ verdict }) => verdict?.isRead === false);
}

/** Whether only another page can have a data file that is read. */
function leadsToNoFile({ items, total }: Page<Manifest>): boolean {
  return total > items.length && !items.some(hasDataToRead);
}

function hasDataToRead({ filesRead, content }: Manifest): boolean {
  return Boolean(filesRead) && content === "data";
}

function Share({ label, read, skipped }: { label: string; read: number; skipped: number }) {
  return (
    <Stat label={label} value={`${count(read)} of ${count(read + skipped)}`}>
      <div className="row">
        <meter className="grow" value={read} max={read + skipped} aria-label={label} />
        {count(skipped)} skipped
      </div>
    </Stat>
  );
}

function Plan({ path, snapshot }: { path: string; snapshot: Id }) {
  const { filter } = useScope();
  const query = useApi<PlanTotals>(`${path}/plan`, { snapshot, filter });
  return (
    <Answer to={query} waiting="Planning the scan">
      {(plan) => (
        <div className="stats">
          <Share label="Manifests read" read={plan.manifestsRead} skipped={plan.manifestsSkipped} />
          <Share label="Data files read" read={plan.filesRead} skipped={plan.filesSkipped} />
          <Stat label="Left to scan" value={bytes(plan.bytes)}>
            {plural(plan.records, "stored row")}, with {plural(plan.deleteFiles, "delete file")}
          </Stat>
        </div>
      )}
    </Answer>
  );
}

/** Where one is among a manifest's files means nothing in another's. */
const firstFiles = { files: undefined, onlyFiles: undefined };

const all = { id: "all", label: "All" };

function verdictChoices(read?: number, skipped?: number | null): Choice[] {
  const detail = (figure?: number | null) => (figure == null ? undefined : count(figure));
  return [
    all,
    { id: "read", label: "Read", detail: detail(read) },
    { id: "skipped", label: "Skipped", detail: detail(skipped) },
  ];
}

function Files({ path, snapshot, manifest }: { path: string; snapshot: Id; manifest: Manifest }) {
  const [offset] = useOffset("files");
  const { answer, shown } = useLevel<ManifestFiles>(
    `${path}/tree/${manifest.index}`,
    { snapshot, offset },
    "onlyFiles",
    (body) => Boolean(body.manifest.filesRead) && areAllSkipped(body.files),
  );
  const turnTo = (next: number) => setParams({ files: String(next), onlyFiles: shown });
  return (
    <section aria-label="Files">
      <header>
        <h2>{manifest.content === "deletes" ? "Delete files" : "Data files"}</h2>
        {manifest.verdict ? (
          <Segments
            label="Files to show"
            choices={verdictChoices()}
            value={shown}
            onChange={(onlyFiles) => setParams({ ...firstFiles, onlyFiles })}
          />
        ) : (
          <span className="muted small">of the chosen manifest</span>
        )}
      </header>
      <Answer to={answer}>
        {({ files }) => (
          <>
            {!files.total && <p className="muted">The manifest has none of these.</p>}
            <ul>
              {files.items.map((file, index) => (
                <li key={index}>
                  <FileNode file={file} index={index} manifest={manifest} />
                </li>
              ))}
            </ul>
            <Pager page={files} size={limit} of="files" onChange={turnTo} />
          </>
        )}
      </Answer>
    </section>
  );
}

function manifestChoices({ written, reused, read, skipped }: Tree["counts"]): Choice[] {
  if (read !== null) return verdictChoices(read, skipped);
  return [
    all,
    { id: "written", label: "Written", detail: count(written) },
    { id: "reused", label: "Reused", detail: count(reused) },
  ];
}

type DiagramProps = TabProps & { tree: Tree; snapshot: Id; shown: string };

function Diagram({ table, path, tree, snapshot, shown }: DiagramProps) {
  const { params } = useRoute();
  const { items } = tree.manifests;
  const open =
    items.find(({ index }) => String(index) === params.manifest) ??
    items.find(hasDataToRead) ??
    items[0];
  const list = (only: string, offset?: number) =>
    setParams({ ...firstFiles, only, offset: offset?.toString(), manifest: undefined });
  // A manifest is known by its place in one snapshot's list.
  const choose = ({ index }: Manifest) =>
    setParams({ ...firstFiles, snapshot, manifest: String(index) });
  return (
    <Wires>
      <section aria-label="Table">
        <header>
          <h2>Table</h2>
        </header>
        <Trunk table={table} tree={tree} />
      </section>
      <section aria-label="Manifests">
        <header>
          <h2>Manifests</h2>
          <Segments
            label="Manifests to show"
            choices={manifestChoices(tree.counts)}
            value={shown}
            onChange={list}
          />
        </header>
        {!tree.manifests.total && <p className="muted">The snapshot has none of these.</p>}
        <ul>
          {items.map((manifest) => (
            <li key={manifest.index}>
              <ManifestNode
                manifest={manifest}
                isOpen={manifest === open}
                onOpen={() => choose(manifest)}
              />
            </li>
          ))}
        </ul>
        <Pager
          page={tree.manifests}
          size={limit}
          of="manifests"
          onChange={(offset) => list(shown, offset)}
        />
      </section>
      {open && <Files path={path} snapshot={snapshot} manifest={open} />}
    </Wires>
  );
}

function Summary({ table, tree: { counts, manifests } }: Pick<TabProps, "table"> & { tree: Tree }) {
  const { snapshot } = useScope();
  const newest = manifests.items.find(({ content }) => content === "data");
  const filter = (newest && latestPeriodFilter(table, newest)) ?? exampleFilter(table);
  return (
    <p className="muted">
      This commit wrote <strong>{plural(counts.written, "manifest")}</strong> and reused{" "}
      <strong>{count(counts.reused)}</strong>. To see what a scan would skip, and why, try{" "}
      <a className="mono example" href={tabHref(table, "metadata", { snapshot, filter })}>
        {filter}
      </a>
    </p>
  );
}

export function MetadataTab({ table, path }: TabProps) {
  const { snapshot, filter } = useScope();
  const [offset] = useOffset("offset");
  const { answer, shown } = useLevel<Tree>(
    `${path}/tree`,
    { snapshot, offset },
    "only",
    ({ counts, manifests }) => Boolean(counts.read) && leadsToNoFile(manifests),
  );
  const show = (tree: Tree) =>
    tree.snapshot ? (
      <div className="stack">
        {filter && tree.counts.read !== null ? (
          <Plan path={path} snapshot={tree.snapshot.id} />
        ) : (
          <Summary table={table} tree={tree} />
        )}
        <Diagram table={table} path={path} tree={tree} snapshot={tree.snapshot.id} shown={shown} />
      </div>
    ) : (
      <NoSnapshot table={table} />
    );
  return (
    <div className="stack">
      <ScopeBar table={table} path={path} />
      <Answer to={answer} waiting="Reading manifests">
        {show}
      </Answer>
    </div>
  );
}
