CREATE TABLE logs (message STRING, level STRING, day DATE) PARTITIONED BY (level, day);
INSERT INTO logs VALUES ('a', 'info', '2026-01-01'), ('b', 'warn', '2026-01-01'), ('c', NULL, NULL);
INSERT INTO logs PARTITION (level = 'warn', day = '2026-01-02') VALUES ('d');

INSERT OVERWRITE logs PARTITION (level = 'warn', day) VALUES ('e', '2026-01-03');
--status Overwrote default.logs with 1 row
INSERT OVERWRITE logs PARTITION (level = NULL) SELECT 'f', NULL;
SELECT * FROM logs ORDER BY message;
--> a | info | 2026-01-01
--> e | warn | 2026-01-03
--> f | null | null

INSERT OVERWRITE logs PARTITION (message = 'a') VALUES ('info', NULL);
--error invalid argument: not partitioned by the column 'message'
INSERT OVERWRITE logs PARTITION (level = 'x') (level, message) VALUES ('y', 'z');
--error invalid argument: 'level' is given twice

INSERT OVERWRITE TABLE logs SELECT upper(message), level, day FROM logs WHERE level IS NOT NULL;
SELECT message FROM logs ORDER BY message;
--> A
--> E
INSERT OVERWRITE logs SELECT * FROM logs WHERE false;
SELECT count(*) FROM logs;
--> 0

-- The dynamic mode replaces only the partitions that get rows.
SET spark.sql.sources.partitionOverwriteMode = sometimes;
--error invalid argument: static or dynamic
SET spark.sql.sources.partitionOverwriteMode = DYNAMIC;
INSERT INTO logs VALUES ('a', 'info', '2026-01-01'), ('b', 'warn', '2026-01-01'), ('c', NULL, NULL),
  ('d', 'warn', '2026-01-02');
INSERT OVERWRITE logs VALUES ('A', 'info', '2026-01-01'), ('C', NULL, NULL);
--status Overwrote partitions of default.logs with 2 rows
INSERT OVERWRITE logs PARTITION (level = 'warn') VALUES ('D', '2026-01-02');
INSERT OVERWRITE logs SELECT * FROM logs WHERE false;
SELECT message FROM logs ORDER BY lower(message);
--> A
--> b
--> C
--> D

-- Rows that were written under an earlier spec are replaced too.
CREATE TABLE sales (cat STRING, region STRING, n INT) PARTITIONED BY (cat);
INSERT INTO sales VALUES ('A', 'eu', 1), ('A', 'us', 1);
ALTER TABLE sales ADD PARTITION FIELD region;
INSERT OVERWRITE sales VALUES ('A', 'eu', 2);
SELECT * FROM sales ORDER BY region;
--> A | eu | 2
--> A | us | 1
