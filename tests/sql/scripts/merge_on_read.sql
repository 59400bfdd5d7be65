CREATE TABLE t (id INT, name STRING) TBLPROPERTIES (
  'write.delete.mode' = 'merge-on-read', 'write.update.mode' = 'merge-on-read');
INSERT INTO t SELECT range, 'old' FROM range(6);
DELETE FROM t WHERE id = 0;
SELECT file_format, record_count FROM t.delete_files;
--> PARQUET | 1

-- After an upgrade a file has one vector, which takes over its earlier deletes.
ALTER TABLE t SET TBLPROPERTIES ('format-version' = '3');
DELETE FROM t WHERE id = 1;
DELETE FROM t WHERE id + 1 = 3;
SELECT file_format, record_count FROM t.delete_files;
--> PUFFIN | 3

-- An updated row keeps its id, and only it gets a new sequence number, in either mode.
UPDATE t SET name = 'new' WHERE id = 3;
MERGE INTO t USING (VALUES (4, 'merged')) s(id, name) ON t.id = s.id WHEN MATCHED THEN UPDATE SET *;
SELECT id, name, _row_id, _last_updated_sequence_number FROM t ORDER BY id;
--> 3 | new | 3 | 5
--> 4 | merged | 4 | 6
--> 5 | old | 5 | 1
-- The MERGE copied the file, and its vector went with it.
SELECT count(*) FROM t.delete_files;
--> 0
