// What the console asks of `bergy serve`, and what it is answered.
//
//   API    /v1/bergy/console
//   TABLE  API/namespaces/{namespace}/tables/{table}
//   VIEW   API/namespaces/{namespace}/views/{view}
//
// A namespace in a path or a query is its levels joined by U+001F. It and every name are then
// passed through `encodeURIComponent`. Every member below is always present unless it is marked `?`.
// A POST to API has a JSON body and `Content-Type: application/json`.
// All text may come from users, and is to be shown as text.

/** A 64-bit number in decimal, which a JavaScript number could not hold. */
export type Id = string;
/** Milliseconds since 1970, UTC. */
export type Time = number;
export type Namespace = string[];
/** A secret's value arrives as "********". */
export type Properties = Record<string, string>;

export interface PageQuery {
  /** By default 0. */
  offset?: number;
  /** From 1 to 1,000; by default 100. */
  limit?: number;
}

export interface Page<Item> {
  items: Item[];
  offset: number;
  total: number;
}

export interface Tally {
  files: number;
  bytes: number;
}

// Errors

/**
 * The body of every response of 400 or above, except those of `/v1/oauth/tokens`. The message is
 * for people, and ends with the way out if there is one.
 *
 * 400 bad input, such as a filter; 401 sign in (again); 403 no grant; 404 no such thing;
 * 409 the table has moved, the tag exists or maintenance is running; 422 a damaged file;
 * 503 nothing changed, try again; 500 with `CommitStateUnknownException`, it may have changed.
 */
export interface ErrorBody {
  error: { message: string; type: string; code: number };
}

// Signing in

/** GET API/server. Needs no token. */
export interface ServerInfo {
  version: string;
  /** If so, every other request to API needs `Authorization: Bearer TOKEN`. No cookie is used. */
  signInRequired: boolean;
  /** Whether a token from an OIDC provider may be pasted in place of a name and a secret. */
  takesOidcTokens: boolean;
}

/**
 * POST /v1/oauth/tokens, as `application/x-www-form-urlencoded`. Fetch it with
 * `credentials: "omit"`, or the browser answers a 401 with a dialog of its own.
 */
export type TokenRequest =
  | { grant_type: "client_credentials"; client_id: string; client_secret: string }
  | { grant_type: "urn:ietf:params:oauth:grant-type:token-exchange"; subject_token: string };

export interface TokenResponse {
  access_token: string;
  token_type: "bearer";
  /** Seconds. Until then the second form of the request renews it. */
  expires_in: number;
}

/** With 400 or 401. */
export interface TokenError {
  error: string;
  error_description: string;
}

/** GET API/session */
export interface Session {
  /** Null on a server where nobody signs in. */
  principal: string | null;
  /** Has `manage` on the catalog, as everyone does where nobody signs in. */
  isAdministrator: boolean;
  /** How often the server maintains tables by itself; null without `--maintain`. */
  maintainEveryMs: number | null;
}

// Browsing

export interface Entry {
  kind: "namespace" | "table" | "view";
  /** That it lies in. A namespace's own levels are `[...namespace, name]`. */
  namespace: Namespace;
  name: string;
}

/** GET API/browse. Namespaces, then tables, then views, each by name; only what the caller may see. */
export interface BrowseQuery extends PageQuery {
  /** By default the catalog's root. */
  namespace?: string;
}

export interface Listing extends Page<Entry> {
  properties: Properties;
}

/** GET API/search. Entries whose dotted name holds every word of `q`, in any case; best first. */
export interface SearchQuery extends PageQuery {
  q: string;
}

export type SearchResults = Page<Entry>;

// A table

export interface Column {
  id: number;
  name: string;
  /** "long", "decimal(9, 2)"; for a nested type only "struct", "list" or "map". */
  type: string;
  required: boolean;
  isIdentifier: boolean;
  doc: string | null;
  default: string | null;
  /** A struct's fields, a list's "element", or a map's "key" and "value". */
  children: Column[];
}

export interface SchemaChange {
  kind: "added" | "dropped" | "renamed" | "type" | "nullability" | "doc" | "default" | "moved" | "identifier";
  /** Dotted, and as it is named after the change. */
  column: string;
  /** Such as "int" and "long". An added column has its type in `to`, a dropped one in `from`. */
  from: string | null;
  to: string | null;
}

