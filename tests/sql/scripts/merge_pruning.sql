-- The source's keys decide which of the target's files are read.
CREATE TABLE t (id BIGINT, name STRING, day DATE) PARTITIONED BY (truncate(1000, id));
INSERT INTO t SELECT range, 'n' || range // 1000, DATE '2026-01-01' + (range // 1000)::INT FROM range(5000);

EXPLAIN MERGE INTO t USING (VALUES (7), (4007), (NULL)) s(id) ON s.id = t.id WHEN MATCHED THEN DELETE;
--~ files: 2 read, 3 skipped
EXPLAIN MERGE INTO t USING range(1500, 3500) s(key) ON (id = key AND key BETWEEN 1 AND 9999)
WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT (id) VALUES (key);
--~ pruned by: id >= 1500 AND id <= 3499
--~ files: 3 read, 2 skipped
EXPLAIN MERGE INTO t USING (VALUES ('n1', DATE '2026-01-02'), ('n2', DATE 'infinity')) s(name, day)
ON t.name = s.name AND t.day = s.day WHEN MATCHED THEN DELETE;
--~ files: 1 read, 4 skipped
EXPLAIN MERGE INTO t USING (SELECT 1 AS id) s ON t.id = s.id AND t.day = '2026-01-01'
WHEN NOT MATCHED BY SOURCE AND t.day = '2026-01-01' THEN DELETE;
--~ files: 1 read, 4 skipped

-- None of these may be pruned by the keys as they stand.
MERGE INTO t USING (SELECT 1 AS id) s ON t.id = s.id AND false OR t.id = 4999 WHEN MATCHED THEN DELETE;
--status Merged into default.t: 0 inserted, 0 updated, 1 deleted
MERGE INTO t USING (SELECT 1 AS id) s ON t.id = s.id IS FALSE AND t.id = 4998 WHEN MATCHED THEN DELETE;
--status Merged into default.t: 0 inserted, 0 updated, 1 deleted
MERGE INTO t USING (VALUES ('999'), ('1000')) s(id) ON t.id = s.id WHEN MATCHED THEN DELETE;
--status Merged into default.t: 0 inserted, 0 updated, 2 deleted
MERGE INTO t USING (SELECT 'N2' COLLATE NOCASE AS name) s ON t.name = s.name WHEN MATCHED THEN DELETE;
--status Merged into default.t: 0 inserted, 0 updated, 1000 deleted
MERGE INTO t USING (VALUES (3000.0), (3001.5)) s(id) ON t.id = s.id WHEN MATCHED THEN DELETE;
--status Merged into default.t: 0 inserted, 0 updated, 1 deleted
MERGE INTO t USING (SELECT 1 AS id WHERE false) s ON t.id = s.id
WHEN MATCHED THEN DELETE WHEN NOT MATCHED BY SOURCE AND id < 10 THEN DELETE;
--status Merged into default.t: 0 inserted, 0 updated, 10 deleted

-- Rows are sifted by an integer key, whatever else the source's column holds.
CREATE TABLE sifted (part INT, id INT, n INT);
INSERT INTO sifted SELECT range % 2, nullif(range * 1000, 0), 0 FROM range(5000);
MERGE INTO sifted t USING (VALUES (1, 1000), (0, 2000), (1, 2000), (0, NULL), (1, 4294970296)) s(part, id)
ON t.part = s.part AND t.id = s.id WHEN MATCHED THEN UPDATE SET n = 1 WHEN NOT MATCHED THEN INSERT (n) VALUES (2);
--status Merged into default.sifted: 3 inserted, 2 updated, 0 deleted
MERGE INTO sifted t USING (SELECT range * 4000 AS id FROM range(-50, 1100)) s ON t.id = s.id
WHEN MATCHED AND (SELECT count(*) FROM sifted) = 5003 THEN DELETE;
--status Merged into default.sifted: 0 inserted, 0 updated, 1099 deleted
