BEGIN TRANSACTION;
CREATE TABLE memories (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	user TEXT NOT NULL, 
	text TEXT NOT NULL
);
CREATE TABLE messages (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	user TEXT NOT NULL, 
	thread TEXT NOT NULL, 
	role TEXT NOT NULL, 
	text TEXT NOT NULL, 
	time TEXT NOT NULL, 
	details JSON NOT NULL
);
INSERT INTO "messages" VALUES(1,'ann','pricing','user','The Pro plan costs $12 a seat.','2026-12-30T05:52:16.898Z','{"status": "done", "chosen": false}');
INSERT INTO "messages" VALUES(2,'ann','pricing','assistant','Jotted down.','2026-12-30T05:52:18.783Z','{}');
INSERT INTO "messages" VALUES(3,'ann','pricing','user','We really do have 40 customers.','2026-12-30T05:52:18.845Z','{"status": "done", "chosen": false}');
INSERT INTO "messages" VALUES(4,'ann','pricing','assistant','Jotted down.','2026-12-30T05:52:19.312Z','{}');
INSERT INTO "messages" VALUES(5,'ann','pricing','user','A thought that is dropped','2026-12-30T05:52:19.372Z','{"status": "done", "chosen": false}');
INSERT INTO "messages" VALUES(6,'ann','pricing','assistant','Jotted down.','2026-12-30T05:52:19.525Z','{}');
INSERT INTO "messages" VALUES(7,'ann','pricing','user','Go','2026-12-30T05:52:19.595Z','{"status": "done", "chosen": false}');
INSERT INTO "messages" VALUES(8,'ann','pricing','assistant','I built the social post, in a new tab. 1 claim needs your confirmation: see the open questions.','2026-12-30T05:52:19.741Z','{}');
INSERT INTO "messages" VALUES(9,'ann','pricing','user','Tighten the second paragraph','2026-12-30T05:52:19.831Z','{"status": "done", "chosen": false}');
INSERT INTO "messages" VALUES(10,'ann','pricing','assistant','I changed that part, and nothing else.','2026-12-30T05:52:20.080Z','{}');
INSERT INTO "messages" VALUES(11,'ann','pricing','user','Expand this','2026-12-30T05:52:20.173Z','{"status": "done", "chosen": false}');
INSERT INTO "messages" VALUES(12,'ann','pricing','assistant','I expanded it, under your note. 2 claims need your confirmation: see the open questions.','2026-12-30T05:52:20.341Z','{}');
INSERT INTO "messages" VALUES(13,'ann','pricing','edit','','2026-12-30T05:52:20.458Z','{}');
INSERT INTO "messages" VALUES(14,'ann','pricing','user','Critique this','2026-12-30T05:52:20.527Z','{"status": "done", "chosen": false}');
INSERT INTO "messages" VALUES(15,'ann','pricing','assistant','I read it as an editor would, and put 2 fixes in the open questions.','2026-12-30T05:52:20.709Z','{}');
INSERT INTO "messages" VALUES(16,'ann','pricing','edit','','2026-12-30T05:52:20.767Z','{}');
INSERT INTO "messages" VALUES(17,'ann','pricing','edit','It has $15.','2026-12-30T05:52:20.843Z','{}');
CREATE TABLE spend (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	day TEXT NOT NULL, 
	usd DOUBLE NOT NULL
);
INSERT INTO "spend" VALUES(10,'2026-12-30',0.03637);
CREATE TABLE tabs (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	user TEXT NOT NULL, 
	thread TEXT NOT NULL, 
	artifact JSON NOT NULL
);
INSERT INTO "tabs" VALUES(1,'ann','pricing','{"skill_id": "social_post", "title": "Social post", "body": "Cheap.\n\nIt is, says Gartner.", "open_questions": ["Confirm Gartner: \u201cIt is, says Gartner.\u201d"], "version": 3}');
CREATE TABLE threads (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	user TEXT NOT NULL, 
	thread TEXT NOT NULL, 
	title TEXT NOT NULL, 
	updated TEXT NOT NULL, 
	summary TEXT NOT NULL, 
	summarized INTEGER NOT NULL
);
INSERT INTO "threads" VALUES(1,'ann','pricing','The Pro plan costs $12 a seat','2026-12-30T05:52:20.842Z','',0);
CREATE TABLE versions (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	user TEXT NOT NULL, 
	thread TEXT NOT NULL, 
	version INTEGER NOT NULL, 
	time TEXT NOT NULL, 
	made_by TEXT NOT NULL, 
	pad JSON NOT NULL
);
INSERT INTO "versions" VALUES(1,'ann','pricing',1,'2026-12-30T05:52:18.772Z','jot','{"title": "The Pro plan costs $12 a seat", "body": "The Pro plan costs $12 a seat.", "sources": ["The Pro plan costs $12 a seat."], "open_questions": []}');
INSERT INTO "versions" VALUES(2,'ann','pricing',2,'2026-12-30T05:52:19.297Z','jot','{"title": "The Pro plan costs $12 a seat", "body": "The Pro plan costs $12 a seat.\n\nWe really do have 40 customers.", "sources": ["The Pro plan costs $12 a seat.", "We really do have 40 customers."], "open_questions": []}');
INSERT INTO "versions" VALUES(4,'ann','pricing',3,'2026-12-30T05:52:20.068Z','tighten','{"title": "The Pro plan costs $12 a seat", "body": "The Pro plan costs $12 a seat.\n\nWe have 40 customers.", "sources": ["The Pro plan costs $12 a seat.", "We really do have 40 customers."], "open_questions": []}');
INSERT INTO "versions" VALUES(5,'ann','pricing',4,'2026-12-30T05:52:20.338Z','expand','{"title": "The Pro plan costs $12 a seat", "body": "The Pro plan costs $12 a seat.\n\nWe have 40 customers.\n\nRevenue grew 20%. [TK: confirm 20%] Churn fell 3%. [TK: confirm 3%]", "sources": ["The Pro plan costs $12 a seat.", "We really do have 40 customers."], "open_questions": ["Confirm 20%: \u201cRevenue grew 20%.\u201d", "Confirm 3%: \u201cChurn fell 3%.\u201d"]}');
INSERT INTO "versions" VALUES(6,'ann','pricing',5,'2026-12-30T05:52:20.475Z','confirm','{"title": "The Pro plan costs $12 a seat", "body": "The Pro plan costs $12 a seat.\n\nWe have 40 customers.\n\nRevenue grew 20%. Churn fell 3%. [TK: confirm 3%]", "sources": ["The Pro plan costs $12 a seat.", "We really do have 40 customers.", "Revenue grew 20%."], "open_questions": ["Confirm 3%: \u201cChurn fell 3%.\u201d"]}');
INSERT INTO "versions" VALUES(7,'ann','pricing',6,'2026-12-30T05:52:20.706Z','critique','{"title": "The Pro plan costs $12 a seat", "body": "The Pro plan costs $12 a seat.\n\nWe have 40 customers.\n\nRevenue grew 20%. Churn fell 3%. [TK: confirm 3%]", "sources": ["The Pro plan costs $12 a seat.", "We really do have 40 customers.", "Revenue grew 20%."], "open_questions": ["Confirm 3%: \u201cChurn fell 3%.\u201d", "Who reads it?", "Why now?"]}');
INSERT INTO "versions" VALUES(8,'ann','pricing',7,'2026-12-30T05:52:20.787Z','confirm','{"title": "The Pro plan costs $12 a seat", "body": "The Pro plan costs $12 a seat.\n\nWe have 40 customers.\n\nRevenue grew 20%. Churn fell 3%. [TK: confirm 3%]", "sources": ["The Pro plan costs $12 a seat.", "We really do have 40 customers.", "Revenue grew 20%.", "Nurses read it."], "open_questions": ["Confirm 3%: \u201cChurn fell 3%.\u201d", "Why now?"]}');
INSERT INTO "versions" VALUES(9,'ann','pricing',8,'2026-12-30T05:52:20.855Z','edit','{"title": "The Pro plan costs $12 a seat", "body": "The Pro plan costs $15 a seat.\n\nWe have 40 customers.\n\nRevenue grew 20%. Churn fell 3%. [TK: confirm 3%]", "sources": ["The Pro plan costs $12 a seat.", "We really do have 40 customers.", "Revenue grew 20%.", "Nurses read it."], "open_questions": ["Confirm 3%: \u201cChurn fell 3%.\u201d", "Why now?"]}');
CREATE INDEX ix_threads ON threads (user, thread);
CREATE INDEX ix_messages ON messages (user, thread);
CREATE INDEX ix_versions ON versions (user, thread);
CREATE INDEX ix_tabs ON tabs (user, thread);
CREATE INDEX ix_memories ON memories (user);
CREATE INDEX ix_spend ON spend (day);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('threads',1);
INSERT INTO "sqlite_sequence" VALUES('messages',17);
INSERT INTO "sqlite_sequence" VALUES('spend',10);
INSERT INTO "sqlite_sequence" VALUES('versions',9);
INSERT INTO "sqlite_sequence" VALUES('tabs',1);
COMMIT;
PRAGMA user_version = 1;
