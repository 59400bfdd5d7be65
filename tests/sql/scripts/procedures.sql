-- These files have no field ids, another column order, and a column only in their folders' names.
COPY (FROM (VALUES ('old', 10, 0), ('old', 11, 1), ('old', 12, 1)) v(note, a, part))
TO '${folder}/files' (FORMAT parquet, PARTITION_BY (part));
CREATE TABLE t (a INT, note STRING, part INT) PARTITIONED BY (part);
CALL system.add_files('t', '`parquet`.`${folder}/files`', map('part', 0));
--columns added_files_count | changed_partition_count
--> 1 | 1
CALL system.add_files(table => 't', source_table => '`parquet`.`${folder}/files`');
--error already exists: part=0
CALL system.add_files('t', '`parquet`.`${folder}/files`', partition_filter => MAP {'part': '1'});
--> 1 | 1
ALTER TABLE t RENAME COLUMN a TO c;
SELECT * FROM t WHERE part = 0 AND c = 10;
--> 10 | old | 0
SELECT count(*) FROM t WHERE part IS NULL;
--> 0

-- A column that is dropped and added again does not get the files' values back by its name.
ALTER TABLE t DROP COLUMN note;
ALTER TABLE t ADD COLUMN note STRING;
SELECT count(note) FROM t;
--> 0

SELECT file FROM t.metadata_log_entries ORDER BY timestamp DESC LIMIT 1;
--let metadata
SELECT snapshot_id FROM t.refs;
--let head
CALL system.compute_partition_stats('t');
--columns partition_statistics_file
--~ partition-stats
DROP TABLE t;
CALL system.register_table('back', '${metadata}');
--> ${head} | 3 | 2
SELECT sum(c) FROM back;
--> 33

CALL system.rollback_to_snapsot('back', 1);
--error not found: Did you mean 'rollback_to_snapshot'?
CALL system.rollback_to_snapshot('back');
--error invalid argument: 'snapshot_id' is missing
CALL system.rollback_to_snapshot('back', 1, 2);
--error invalid argument: too many
CALL system.rollback_to_snapshot('back', id => 1);
--error invalid argument: no argument 'id'
CALL system.rollback_to_snapshot(table => 'back', 1);
--error invalid argument: needs a name
CALL system.rollback_to_snapshot('back', NULL);
--error invalid argument: is null
CALL system.rollback_to_snapshot('back', 'x');
--error invalid argument: column 42
CALL system.rollback_to_snapshot('bak', 1);
--error not found: Did you mean
CALL system.set_current_snapshot('back');
--error invalid argument: either
CALL system.add_files('back', 'db.other');
--error invalid argument: Parquet or ORC