export interface SchemaVersion {
  id: number;
  isCurrent: boolean;
  columnCount: number;
  /** The oldest snapshot still kept that was written with it. */
  firstSnapshot: { id: Id; time: Time } | null;
  /** From the schema before it; empty for the first. */
  changes: SchemaChange[];
}

/** GET TABLE/schemas, with a `PageQuery`. Newest first. */
export type SchemaHistory = Page<SchemaVersion>;

export interface PartitionSpec {
  id: number;
  isCurrent: boolean;
  /** `transform` is such as "identity", "day" or "bucket[16]". */
  fields: { name: string; transform: string; column: string }[];
}

export interface SortOrder {
  id: number;
  isCurrent: boolean;
  fields: { transform: string; column: string; descending: boolean; nullsFirst: boolean }[];
}

export interface Ref {
  name: string;
  kind: "branch" | "tag";
  snapshotId: Id;
  time: Time;
  maxRefAgeMs: number | null;
  maxSnapshotAgeMs: number | null;
  minSnapshotsToKeep: number | null;
}

/** The table as a page was drawn from it. A change sends it back, and gets 409 if it no longer holds. */
export interface Seen {
  uuid: string;
  currentSnapshotId: Id | null;
}

/** GET TABLE. Like every GET under TABLE it needs `read`. It opens no manifest. */
export interface TableOverview {
  namespace: Namespace;
  name: string;
  seen: Seen;
  formatVersion: number;
  /** A snippet needs this for the kind of storage, `signInRequired`, and the page's own origin. */
  location: string;
  metadataLocation: string;
  lastUpdated: Time;
  /** Whether the caller may roll back, tag and run maintenance. */
  mayWrite: boolean;
  currentSnapshot: Snapshot | null;
  snapshotCount: number;
  schemaId: number;
  schemaCount: number;
  columns: Column[];
  /** These two are newest first. */
  specs: PartitionSpec[];
  sortOrders: SortOrder[];
  properties: Properties;
}

export interface SnapshotQuery {
  /** By default the current one. */
  snapshot?: Id;
  /** A condition on columns as in SQL, such as `region = 'eu' AND ts >= '2026-09-01'`. */
  filter?: string;
}

/** GET TABLE/rows */
export interface RowsQuery extends SnapshotQuery {
  /** From 1 to 1,000; by default 100. */
  limit?: number;
}

export interface SampleRows {
  snapshotId: Id | null;
  columns: { name: string; type: string }[];
  /** Display text, cut with "…" after 1,000 bytes. Null is SQL's NULL. */
  rows: (string | null)[][];
  hasMore: boolean;
  /** The search for matching rows ended after 1,000 files or 50 million rows. */
  gaveUp: boolean;
}

// History

/** From a snapshot's summary. Null where its writer did not say. */
export interface Figures {
  records: number | null;
  dataFiles: number | null;
  deleteFiles: number | null;
  bytes: number | null;
}

export interface Snapshot {
  id: Id;
  /** It may have expired. */
  parentId: Id | null;
  sequenceNumber: Id;
  time: Time;
  operation: "append" | "replace" | "overwrite" | "delete" | null;
  schemaId: number | null;
  added: Figures;
  removed: Figures;
  total: Figures;
}

export interface HistoryItem extends Snapshot {
  /**
   * Its lane: "main" if it is in that branch's history, else the first other branch that has it.
   * Null if none has, as after a rollback.
   */
  branch: string | null;
  /** That point at it. */
  refs: { name: string; kind: "branch" | "tag" }[];
}

/** GET TABLE/snapshots. Newest first, so a snapshot comes before its parent. */
export interface HistoryQuery extends PageQuery {
  /** Only the history of this branch or tag. */
  ref?: string;
  /** In place of `offset`: the page that holds this snapshot. */
  around?: Id;
}

export interface History extends Page<HistoryItem> {
  seen: Seen;
  /** All of the table's: "main" first, then by name. */
  refs: Ref[];
}

/** GET TABLE/snapshots/{id} */
export interface SnapshotDetail extends HistoryItem {
  seen: Seen;
  summary: Properties;
  manifestList: string | null;
  /** How many of main's commits a rollback to it would undo. */
  commitsUndone: number;
}

