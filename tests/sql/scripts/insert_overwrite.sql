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

-- Taking this silently would replace the whole table where the user meant a few partitions.
SET spark.sql.sources.partitionOverwriteMode = dynamic;
--error unsupported: static
