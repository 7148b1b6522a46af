BEGIN TRANSACTION;
CREATE TABLE hw_alerts (
	id INTEGER NOT NULL, 
	"key" TEXT NOT NULL, 
	time TEXT NOT NULL, 
	run TEXT, 
	status TEXT NOT NULL, 
	attempts INTEGER NOT NULL, 
	next_try TEXT NOT NULL, 
	details JSON NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE hw_calls (
	id INTEGER NOT NULL, 
	run TEXT NOT NULL, 
	group_name TEXT NOT NULL, 
	step TEXT NOT NULL, 
	visit INTEGER NOT NULL, 
	item TEXT NOT NULL, 
	time TEXT NOT NULL, 
	model TEXT NOT NULL, 
	status TEXT NOT NULL, 
	input_tokens BIGINT, 
	output_tokens BIGINT, 
	usd DOUBLE, 
	PRIMARY KEY (id)
);
INSERT INTO "hw_calls" VALUES(1,'20261230-012616-7c4590','default','rate',1,'{"id": "1"}','2026-12-30T01:26:19.362Z','compat:fake','answered',100,10,NULL);
INSERT INTO "hw_calls" VALUES(2,'20261230-012616-7c4590','default','rate',1,'{"id": "2"}','2026-12-30T01:26:19.405Z','compat:fake','answered',100,10,NULL);
INSERT INTO "hw_calls" VALUES(3,'20261230-012616-7c4590','default','rate',1,'{"id": "3"}','2026-12-30T01:26:19.428Z','compat:fake','answered',100,10,NULL);
INSERT INTO "hw_calls" VALUES(4,'20261230-012616-7c4590','default','rate',1,'{"id": "4"}','2026-12-30T01:26:19.452Z','compat:fake','answered',100,10,NULL);
INSERT INTO "hw_calls" VALUES(5,'20261230-012616-7c4590','default','mail',1,'{"id": "1"}','2026-12-30T01:26:21.309Z','compat:fake','answered',100,10,NULL);
INSERT INTO "hw_calls" VALUES(6,'20261230-012616-7c4590','default','mail',1,'{"id": "1"}','2026-12-30T01:26:21.352Z','compat:fake','answered',100,10,NULL);
INSERT INTO "hw_calls" VALUES(7,'20261230-012616-7c4590','default','mail',1,'{"id": "1"}','2026-12-30T01:26:21.423Z','compat:fake','answered',100,10,NULL);
INSERT INTO "hw_calls" VALUES(8,'20261230-012616-7c4590','default','mail',1,'{"id": "2"}','2026-12-30T01:26:21.479Z','compat:fake','answered',100,10,NULL);
INSERT INTO "hw_calls" VALUES(9,'20261230-012616-7c4590','default','mail',1,'{"id": "2"}','2026-12-30T01:26:21.511Z','compat:fake','answered',100,10,NULL);
INSERT INTO "hw_calls" VALUES(10,'20261230-012616-7c4590','default','mail',1,'{"id": "2"}','2026-12-30T01:26:21.559Z','compat:fake','answered',100,10,NULL);
INSERT INTO "hw_calls" VALUES(11,'20261230-012616-7c4590','default','mail',1,'{"id": "3"}','2026-12-30T01:26:21.623Z','compat:fake','answered',100,10,NULL);
INSERT INTO "hw_calls" VALUES(12,'20261230-012616-7c4590','default','mail',1,'{"id": "3"}','2026-12-30T01:26:21.651Z','compat:fake','answered',100,10,NULL);
INSERT INTO "hw_calls" VALUES(13,'20261230-012616-7c4590','default','mail',1,'{"id": "3"}','2026-12-30T01:26:21.686Z','compat:fake','sent',NULL,NULL,NULL);
CREATE TABLE hw_changes (
	id INTEGER NOT NULL, 
	time TEXT NOT NULL, 
	actor TEXT NOT NULL, 
	run TEXT, 
	step TEXT, 
	reason TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "hw_changes" VALUES(1,'2026-12-30T01:26:17.153Z','external',NULL,NULL,'Added outside Hardwon');
INSERT INTO "hw_changes" VALUES(2,'2026-12-30T01:26:19.396Z','step:rate','20261230-012616-7c4590','rate','Step rate [1] passed');
INSERT INTO "hw_changes" VALUES(3,'2026-12-30T01:26:19.422Z','step:rate','20261230-012616-7c4590','rate','Step rate [2] passed');
INSERT INTO "hw_changes" VALUES(4,'2026-12-30T01:26:19.446Z','step:rate','20261230-012616-7c4590','rate','Step rate [3] passed');
INSERT INTO "hw_changes" VALUES(5,'2026-12-30T01:26:19.470Z','step:rate','20261230-012616-7c4590','rate','Step rate [4] passed');
INSERT INTO "hw_changes" VALUES(6,'2026-12-30T01:26:21.447Z','step:mail','20261230-012616-7c4590','mail','Step mail [1] passed');
INSERT INTO "hw_changes" VALUES(7,'2026-12-30T01:26:21.588Z','step:mail','20261230-012616-7c4590','mail','Step mail [2] passed');
CREATE TABLE hw_copies (
	path TEXT NOT NULL, 
	version TEXT, 
	hash TEXT, 
	previous_hash TEXT, 
	stamp TEXT, 
	PRIMARY KEY (path)
);
INSERT INTO "hw_copies" VALUES('db/leads.json','0','37517e5f3dc66819f61f5a7bb8ace1921282415f10551d2defa5c3eb0985b570',NULL,NULL);
INSERT INTO "hw_copies" VALUES('db/drafts.json','0','37517e5f3dc66819f61f5a7bb8ace1921282415f10551d2defa5c3eb0985b570',NULL,NULL);
INSERT INTO "hw_copies" VALUES('db/mailed.json','0','37517e5f3dc66819f61f5a7bb8ace1921282415f10551d2defa5c3eb0985b570',NULL,NULL);
INSERT INTO "hw_copies" VALUES('db/README.md','8a6e93237c0b404b299b5637bc692433b9a4bbfc1c792674c4f39e65499f483f','df0c205de4fd2b5a3954aa8bc5cbeb414c34b6c4daed66896b5e11a58c02805f',NULL,NULL);
CREATE TABLE hw_effects (
	id INTEGER NOT NULL, 
	run TEXT NOT NULL, 
	group_name TEXT NOT NULL, 
	step TEXT NOT NULL, 
	visit INTEGER NOT NULL, 
	item TEXT NOT NULL, 
	attempt INTEGER NOT NULL, 
	time TEXT NOT NULL, 
	tool TEXT NOT NULL, 
	mark TEXT NOT NULL, 
	status TEXT NOT NULL, 
	open BOOLEAN NOT NULL, 
	arguments JSON NOT NULL, 
	result JSON, 
	PRIMARY KEY (id)
);
INSERT INTO "hw_effects" VALUES(1,'20261230-012616-7c4590','default','mail',1,'{"id": "1"}',1,'2026-12-30T01:26:21.385Z','mail:send_email','b97a3a429b84a3d02fe9c60c','done',0,'{"to": "ann@example.com", "body": "Hello Ann"}','{"text": "Sent to ann@example.com.", "closed": "2026-12-30T01:26:21.446Z"}');
INSERT INTO "hw_effects" VALUES(2,'20261230-012616-7c4590','default','mail',1,'{"id": "2"}',1,'2026-12-30T01:26:21.537Z','mail:send_email','351cdac39b1d849240b6a7d6','done',0,'{"to": "bob@example.com", "body": "Hello Bob"}','{"text": "Sent to bob@example.com.", "closed": "2026-12-30T01:26:21.587Z"}');
INSERT INTO "hw_effects" VALUES(3,'20261230-012616-7c4590','default','mail',1,'{"id": "3"}',1,'2026-12-30T01:26:21.670Z','mail:send_email','9f85fa1cd2153e70dd2bcc94','done',1,'{"to": "cy@example.com", "body": "Hello Cy"}','{"text": "Sent to cy@example.com."}');
CREATE TABLE hw_file_edits (
	change_id BIGINT NOT NULL, 
	path TEXT NOT NULL, 
	before_hash TEXT, 
	after_hash TEXT, 
	hunks JSON NOT NULL, 
	PRIMARY KEY (change_id, path)
);
INSERT INTO "hw_file_edits" VALUES(1,'db/schema.json',NULL,'6cf2af99d319b5a1706b9d6338bfc6ddb0b07419186bb3c385912c08c9aa3798','[[0, [], ["{\"tables\": {\"leads\": {\"key\": [\"id\"]}, \"drafts\": {\"key\": [\"id\"]}, \"mailed\": {\"key\": [\"id\"]}}}\n"]]]');
INSERT INTO "hw_file_edits" VALUES(1,'planning/plan.json',NULL,'5744b5a1d0dcd246ffa7b3c01a68938a529bcb1c2d21b2ae24e9dc326fa98e13','[[0, [], ["{\"steps\": [{\"id\": \"rate\", \"description\": \"Rate the lead.\", \"for_each\": {\"source\": \"leads.csv\", \"key\": \"id\"}, \"validation_schema\": {\"type\": \"object\", \"properties\": {\"fit\": {\"enum\": [\"good\", \"poor\"]}}, \"required\": [\"fit\"]}, \"save_to\": \"leads\"}, {\"id\": \"mail\", \"description\": \"Save a draft, then send it.\", \"for_each\": {\"source\": \"rate\", \"key\": \"id\"}, \"validation_schema\": {\"type\": \"object\", \"properties\": {\"sent\": {\"type\": \"boolean\"}}, \"required\": [\"sent\"]}, \"save_to\": \"mailed\"}]}\n"]]]');
INSERT INTO "hw_file_edits" VALUES(1,'planning/step_config.json',NULL,'e54dc28a0b1240d34ccb849303554d39e6c01ad71ccd802c1efd8d566a955f2d','[[0, [], ["{\"steps\": [{\"step_id\": \"rate\", \"agent_configs\": {\"tools\": []}}, {\"step_id\": \"mail\", \"agent_configs\": {\"tools\": [\"default\", \"mail:send_email\"]}}]}\n"]]]');
INSERT INTO "hw_file_edits" VALUES(1,'workflow.json',NULL,'af578099bff95f1ebbc239d6260729f9459eddc72aeaf1006192bd1e74c15378','[[0, [], ["{\"mcp_servers\": {\"mail\": {\"command\": \"${HARDWON_PYTHON}\", \"args\": [\"${MAIL_SERVER}\"], \"env\": {\"OUTBOX\": \"${OUTBOX}\"}}}}\n"]]]');
CREATE TABLE hw_files (
	path TEXT NOT NULL, 
	content BLOB, 
	committed_hash TEXT, 
	placed_hash TEXT, 
	unplaced BOOLEAN NOT NULL, 
	stamp TEXT, 
	PRIMARY KEY (path)
);
INSERT INTO "hw_files" VALUES('db/schema.json',X'7B227461626C6573223A207B226C65616473223A207B226B6579223A205B226964225D7D2C2022647261667473223A207B226B6579223A205B226964225D7D2C20226D61696C6564223A207B226B6579223A205B226964225D7D7D7D0A','6cf2af99d319b5a1706b9d6338bfc6ddb0b07419186bb3c385912c08c9aa3798','6cf2af99d319b5a1706b9d6338bfc6ddb0b07419186bb3c385912c08c9aa3798',0,NULL);
INSERT INTO "hw_files" VALUES('planning/plan.json',X'7B227374657073223A205B7B226964223A202272617465222C20226465736372697074696F6E223A20225261746520746865206C6561642E222C2022666F725F65616368223A207B22736F75726365223A20226C656164732E637376222C20226B6579223A20226964227D2C202276616C69646174696F6E5F736368656D61223A207B2274797065223A20226F626A656374222C202270726F70657274696573223A207B22666974223A207B22656E756D223A205B22676F6F64222C2022706F6F72225D7D7D2C20227265717569726564223A205B22666974225D7D2C2022736176655F746F223A20226C65616473227D2C207B226964223A20226D61696C222C20226465736372697074696F6E223A20225361766520612064726166742C207468656E2073656E642069742E222C2022666F725F65616368223A207B22736F75726365223A202272617465222C20226B6579223A20226964227D2C202276616C69646174696F6E5F736368656D61223A207B2274797065223A20226F626A656374222C202270726F70657274696573223A207B2273656E74223A207B2274797065223A2022626F6F6C65616E227D7D2C20227265717569726564223A205B2273656E74225D7D2C2022736176655F746F223A20226D61696C6564227D5D7D0A','5744b5a1d0dcd246ffa7b3c01a68938a529bcb1c2d21b2ae24e9dc326fa98e13','5744b5a1d0dcd246ffa7b3c01a68938a529bcb1c2d21b2ae24e9dc326fa98e13',0,NULL);
INSERT INTO "hw_files" VALUES('planning/step_config.json',X'7B227374657073223A205B7B22737465705F6964223A202272617465222C20226167656E745F636F6E66696773223A207B22746F6F6C73223A205B5D7D7D2C207B22737465705F6964223A20226D61696C222C20226167656E745F636F6E66696773223A207B22746F6F6C73223A205B2264656661756C74222C20226D61696C3A73656E645F656D61696C225D7D7D5D7D0A','e54dc28a0b1240d34ccb849303554d39e6c01ad71ccd802c1efd8d566a955f2d','e54dc28a0b1240d34ccb849303554d39e6c01ad71ccd802c1efd8d566a955f2d',0,NULL);
INSERT INTO "hw_files" VALUES('workflow.json',X'7B226D63705F73657276657273223A207B226D61696C223A207B22636F6D6D616E64223A2022247B48415244574F4E5F505954484F4E7D222C202261726773223A205B22247B4D41494C5F5345525645527D225D2C2022656E76223A207B224F5554424F58223A2022247B4F5554424F587D227D7D7D7D0A','af578099bff95f1ebbc239d6260729f9459eddc72aeaf1006192bd1e74c15378','af578099bff95f1ebbc239d6260729f9459eddc72aeaf1006192bd1e74c15378',0,NULL);
CREATE TABLE hw_format (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT hw_format_pkc PRIMARY KEY (version_num)
);
INSERT INTO "hw_format" VALUES('4');
CREATE TABLE hw_imported (
	source TEXT NOT NULL, 
	fingerprint TEXT NOT NULL, 
	PRIMARY KEY (source)
);
CREATE TABLE hw_inbox (
	id INTEGER NOT NULL, 
	kind TEXT NOT NULL, 
	run TEXT NOT NULL, 
	group_name TEXT NOT NULL, 
	step TEXT NOT NULL, 
	visit INTEGER NOT NULL, 
	item TEXT NOT NULL, 
	asked TEXT NOT NULL, 
	request JSON NOT NULL, 
	answered TEXT, 
	answer JSON, 
	PRIMARY KEY (id)
);
CREATE TABLE hw_jobs (
	id INTEGER NOT NULL, 
	queue TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	status TEXT NOT NULL, 
	time TEXT NOT NULL, 
	run TEXT, 
	group_name TEXT, 
	step TEXT, 
	visit INTEGER, 
	item TEXT, 
	request JSON NOT NULL, 
	result JSON, 
	PRIMARY KEY (id)
);
CREATE TABLE hw_once (
	"key" TEXT NOT NULL, 
	effect BIGINT NOT NULL, 
	PRIMARY KEY ("key")
);
CREATE TABLE hw_passes (
	number INTEGER NOT NULL, 
	id TEXT NOT NULL, 
	started TEXT NOT NULL, 
	gate JSON NOT NULL, 
	seen JSON NOT NULL, 
	metrics JSON, 
	PRIMARY KEY (number)
);
CREATE TABLE hw_row_edits (
	change_id BIGINT NOT NULL, 
	position INTEGER NOT NULL, 
	table_name TEXT NOT NULL, 
	"key" TEXT NOT NULL, 
	"before" TEXT, 
	"after" TEXT, 
	PRIMARY KEY (change_id, position)
);
INSERT INTO "hw_row_edits" VALUES(2,0,'@saved/leads/rate/default','{"id": "1"}',NULL,'{"data": {"answer": {"fit": "good"}, "by": "model", "instructions": "5b5343f8ae92af6af5f97663", "passed": "d7479293aaa91a4c7b013467", "shown": "5a73ee4689a49072e1797e0a", "whole": ""}}');
INSERT INTO "hw_row_edits" VALUES(2,1,'leads','{"id": "1"}',NULL,'{"data": {"id": "1", "name": "Ann", "to": "ann@example.com", "fit": "good"}, "by_step": ["fit", "name", "to"], "origin": {"by": "model", "model": "compat:fake", "run": "20261230-012616-7c4590", "step": "rate", "group": "default"}}');
INSERT INTO "hw_row_edits" VALUES(3,0,'@saved/leads/rate/default','{"id": "2"}',NULL,'{"data": {"answer": {"fit": "good"}, "by": "model", "instructions": "5b5343f8ae92af6af5f97663", "passed": "d7479293aaa91a4c7b013467", "shown": "f4958592e642269763c11371", "whole": ""}}');
INSERT INTO "hw_row_edits" VALUES(3,1,'leads','{"id": "2"}',NULL,'{"data": {"id": "2", "name": "Bob", "to": "bob@example.com", "fit": "good"}, "by_step": ["fit", "name", "to"], "origin": {"by": "model", "model": "compat:fake", "run": "20261230-012616-7c4590", "step": "rate", "group": "default"}}');
INSERT INTO "hw_row_edits" VALUES(4,0,'@saved/leads/rate/default','{"id": "3"}',NULL,'{"data": {"answer": {"fit": "good"}, "by": "model", "instructions": "5b5343f8ae92af6af5f97663", "passed": "d7479293aaa91a4c7b013467", "shown": "5d6e389b072c9f7095b37b0b", "whole": ""}}');
INSERT INTO "hw_row_edits" VALUES(4,1,'leads','{"id": "3"}',NULL,'{"data": {"id": "3", "name": "Cy", "to": "cy@example.com", "fit": "good"}, "by_step": ["fit", "name", "to"], "origin": {"by": "model", "model": "compat:fake", "run": "20261230-012616-7c4590", "step": "rate", "group": "default"}}');
INSERT INTO "hw_row_edits" VALUES(5,0,'@saved/leads/rate/default','{"id": "4"}',NULL,'{"data": {"answer": {"fit": "good"}, "by": "model", "instructions": "5b5343f8ae92af6af5f97663", "passed": "d7479293aaa91a4c7b013467", "shown": "02234be18631c42a58785626", "whole": ""}}');
INSERT INTO "hw_row_edits" VALUES(5,1,'leads','{"id": "4"}',NULL,'{"data": {"id": "4", "name": "Di", "to": "di@example.com", "fit": "good"}, "by_step": ["fit", "name", "to"], "origin": {"by": "model", "model": "compat:fake", "run": "20261230-012616-7c4590", "step": "rate", "group": "default"}}');
INSERT INTO "hw_row_edits" VALUES(6,0,'@saved/mailed/mail/default','{"id": "1"}',NULL,'{"data": {"answer": {"sent": true}, "by": "model", "instructions": "f44f10b4eef3ec79bbca22c8", "passed": "5027cc3d671354aa28bae5e2", "shown": "7865d7e9f940b84e7a357ea6", "whole": ""}}');
INSERT INTO "hw_row_edits" VALUES(6,1,'drafts','{"id": "1"}',NULL,'{"data": {"id": "1", "body": "Hello Ann"}, "by_step": ["body"], "origin": {"by": "model", "model": "compat:fake", "run": "20261230-012616-7c4590", "step": "mail", "group": "default"}}');
INSERT INTO "hw_row_edits" VALUES(6,2,'mailed','{"id": "1"}',NULL,'{"data": {"id": "1", "name": "Ann", "to": "ann@example.com", "fit": "good", "sent": true}, "by_step": ["fit", "name", "sent", "to"], "origin": {"by": "model", "model": "compat:fake", "run": "20261230-012616-7c4590", "step": "mail", "group": "default"}}');
INSERT INTO "hw_row_edits" VALUES(7,0,'@saved/mailed/mail/default','{"id": "2"}',NULL,'{"data": {"answer": {"sent": true}, "by": "model", "instructions": "f44f10b4eef3ec79bbca22c8", "passed": "5027cc3d671354aa28bae5e2", "shown": "062d771b6348b0edc9466eb2", "whole": ""}}');
INSERT INTO "hw_row_edits" VALUES(7,1,'drafts','{"id": "2"}',NULL,'{"data": {"id": "2", "body": "Hello Bob"}, "by_step": ["body"], "origin": {"by": "model", "model": "compat:fake", "run": "20261230-012616-7c4590", "step": "mail", "group": "default"}}');
INSERT INTO "hw_row_edits" VALUES(7,2,'mailed','{"id": "2"}',NULL,'{"data": {"id": "2", "name": "Bob", "to": "bob@example.com", "fit": "good", "sent": true}, "by_step": ["fit", "name", "sent", "to"], "origin": {"by": "model", "model": "compat:fake", "run": "20261230-012616-7c4590", "step": "mail", "group": "default"}}');
CREATE TABLE hw_rows (
	id INTEGER NOT NULL, 
	table_name TEXT NOT NULL, 
	"key" TEXT NOT NULL, 
	data TEXT NOT NULL, 
	marks TEXT NOT NULL, 
	pinned BOOLEAN NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "hw_rows" VALUES(1,'@saved/leads/rate/default','{"id": "1"}','{"answer": {"fit": "good"}, "by": "model", "instructions": "5b5343f8ae92af6af5f97663", "passed": "d7479293aaa91a4c7b013467", "shown": "5a73ee4689a49072e1797e0a", "whole": ""}','{}',0);
INSERT INTO "hw_rows" VALUES(2,'leads','{"id": "1"}','{"id": "1", "name": "Ann", "to": "ann@example.com", "fit": "good"}','{"by_step": ["fit", "name", "to"], "origin": {"by": "model", "model": "compat:fake", "run": "20261230-012616-7c4590", "step": "rate", "group": "default"}}',0);
INSERT INTO "hw_rows" VALUES(3,'@saved/leads/rate/default','{"id": "2"}','{"answer": {"fit": "good"}, "by": "model", "instructions": "5b5343f8ae92af6af5f97663", "passed": "d7479293aaa91a4c7b013467", "shown": "f4958592e642269763c11371", "whole": ""}','{}',0);
INSERT INTO "hw_rows" VALUES(4,'leads','{"id": "2"}','{"id": "2", "name": "Bob", "to": "bob@example.com", "fit": "good"}','{"by_step": ["fit", "name", "to"], "origin": {"by": "model", "model": "compat:fake", "run": "20261230-012616-7c4590", "step": "rate", "group": "default"}}',0);
INSERT INTO "hw_rows" VALUES(5,'@saved/leads/rate/default','{"id": "3"}','{"answer": {"fit": "good"}, "by": "model", "instructions": "5b5343f8ae92af6af5f97663", "passed": "d7479293aaa91a4c7b013467", "shown": "5d6e389b072c9f7095b37b0b", "whole": ""}','{}',0);
INSERT INTO "hw_rows" VALUES(6,'leads','{"id": "3"}','{"id": "3", "name": "Cy", "to": "cy@example.com", "fit": "good"}','{"by_step": ["fit", "name", "to"], "origin": {"by": "model", "model": "compat:fake", "run": "20261230-012616-7c4590", "step": "rate", "group": "default"}}',0);
INSERT INTO "hw_rows" VALUES(7,'@saved/leads/rate/default','{"id": "4"}','{"answer": {"fit": "good"}, "by": "model", "instructions": "5b5343f8ae92af6af5f97663", "passed": "d7479293aaa91a4c7b013467", "shown": "02234be18631c42a58785626", "whole": ""}','{}',0);
INSERT INTO "hw_rows" VALUES(8,'leads','{"id": "4"}','{"id": "4", "name": "Di", "to": "di@example.com", "fit": "good"}','{"by_step": ["fit", "name", "to"], "origin": {"by": "model", "model": "compat:fake", "run": "20261230-012616-7c4590", "step": "rate", "group": "default"}}',0);
INSERT INTO "hw_rows" VALUES(9,'@saved/mailed/mail/default','{"id": "1"}','{"answer": {"sent": true}, "by": "model", "instructions": "f44f10b4eef3ec79bbca22c8", "passed": "5027cc3d671354aa28bae5e2", "shown": "7865d7e9f940b84e7a357ea6", "whole": ""}','{}',0);
INSERT INTO "hw_rows" VALUES(10,'drafts','{"id": "1"}','{"id": "1", "body": "Hello Ann"}','{"by_step": ["body"], "origin": {"by": "model", "model": "compat:fake", "run": "20261230-012616-7c4590", "step": "mail", "group": "default"}}',0);
INSERT INTO "hw_rows" VALUES(11,'mailed','{"id": "1"}','{"id": "1", "name": "Ann", "to": "ann@example.com", "fit": "good", "sent": true}','{"by_step": ["fit", "name", "sent", "to"], "origin": {"by": "model", "model": "compat:fake", "run": "20261230-012616-7c4590", "step": "mail", "group": "default"}}',0);
INSERT INTO "hw_rows" VALUES(12,'@saved/mailed/mail/default','{"id": "2"}','{"answer": {"sent": true}, "by": "model", "instructions": "f44f10b4eef3ec79bbca22c8", "passed": "5027cc3d671354aa28bae5e2", "shown": "062d771b6348b0edc9466eb2", "whole": ""}','{}',0);
INSERT INTO "hw_rows" VALUES(13,'drafts','{"id": "2"}','{"id": "2", "body": "Hello Bob"}','{"by_step": ["body"], "origin": {"by": "model", "model": "compat:fake", "run": "20261230-012616-7c4590", "step": "mail", "group": "default"}}',0);
INSERT INTO "hw_rows" VALUES(14,'mailed','{"id": "2"}','{"id": "2", "name": "Bob", "to": "bob@example.com", "fit": "good", "sent": true}','{"by_step": ["fit", "name", "sent", "to"], "origin": {"by": "model", "model": "compat:fake", "run": "20261230-012616-7c4590", "step": "mail", "group": "default"}}',0);
CREATE TABLE hw_runs (
	id TEXT NOT NULL, 
	status TEXT NOT NULL, 
	started TEXT NOT NULL, 
	ended TEXT, 
	segment INTEGER NOT NULL, 
	test BOOLEAN NOT NULL, 
	cancel_requested BOOLEAN NOT NULL, 
	options JSON NOT NULL, 
	snapshot JSON NOT NULL, 
	error TEXT, 
	PRIMARY KEY (id)
);
INSERT INTO "hw_runs" VALUES('20261230-012616-7c4590','running','2026-12-30T01:26:17.268Z',NULL,1,0,0,'{"groups": ["default"], "step": null, "variables": {}, "model": null, "test": false, "redo": false, "last_success": {}, "pulse": null, "first_items": [], "turn": null, "shared_segment": null}','{"workflow.json": {"mcp_servers": {"mail": {"command": "${HARDWON_PYTHON}", "args": ["${MAIL_SERVER}"], "env": {"OUTBOX": "${OUTBOX}"}}}}, "planning/plan.json": {"steps": [{"id": "rate", "description": "Rate the lead.", "for_each": {"source": "leads.csv", "key": "id"}, "validation_schema": {"type": "object", "properties": {"fit": {"enum": ["good", "poor"]}}, "required": ["fit"]}, "save_to": "leads"}, {"id": "mail", "description": "Save a draft, then send it.", "for_each": {"source": "rate", "key": "id"}, "validation_schema": {"type": "object", "properties": {"sent": {"type": "boolean"}}, "required": ["sent"]}, "save_to": "mailed"}]}, "planning/step_config.json": {"steps": [{"step_id": "rate", "agent_configs": {"tools": []}}, {"step_id": "mail", "agent_configs": {"tools": ["default", "mail:send_email"]}}]}, "db/schema.json": {"tables": {"leads": {"key": ["id"]}, "drafts": {"key": ["id"]}, "mailed": {"key": ["id"]}}}}',NULL);
CREATE TABLE hw_slots (
	schedule TEXT NOT NULL, 
	slot TEXT NOT NULL, 
	due TEXT NOT NULL, 
	status TEXT NOT NULL, 
	run TEXT, 
	details JSON NOT NULL, 
	PRIMARY KEY (schedule, slot)
);
CREATE TABLE hw_spend (
	scope TEXT NOT NULL, 
	tokens BIGINT NOT NULL, 
	usd DOUBLE NOT NULL, 
	PRIMARY KEY (scope)
);
INSERT INTO "hw_spend" VALUES('run:20261230-012616-7c4590',2182,0.0);
INSERT INTO "hw_spend" VALUES('day:2026-12-30',2182,0.0);
CREATE TABLE hw_units (
	id INTEGER NOT NULL, 
	run TEXT NOT NULL, 
	group_name TEXT NOT NULL, 
	step TEXT NOT NULL, 
	visit INTEGER NOT NULL, 
	item TEXT NOT NULL, 
	status TEXT NOT NULL, 
	time TEXT NOT NULL, 
	attempts INTEGER NOT NULL, 
	output JSON, 
	error TEXT, 
	details JSON NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "hw_units" VALUES(1,'20261230-012616-7c4590','default','rate',1,'{"id": "1"}','completed','2026-12-30T01:26:19.395Z',1,'[{"id": "1", "name": "Ann", "to": "ann@example.com", "fit": "good"}]',NULL,'{"by": "model", "model": "compat:fake", "notices": [], "handed": []}');
INSERT INTO "hw_units" VALUES(2,'20261230-012616-7c4590','default','rate',1,'{"id": "2"}','completed','2026-12-30T01:26:19.422Z',1,'[{"id": "2", "name": "Bob", "to": "bob@example.com", "fit": "good"}]',NULL,'{"by": "model", "model": "compat:fake", "notices": [], "handed": []}');
INSERT INTO "hw_units" VALUES(3,'20261230-012616-7c4590','default','rate',1,'{"id": "3"}','completed','2026-12-30T01:26:19.441Z',1,'[{"id": "3", "name": "Cy", "to": "cy@example.com", "fit": "good"}]',NULL,'{"by": "model", "model": "compat:fake", "notices": [], "handed": []}');
INSERT INTO "hw_units" VALUES(4,'20261230-012616-7c4590','default','rate',1,'{"id": "4"}','completed','2026-12-30T01:26:19.465Z',1,'[{"id": "4", "name": "Di", "to": "di@example.com", "fit": "good"}]',NULL,'{"by": "model", "model": "compat:fake", "notices": [], "handed": []}');
INSERT INTO "hw_units" VALUES(5,'20261230-012616-7c4590','default','rate',1,'','completed','2026-12-30T01:26:19.497Z',0,'[{"id": "1", "name": "Ann", "to": "ann@example.com", "fit": "good"}, {"id": "2", "name": "Bob", "to": "bob@example.com", "fit": "good"}, {"id": "3", "name": "Cy", "to": "cy@example.com", "fit": "good"}, {"id": "4", "name": "Di", "to": "di@example.com", "fit": "good"}]',NULL,'{"items": 4, "skipped": 0, "outdated": 0, "notices": []}');
INSERT INTO "hw_units" VALUES(6,'20261230-012616-7c4590','default','mail',1,'{"id": "1"}','completed','2026-12-30T01:26:21.444Z',1,'[{"id": "1", "name": "Ann", "to": "ann@example.com", "fit": "good", "sent": true}]',NULL,'{"by": "model", "model": "compat:fake", "notices": [], "handed": []}');
INSERT INTO "hw_units" VALUES(7,'20261230-012616-7c4590','default','mail',1,'{"id": "2"}','completed','2026-12-30T01:26:21.584Z',1,'[{"id": "2", "name": "Bob", "to": "bob@example.com", "fit": "good", "sent": true}]',NULL,'{"by": "model", "model": "compat:fake", "notices": [], "handed": []}');
CREATE TABLE hw_workers (
	id TEXT NOT NULL, 
	status TEXT NOT NULL, 
	heartbeat DOUBLE NOT NULL, 
	details JSON NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE pulse_decisions (
	id TEXT NOT NULL, 
	issue_id TEXT NOT NULL, 
	question TEXT NOT NULL, 
	options TEXT NOT NULL, 
	status TEXT NOT NULL, 
	answer TEXT, 
	created_at TEXT NOT NULL, 
	answered_at TEXT, 
	PRIMARY KEY (id), 
	CONSTRAINT pulse_decisions_answered CHECK ((status = 'pending' AND answer IS NULL AND answered_at IS NULL) OR (status = 'answered' AND answer IS NOT NULL AND answered_at IS NOT NULL)), 
	FOREIGN KEY(issue_id) REFERENCES pulse_issues (id)
);
CREATE TABLE pulse_issues (
	id TEXT NOT NULL, 
	review_id TEXT, 
	description TEXT NOT NULL, 
	evidence TEXT NOT NULL, 
	status TEXT NOT NULL, 
	action_taken TEXT NOT NULL, 
	created_at TEXT NOT NULL, 
	updated_at TEXT NOT NULL, 
	PRIMARY KEY (id), 
	CONSTRAINT pulse_issues_id CHECK (substr(id, 1, 4) = 'PUL-'), 
	CONSTRAINT pulse_issues_closed_by_an_action CHECK ((status = 'open' AND action_taken = '') OR (status = 'closed' AND trim(action_taken) <> '')), 
	FOREIGN KEY(review_id) REFERENCES pulse_reviews (id)
);
CREATE TABLE pulse_reviews (
	id TEXT NOT NULL, 
	pulse_run_id TEXT NOT NULL, 
	reviewer_type TEXT NOT NULL, 
	status TEXT NOT NULL, 
	summary TEXT NOT NULL, 
	evidence TEXT NOT NULL, 
	created_at TEXT NOT NULL, 
	PRIMARY KEY (id), 
	CONSTRAINT pulse_reviews_reviewer CHECK (reviewer_type IN ('plan_drift_review', 'technical_review', 'architecture_review', 'strategic_review'))
);
CREATE INDEX ix_hw_calls_run ON hw_calls (run);
CREATE INDEX ix_hw_changes_run ON hw_changes (run);
CREATE INDEX ix_hw_file_edits_path ON hw_file_edits (path, change_id);
CREATE INDEX ix_hw_files_unplaced ON hw_files (unplaced);
CREATE INDEX ix_hw_inbox_run ON hw_inbox (run, step);
CREATE INDEX ix_hw_row_edits_table ON hw_row_edits (table_name, change_id);
CREATE UNIQUE INDEX ix_hw_rows_key ON hw_rows (table_name, "key");
CREATE INDEX ix_hw_rows_order ON hw_rows (table_name, id);
CREATE INDEX ix_hw_runs_started ON hw_runs (started);
CREATE UNIQUE INDEX ix_hw_units_key ON hw_units (run, group_name, step, visit, item);
CREATE INDEX ix_hw_units_latest ON hw_units (step, group_name, item, id);
CREATE INDEX ix_hw_jobs_queue ON hw_jobs (status, queue, id);
CREATE INDEX ix_hw_jobs_run ON hw_jobs (run);
CREATE INDEX ix_pulse_reviews_created_at ON pulse_reviews (created_at);
CREATE INDEX ix_pulse_decisions_issue_id ON pulse_decisions (issue_id);
CREATE TRIGGER hw_pulse_issues_insert_0 BEFORE INSERT ON pulse_issues FOR EACH ROW WHEN NEW.review_id IS NOT NULL AND NEW.review_id NOT IN (SELECT id FROM pulse_reviews) BEGIN SELECT RAISE(ABORT, 'an issue names a review that is not there'); END;
CREATE TRIGGER hw_pulse_issues_update_0 BEFORE UPDATE ON pulse_issues FOR EACH ROW WHEN NEW.review_id IS NOT NULL AND NEW.review_id NOT IN (SELECT id FROM pulse_reviews) BEGIN SELECT RAISE(ABORT, 'an issue names a review that is not there'); END;
CREATE TRIGGER hw_pulse_issues_update_1 BEFORE UPDATE ON pulse_issues FOR EACH ROW WHEN NEW.status = 'closed' AND EXISTS (SELECT 1 FROM pulse_decisions WHERE issue_id = NEW.id AND status = 'pending') BEGIN SELECT RAISE(ABORT, 'an issue with a pending decision stays open'); END;
CREATE TRIGGER hw_pulse_issues_delete_2 BEFORE DELETE ON pulse_issues FOR EACH ROW WHEN EXISTS (SELECT 1 FROM pulse_decisions WHERE issue_id = OLD.id) BEGIN SELECT RAISE(ABORT, 'an issue with a decision cannot be deleted'); END;
CREATE TRIGGER hw_pulse_decisions_insert_3 BEFORE INSERT ON pulse_decisions FOR EACH ROW WHEN NOT EXISTS (SELECT 1 FROM pulse_issues WHERE id = NEW.issue_id) BEGIN SELECT RAISE(ABORT, 'a decision belongs to an issue'); END;
CREATE TRIGGER hw_pulse_decisions_update_3 BEFORE UPDATE ON pulse_decisions FOR EACH ROW WHEN NOT EXISTS (SELECT 1 FROM pulse_issues WHERE id = NEW.issue_id) BEGIN SELECT RAISE(ABORT, 'a decision belongs to an issue'); END;
CREATE TRIGGER hw_pulse_decisions_insert_4 BEFORE INSERT ON pulse_decisions FOR EACH ROW WHEN NEW.status = 'pending' AND NOT EXISTS (SELECT 1 FROM pulse_issues WHERE id = NEW.issue_id AND status = 'open') BEGIN SELECT RAISE(ABORT, 'a pending decision belongs to an open issue'); END;
CREATE TRIGGER hw_pulse_decisions_update_4 BEFORE UPDATE ON pulse_decisions FOR EACH ROW WHEN NEW.status = 'pending' AND NOT EXISTS (SELECT 1 FROM pulse_issues WHERE id = NEW.issue_id AND status = 'open') BEGIN SELECT RAISE(ABORT, 'a pending decision belongs to an open issue'); END;
CREATE INDEX ix_hw_effects_unit ON hw_effects (step, group_name, item, open);
CREATE INDEX ix_hw_effects_status ON hw_effects (status, mark);
CREATE INDEX ix_hw_once_effect ON hw_once (effect);
CREATE INDEX ix_hw_slots_due ON hw_slots (due);
CREATE INDEX ix_hw_alerts_run ON hw_alerts (run);
CREATE UNIQUE INDEX ix_hw_alerts_key ON hw_alerts ("key");
CREATE INDEX ix_hw_alerts_due ON hw_alerts (status, next_try);
COMMIT;