export interface TableFile {
  path: string;
  content: "data" | "position-deletes" | "equality-deletes" | "deletion-vector";
  /** "PARQUET", "ORC", "AVRO" or "PUFFIN". */
  format: string;
  /** "ts_day=2026-09-24/region=eu"; empty without partitions. */
  partition: string;
  specId: number;
  records: number;
  bytes: number;
}

/** GET TABLE/snapshots/{id}/changes */
export interface ChangesQuery extends PageQuery {
  /** By default both. */
  only?: "added" | "removed";
}

export interface Changes extends Page<TableFile & { change: "added" | "removed" }> {
  addedFiles: number;
  removedFiles: number;
}

/** POST TABLE/rollback. Needs `write`. Points main at any kept snapshot, so it also undoes a rollback. */
export interface RollbackRequest {
  snapshotId: Id;
  seen: Seen;
}

/** POST TABLE/tags. Needs `write`. It undoes nothing, so only the `uuid` of `seen` must hold. */
export interface TagRequest {
  name: string;
  snapshotId: Id;
  seen: Seen;
}

/** The answer to both. */
export interface ChangeResponse {
  seen: Seen;
}

// The metadata tree

/** Whether the snapshot's own commit wrote a file, or took it over from an earlier one. */
export type Origin = "written" | "reused";

export interface Verdict {
  /** Whether a scan with the filter opens it. */
  isRead: boolean;
  /**
   * What decided. Skipped: "partition" (a file's values, or a manifest's ranges of them),
   * "metrics" (a file's column bounds and counts) or "no-live-files" (also a removed entry).
   * Read: "may-match", or "all-match" where every row is known to.
   */
  cause: "partition" | "metrics" | "no-live-files" | "may-match" | "all-match";
  /** For people, such as "id runs from 1 to 500, which rules out id = 900". */
  reason: string;
}

export interface Manifest {
  /** Its place in the manifest list, for asking for its files. */
  index: number;
  path: string;
  content: "data" | "deletes";
  bytes: number;
  specId: number;
  origin: Origin;
  addedSnapshotId: Id;
  /** Its entries, as its own commit marked them. Null where a version 1 list does not say. */
  addedFiles: number | null;
  existingFiles: number | null;
  deletedFiles: number | null;
  records: number | null;
  partitions: { name: string; lower: string | null; upper: string | null; hasNull: boolean }[];
  /** These two are null without a filter. */
  verdict: Verdict | null;
  filesRead: number | null;
}

/**
 * GET TABLE/tree. Manifests that the commit wrote come first, and then the newest. With
 * `only=read`, those that list a data file to read come before all others.
 */
export interface TreeQuery extends SnapshotQuery, PageQuery {
  /** "read" and "skipped" need a filter. */
  only?: Origin | "read" | "skipped";
}

export interface Tree {
  /** The current one, which the catalog points at and which lists every snapshot. */
  metadataFile: { location: string; snapshotCount: number; previousFiles: number };
  /** Null for a table without snapshots. */
  snapshot: Snapshot | null;
  manifestList: string | null;
  /** These count all of the snapshot's manifests, whatever `only` says. */
  counts: { written: number; reused: number; read: number | null; skipped: number | null };
  manifests: Page<Manifest>;
}

export interface ManifestEntry extends TableFile {
  /** "removed" marks a file that is no longer in the table. */
  origin: Origin | "removed";
  /** That added it, or removed it. */
  snapshotId: Id;
  /** Null without a filter. */
  verdict: Verdict | null;
}

/** GET TABLE/tree/{index}, with a `TreeQuery`. Give `snapshot`, since the current one may change. */
export interface ManifestFiles {
  manifest: Manifest;
  files: Page<ManifestEntry>;
}

/** GET TABLE/plan, with a `SnapshotQuery`. A real scan's plan; it may take a second or two. */
export interface PlanTotals {
  manifestsRead: number;
  manifestsSkipped: number;
  /** Data files. */
  filesRead: number;
  filesSkipped: number;
  deleteFiles: number;
  records: number;
  bytes: number;
}

// Health

export interface PartitionSize extends Tally {
  partition: string;
  specId: number;
  records: number;
}

