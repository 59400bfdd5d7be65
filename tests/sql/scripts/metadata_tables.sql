CREATE TABLE t (id INT, city STRING) PARTITIONED BY (city);
SELECT count(*) FROM t.snapshots;
--> 0
INSERT INTO t VALUES (1, 'ams'), (2, 'ber'), (3, 'ber');
INSERT OVERWRITE t PARTITION (city = 'ams') VALUES (4);

SELECT operation, summary['total-records'], is_current_ancestor
FROM t.snapshots JOIN default.t.HISTORY USING (snapshot_id) ORDER BY committed_at;
--> append | 3 | true
--> overwrite | 3 | true
SELECT partition.city, record_count, file_count FROM t.partitions ORDER BY 1;
--> ams | 1 | 1
--> ber | 2 | 1
SELECT (SELECT count(*) FROM t.files), (SELECT count(*) FROM t.data_files),
       (SELECT count(*) FROM t.delete_files), (SELECT count(*) FROM t.position_deletes),
       (SELECT count(DISTINCT file_path) FROM t.all_data_files),
       (SELECT count(*) FROM t.metadata_log_entries), (SELECT count(*) FROM t.refs);
--> 2 | 2 | 0 | 0 | 3 | 3 | 1
SELECT sum(data_file.record_count) FROM t.entries WHERE status < 2;
--> 3
SELECT sum(added_data_files_count + existing_data_files_count) FROM t.manifests;
--> 2
SELECT count(DISTINCT reference_snapshot_id) FROM t.all_manifests;
--> 2
DESCRIBE t.history;
--~ made_current_at | timestamptz
