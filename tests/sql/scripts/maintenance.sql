CREATE TABLE t (id BIGINT, part INT, note STRING) PARTITIONED BY (part);
INSERT INTO t VALUES (1, 0, 'a'), (2, 1, 'a');
INSERT INTO t VALUES (3, 0, 'b'), (4, 1, 'b');
SELECT snapshot_id FROM t.refs;
--let second
INSERT INTO t VALUES (5, 0, NULL), (6, 1, 'b');

CALL system.rewrite_data_files('t');
--columns rewritten_data_files_count | added_data_files_count | rewritten_bytes_count | failed_data_files_count | removed_delete_files_count
--> 0 | 0 | 0 | 0 | 0
CALL system.rewrite_manifests('t', sort_by => array('part'));
--columns rewritten_manifests_count | added_manifests_count
--> 3 | 1
CALL system.rewrite_manifests('t');
--> 0 | 0
CALL system.rewrite_data_files(table => 't', where => 'part = 0', options => map('min-input-files', '2'));
--~ 3 | 1 |
CALL system.rewrite_data_files('t', 'sort', 'note DESC NULLS FIRST, id DESC', map('rewrite-all', 'true'));
--~ 4 | 2 |
SELECT id FROM t ORDER BY part, _pos;
--> 5
--> 3
--> 1
--> 6
--> 4
--> 2

-- Files of an old spec move to the current one, however few they are.
ALTER TABLE t DROP PARTITION FIELD part;
CALL system.rewrite_data_files('t');
--~ 2 | 1 |
SELECT spec_id, record_count FROM t.files;
--> 1 | 6

CALL system.rewrite_data_files('t', 'sort');
--error invalid argument: no sort order
CALL system.rewrite_data_files('t', 'zorder');
--error invalid argument: binpack or sort
CALL system.rewrite_data_files('t', 'sort', 'id, zorder(part, note)');
--error invalid argument: not both
CALL system.rewrite_data_files('t', 'sort', 'zorder(id, nope)');
--error not found: nope
CALL system.rewrite_data_files('t', options => map('min-input-file', '2'));
--error invalid argument: min-input-files
CALL system.rewrite_data_files('t', options => map('target-file-size-bytes', '0'));
--error invalid argument: must be 1 or more
CALL system.rewrite_data_files('t', branch => 'nope');
--error not found: nope

CALL system.compute_table_stats('t', columns => array('id', 'note'));
--columns statistics_file
--~ .stats
CALL system.rewrite_position_delete_files('t');
--columns rewritten_delete_files_count | added_delete_files_count | rewritten_bytes_count | added_bytes_count
--> 0 | 0 | 0 | 0

CALL system.expire_snapshots('t', snapshot_ids => array(${second}));
--columns deleted_data_files_count | deleted_position_delete_files_count | deleted_equality_delete_files_count | deleted_manifest_files_count | deleted_manifest_lists_count | deleted_statistics_files_count
--> 0 | 0 | 0 | 0 | 1 | 0
CALL system.expire_snapshots('t', TIMESTAMP '2100-01-01', 1, clean_expired_metadata => true);
--~ 9 | 0 | 0 |
SELECT count(*), sum(id)::BIGINT FROM t;
--> 6 | 21

SELECT regexp_replace(file_path, '[^/]*$', 'stray.csv') FROM t.files;
--let stray
COPY (SELECT 1) TO '${stray}';
CALL system.remove_orphan_files('t');
--columns orphan_file_location
CALL system.remove_orphan_files('t', now());
--error invalid argument: force
CREATE TEMPORARY TABLE listed AS
SELECT unnest(['${stray}', file_path]) AS file_path, TIMESTAMP '2020-01-01' AS last_modified FROM t.files;
CALL system.remove_orphan_files('t', file_list_view => 'listed', dry_run => true);
--> ${stray}
CALL system.remove_orphan_files('t', TIMESTAMP '2100-01-01', force => true);
--> ${stray}

ALTER TABLE t SET TBLPROPERTIES ('gc.enabled' = 'false');
CALL system.expire_snapshots('t');
--error invalid argument: gc.enabled=false
CALL system.remove_orphan_files('t');
--error invalid argument: gc.enabled=false

-- A z-order gives each column the same say, whatever its range: the first quarter is one corner.
CREATE TABLE grid AS SELECT i % 64 AS x, format('key-{:06}', i // 64 * 1000) AS y FROM range(4096) r(i);
CALL system.rewrite_data_files('grid', 'sort', 'zorder(x, y)', map('rewrite-all', 'true'));
--~ 1 | 1 |
SELECT count(DISTINCT x) <= 33, count(DISTINCT y) <= 33 FROM grid WHERE _pos < 900;
--> true | true
