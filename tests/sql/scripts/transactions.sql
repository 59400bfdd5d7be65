CREATE TABLE a AS SELECT 1 AS id;
COMMIT;
--error invalid argument: no transaction is open
BEGIN ISOLATION LEVEL READ UNCOMMITTED;
--error invalid argument: SERIALIZABLE or SNAPSHOT

-- A transaction sees its own changes, of every kind, and nobody else does until it commits.
BEGIN;
--status Began a serializable transaction
CREATE TABLE b (id INT) PARTITIONED BY (id);
INSERT INTO b SELECT id + 1 FROM a;
ALTER TABLE a ADD COLUMN note STRING;
MERGE INTO a USING b ON a.id = b.id WHEN NOT MATCHED THEN INSERT VALUES (id, 'new');
UPDATE a SET note = note || 'er' WHERE id > 1;
DELETE FROM a WHERE id = 1;
SELECT * FROM a;
--> 2 | newer
--connection other
SELECT * FROM a;
--> 1
SHOW TABLES;
--> default | a | false
--connection

-- A statement that fails changes nothing, and the transaction goes on.
UPDATE a SET id = 'x';
--error invalid argument: 'id'
BEGIN;
--error invalid argument: open already
DROP TABLE a;
--error unsupported: a transaction cannot drop a table
COMMIT;
--status Committed
--connection other
SELECT * FROM a JOIN b USING (id);
--> 2 | newer

START TRANSACTION ISOLATION LEVEL SNAPSHOT;
--status Began a snapshot transaction
TRUNCATE a;
CREATE TABLE c AS FROM b;
ROLLBACK;
SELECT count(*) FROM a;
--> 1
FROM c;
--error not found: c

-- A table that was only read gets no new metadata file.
SELECT count(*) FROM a.metadata_log_entries;
--let versions
BEGIN ISOLATION LEVEL SERIALIZABLE; INSERT INTO b SELECT id + 1 FROM a; COMMIT;
SELECT count(*) FROM a.metadata_log_entries;
--> ${versions}

-- If one table's change fails, the other's is not committed either, and the transaction is over.
BEGIN;
INSERT INTO a VALUES (7, 'lost');
UPDATE b SET id = 8 WHERE id = 2;
--connection
DELETE FROM b WHERE id = 2;
--connection other
COMMIT;
--error conflict: was committed meanwhile
ROLLBACK;
--error invalid argument: no transaction is open
SELECT count(*) FROM a;
--> 1

-- A replacement that commits late keeps what rivals added to the history.
BEGIN ISOLATION LEVEL SNAPSHOT;
CREATE OR REPLACE TABLE b AS SELECT 'replaced' AS state;
--connection
INSERT INTO b VALUES (9);
SELECT snapshot_id FROM b.refs;
--let rivals
--connection other
COMMIT;
FROM b;
--> replaced
SELECT max(id) FROM b VERSION AS OF ${rivals};
--> 9
