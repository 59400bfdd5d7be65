// The nodes of the metadata tree.

import { BookMarked, Braces, File, FileMinus, FileText, ListTree } from "lucide-react";
import type { ReactNode } from "react";

import type { Manifest, ManifestEntry, TableOverview, Tree, Verdict } from "../../api/types.ts";
import { bytes, count, plural } from "../../lib/format.ts";
import { Badge, FileName, type Tone } from "../../ui/values.tsx";
import { describeFile } from "./commit.tsx";
import { tabHref } from "./tab.ts";

type Origin = ManifestEntry["origin"];

const tones: Record<Origin, Tone> = { written: "accent", reused: "neutral", removed: "bad" };

/** With a filter, what the scan does matters most; without, what the commit did. */
function lookOf(origin: Origin, verdict: Verdict | null): string {
  if (!verdict) return origin;
  return verdict.isRead ? "read" : "skipped";
}

interface BodyProps {
  icon: ReactNode;
  path: string;
  origin: Origin;
  facts: string[];
  verdict: Verdict | null;
}

function Body({ icon, path, origin, facts, verdict }: BodyProps) {
  return (
    <>
      <span className="row">
        {icon}
        <span className="grow">
          <FileName path={path} />
        </span>
        <Badge tone={tones[origin]}>{origin}</Badge>
      </span>
      <span className="muted small">
        {facts.map((fact, index) => (
          <span key={index} className="fact">
            {fact}
          </span>
        ))}
      </span>
      {verdict && (
        <span className="verdict small">
          <strong>{verdict.isRead ? "Read" : "Skipped"}:</strong> {verdict.reason}
        </span>
      )}
    </>
  );
}

function describeManifest(manifest: Manifest): string[] {
  const { addedFiles, existingFiles, deletedFiles, filesRead, partitions, verdict } = manifest;
  const facts = [bytes(manifest.bytes)];
  if (addedFiles !== null && existingFiles !== null) {
    const noun = manifest.content === "data" ? "data file" : "delete file";
    const live = plural(addedFiles + existingFiles, noun);
    facts[0] = filesRead === null ? live : `${count(filesRead)} of ${live} read`;
  }
  if (deletedFiles) facts.push(`${count(deletedFiles)} removed`);
  // A verdict's reason has the range that matters.
  for (const { name, lower, upper } of verdict ? [] : partitions) {
    if (lower === null || upper === null) continue;
    facts.push(lower === upper ? `${name} ${lower}` : `${name} ${lower} to ${upper}`);
  }
  return facts;
}

interface ManifestProps {
  manifest: Manifest;
  isOpen: boolean;
  onOpen: () => void;
}

export function ManifestNode({ manifest, isOpen, onOpen }: ManifestProps) {
  const look = lookOf(manifest.origin, manifest.verdict);
  return (
    <button
      className={`node ${look}`}
      data-node={`manifest ${manifest.index}`}
      data-parent="list"
      data-wire={look}
      aria-pressed={isOpen}
      onClick={onOpen}
    >
      <Body
        {...manifest}
        icon={manifest.content === "data" ? <FileText /> : <FileMinus />}
        facts={describeManifest(manifest)}
      />
    </button>
  );
}

interface FileProps {
  file: ManifestEntry;
  index: number;
  manifest: Manifest;
}

export function FileNode({ file, index, manifest }: FileProps) {
  const look = lookOf(file.origin, file.verdict);
  return (
    <div
      className={`node ${look}`}
      data-node={`file ${index}`}
      data-parent={`manifest ${manifest.index}`}
      data-wire={look}
    >
      <Body
        {...file}
        icon={file.content === "data" ? <File /> : <FileMinus />}
        facts={describeFile(file)}
      />
    </div>
  );
}

/** From the catalog down to the snapshot's manifest list. */
export function Trunk({ table, tree }: { table: TableOverview; tree: Tree }) {
  const { metadataFile, manifestList, snapshot, counts } = tree;
  return (
    <div className="trunk">
      <div className="node" data-node="pointer">
        <span className="row">
          <BookMarked /> <strong>Catalog pointer</strong>
        </span>
        <span className="mono">{[...table.namespace, table.name].join(".")}</span>
        <span className="muted small">A commit swaps it, atomically</span>
      </div>
      <div className="node" data-node="metadata" data-parent="pointer">
        <span className="row">
          <Braces /> <strong>Metadata file</strong>
        </span>
        <FileName path={metadataFile.location} />
        <span className="muted small">
          Schemas, refs and {plural(metadataFile.snapshotCount, "snapshot")}
        </span>
      </div>
      {snapshot && (
        <div className="node" data-node="list" data-parent="metadata">
          <span className="row">
            <ListTree /> <strong className="grow">Manifest list</strong>
            <Badge tone="accent">written</Badge>
          </span>
          {manifestList && <FileName path={manifestList} />}
          <span className="muted small">
            {plural(counts.written + counts.reused, "manifest")} of{" "}
            <a href={tabHref(table, "history", { snapshot: snapshot.id })}>
              this {snapshot.operation ?? "commit"}
            </a>
          </span>
        </div>
      )}
    </div>
  );
}
