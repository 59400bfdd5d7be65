CREATE TABLE t (category STRING, id INT);
ALTER TABLE t WRITE ORDERED BY category ASC NULLS LAST, id DESC;
INSERT INTO t VALUES ('b', 1), (NULL, 2), ('a', 3), ('b', 4);
SELECT id FROM t ORDER BY _pos;
--> 3
--> 4
--> 1
--> 2
DESCRIBE TABLE EXTENDED t;
--~ # Ordered by | category ASC NULLS LAST, id DESC NULLS LAST
--~ # write.distribution-mode | range
ALTER TABLE t WRITE DISTRIBUTED BY PARTITION LOCALLY ORDERED BY (bucket(4, id));
DESCRIBE EXTENDED t;
--~ # Ordered by | bucket(4, id) ASC NULLS FIRST
--~ # write.distribution-mode | hash
ALTER TABLE t WRITE ORDERED BY absent;
--error not found: absent

-- Without an order of its own, a table takes rows in the query's.
ALTER TABLE t WRITE UNORDERED;
INSERT OVERWRITE t SELECT 'c', range FROM range(50000) ORDER BY range DESC;
SELECT count(*) FROM t WHERE id + _pos = 49999;
--> 50000