/** GET TABLE/health. Of the current snapshot; it reads every manifest. */
export interface Health {
  snapshotId: Id | null;
  data: Tally;
  deletes: Tally;
  manifests: Tally;
  records: number;
  positionDeletes: number;
  equalityDeletes: number;
  /** Delete records for each stored row. */
  deleteRatio: number;
  targetFileBytes: number;
  /** Under 75% of the target. */
  smallFiles: number;
  oldSpecFiles: number;
  /** Data files by size, smallest first; always the same buckets. The last has no end. */
  fileSizes: (Tally & { fromBytes: number; belowBytes: number | null })[];
  partitions: {
    count: number;
    /** False if there are over 100,000, and these figures are of that many. */
    isComplete: boolean;
    medianBytes: number;
    /** The largest one's bytes over the median's; 1 is even. */
    skew: number;
    /** At most 20, by bytes. */
    largest: PartitionSize[];
  };
}

/** GET TABLE/health/history. Apart from the rest, since it reads every snapshot's manifest list. */
export interface HistoryHealth {
  snapshots: number;
  oldestSnapshot: Time | null;
  /** What only old snapshots hold, and expiry can give back. */
  held: Tally;
}

export interface MaintenanceStep {
  /** The procedure that does the same, such as "rewrite_data_files". */
  action: string;
  /** "yielded": a writer got there first. */
  outcome: "done" | "planned" | "skipped" | "yielded" | "failed";
  removed: Tally;
  added: Tally;
  note: string;
}

/** GET TABLE/maintenance/plan gives what a run would do, and changes nothing. It lists the table's folder. */
export interface MaintenanceReport {
  /** Empty when nothing is worth doing. */
  steps: MaintenanceStep[];
  /** Deleted from storage. */
  freed: Tally;
  error: string | null;
}

/**
 * POST TABLE/maintenance/runs needs `write`, and answers 202 with the `MaintenanceRun`, which goes
 * on in the background.
 */
export interface MaintenanceRequest {
  /** `seen.uuid`. */
  uuid: string;
}

export interface MaintenanceRun extends MaintenanceReport {
  id: string;
  trigger: "console" | "schedule";
  principal: string | null;
  status: "running" | "done" | "failed" | "interrupted";
  started: Time;
  finished: Time | null;
}

/** GET TABLE/maintenance/runs, with a `PageQuery`. The last 50, newest first. Poll it during a run. */
export type MaintenanceRuns = Page<MaintenanceRun>;

// A view

export interface ViewVersion {
  id: number;
  isCurrent: boolean;
  time: Time;
  defaultNamespace: Namespace;
  representations: { dialect: string; sql: string }[];
  summary: Properties;
}

/** GET VIEW. Needs `read`. */
export interface ViewOverview {
  namespace: Namespace;
  name: string;
  uuid: string;
  location: string;
  columns: Column[];
  /** Newest first. */
  versions: ViewVersion[];
  properties: Properties;
}

// Administration, which needs `manage` on the catalog. Changes are made with `bergy admin`.

export interface Principal {
  name: string;
  /** Null for one that signs in with a secret. */
  oidcSubject: string | null;
  roles: string[];
}

export interface Grant {
  privilege: "read" | "write" | "manage";
  kind: "catalog" | "namespace" | "table" | "view";
  /** Dotted; empty for the catalog. */
  name: string;
}

/** GET API/admin/accounts */
export interface Accounts {
  principals: Principal[];
  roles: { name: string; principals: string[]; grants: Grant[] }[];
}

/** GET API/admin/history, with a `PageQuery`. Changes to the above, newest first. */
export type AccountHistory = Page<{ time: Time; author: string; change: string }>;

export interface AuditEvent {
  time: Time;
  operation: string;
  principal: string | null;
  peer: string | null;
  path: string;
  /** Such as "write table sales.orders". */
  needs: string | null;
  note: string | null;
  status: number;
  error: string | null;
}

/** GET API/admin/audit. Newest first. */
export interface AuditQuery {
  /** The `next` of the page before. */
  before?: string;
  limit?: number;
  /** Only events that hold this text, in any case. */
  q?: string;
  /** "changes" leaves out requests that only read; "refused" keeps those with 400 or above. */
  only?: "changes" | "refused";
}

export interface AuditPage {
  /** False on a server without `--audit-log FILE`. */
  isEnabled: boolean;
  /** A search looks at a bounded part of the log, so a short page may still have a `next`. */
  items: AuditEvent[];
  next: string | null;
}
