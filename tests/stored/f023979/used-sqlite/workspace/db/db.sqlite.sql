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
INSERT INTO "hw_calls" VALUES(1,'20261230-012540-394da2','default','triage',1,'{"id": "01"}','2026-12-30T01:25:44.298Z','compat:fake','answered',100,10,NULL);
INSERT INTO "hw_calls" VALUES(2,'20261230-012540-394da2','default','triage',1,'{"id": "02"}','2026-12-30T01:25:44.397Z','compat:fake','answered',100,10,NULL);
INSERT INTO "hw_calls" VALUES(3,'20261230-012540-394da2','default','triage',1,'{"id": "03"}','2026-12-30T01:25:44.420Z','compat:fake','answered',100,10,NULL);
INSERT INTO "hw_calls" VALUES(4,'20261230-012540-394da2','default','triage',1,'{"id": "04"}','2026-12-30T01:25:44.445Z','compat:fake','answered',100,10,NULL);
INSERT INTO "hw_calls" VALUES(5,'20261230-012540-394da2','default','triage',1,'{"id": "05"}','2026-12-30T01:25:44.464Z','compat:fake','answered',100,10,NULL);
INSERT INTO "hw_calls" VALUES(6,'20261230-012540-394da2','default','triage',1,'{"id": "06"}','2026-12-30T01:25:44.480Z','compat:fake','answered',100,10,NULL);
INSERT INTO "hw_calls" VALUES(7,'20261230-012540-394da2','default','digest',1,'','2026-12-30T01:25:47.503Z','compat:fake','answered',100,10,NULL);
INSERT INTO "hw_calls" VALUES(8,'20261230-012550-5302ee','default','triage',1,'{"id": "11"}','2026-12-30T01:25:53.926Z','compat:fake','answered',100,10,NULL);
INSERT INTO "hw_calls" VALUES(9,'pulse-20261230-012554-126abb','default','strategic_review',1,'{"curator": "learnings"}','2026-12-30T01:25:57.121Z','compat:fake','answered',100,10,NULL);
CREATE TABLE hw_changes (
	id INTEGER NOT NULL, 
	time TEXT NOT NULL, 
	actor TEXT NOT NULL, 
	run TEXT, 
	step TEXT, 
	reason TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "hw_changes" VALUES(1,'2026-12-30T01:25:40.752Z','external',NULL,NULL,'Added outside Hardwon');
INSERT INTO "hw_changes" VALUES(2,'2026-12-30T01:25:44.384Z','step:triage','20261230-012540-394da2','triage','Step triage [01] passed');
INSERT INTO "hw_changes" VALUES(3,'2026-12-30T01:25:44.409Z','step:triage','20261230-012540-394da2','triage','Step triage [02] passed');
INSERT INTO "hw_changes" VALUES(4,'2026-12-30T01:25:44.436Z','step:triage','20261230-012540-394da2','triage','Step triage [03] passed');
INSERT INTO "hw_changes" VALUES(5,'2026-12-30T01:25:44.454Z','step:triage','20261230-012540-394da2','triage','Step triage [04] passed');
INSERT INTO "hw_changes" VALUES(6,'2026-12-30T01:25:44.476Z','step:triage','20261230-012540-394da2','triage','Step triage [05] passed');
INSERT INTO "hw_changes" VALUES(7,'2026-12-30T01:25:44.493Z','step:triage','20261230-012540-394da2','triage','Step triage [06] passed');
INSERT INTO "hw_changes" VALUES(8,'2026-12-30T01:25:47.701Z','owner',NULL,NULL,'Money back is a refund');
INSERT INTO "hw_changes" VALUES(9,'2026-12-30T01:25:47.707Z','owner',NULL,NULL,'Confirmed rows of tickets');
INSERT INTO "hw_changes" VALUES(10,'2026-12-30T01:25:47.717Z','owner',NULL,NULL,'Noted a fact on acme');
INSERT INTO "hw_changes" VALUES(11,'2026-12-30T01:25:47.743Z','owner',NULL,NULL,'New terms');
INSERT INTO "hw_changes" VALUES(12,'2026-12-30T01:25:47.768Z','owner',NULL,NULL,'Noted a fact on acme');
INSERT INTO "hw_changes" VALUES(13,'2026-12-30T01:25:47.799Z','owner',NULL,NULL,'Undo change 12');
INSERT INTO "hw_changes" VALUES(14,'2026-12-30T01:25:47.831Z','owner',NULL,NULL,'Confirmed a lesson on labels');
INSERT INTO "hw_changes" VALUES(15,'2026-12-30T01:25:47.857Z','owner',NULL,NULL,'Recorded the pitfall: Totals lose cents');
INSERT INTO "hw_changes" VALUES(16,'2026-12-30T01:25:50.088Z','step:triage','20261230-012547-cd51a7','triage','Step triage [07] passed');
INSERT INTO "hw_changes" VALUES(17,'2026-12-30T01:25:50.093Z','step:triage','20261230-012547-cd51a7','triage','Step triage [08] passed');
INSERT INTO "hw_changes" VALUES(18,'2026-12-30T01:25:50.107Z','step:triage','20261230-012547-cd51a7','triage','Step triage [09] passed');
INSERT INTO "hw_changes" VALUES(19,'2026-12-30T01:25:50.111Z','step:triage','20261230-012547-cd51a7','triage','Step triage [10] passed');
INSERT INTO "hw_changes" VALUES(20,'2026-12-30T01:25:50.326Z','owner',NULL,NULL,'Confirmed rows of tickets');
INSERT INTO "hw_changes" VALUES(21,'2026-12-30T01:25:53.960Z','step:triage','20261230-012550-5302ee','triage','Step triage [11] passed');
CREATE TABLE hw_copies (
	path TEXT NOT NULL, 
	version TEXT, 
	hash TEXT, 
	previous_hash TEXT, 
	stamp TEXT, 
	PRIMARY KEY (path)
);
INSERT INTO "hw_copies" VALUES('db/tickets.json','21','e6a1bb119c3a4127a7b5a45ae9280d0a87ce56a218827c9299ab698732e673f2',NULL,NULL);
INSERT INTO "hw_copies" VALUES('db/README.md','8d626130c3cba25c55bce16bd98cdbf7a5a7f20e3c51846904bd80abeedca1ff','cd3280adfb9ca8cc64f65d3098c4664e7655a8ae7aa2b10f8af16800b7fda13c',NULL,'2156670:419:1798593940820625819:1798593940822583265');
INSERT INTO "hw_copies" VALUES('knowledgebase/notes/_index.json',NULL,'3b383757b913df0d87649f04bd9f61d184f81f092de97a7179616216716d4909',NULL,NULL);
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
CREATE TABLE hw_file_edits (
	change_id BIGINT NOT NULL, 
	path TEXT NOT NULL, 
	before_hash TEXT, 
	after_hash TEXT, 
	hunks JSON NOT NULL, 
	PRIMARY KEY (change_id, path)
);
INSERT INTO "hw_file_edits" VALUES(1,'db/schema.json',NULL,'b80fb03960fc2683cc5b9dd3055d5e75c096191af03a34ac5be2d9ce23b8eca9','[[0, [], ["{\"tables\": {\"tickets\": {\"key\": [\"id\"]}}}\n"]]]');
INSERT INTO "hw_file_edits" VALUES(1,'planning/plan.json',NULL,'0948e2329ccab359c36efafb20242b02015205c3b4c4d5296e16ac6ba447f05f','[[0, [], ["{\"steps\": [{\"id\": \"triage\", \"description\": \"## Goal\\nLabel the message.\\n\\n## Inputs\\nA message.\\n\\n## Output\\nThe form.\\n\\n## Rules\\n- Be brief.\\n\\n## Done when\\nIt is filled.\\n\\n## Guides\\n\", \"for_each\": {\"source\": \"inbox.csv\", \"key\": \"id\", \"fields\": [\"text\"]}, \"validation_schema\": {\"type\": \"object\", \"properties\": {\"label\": {\"enum\": [\"refund\", \"shipping\"]}}, \"required\": [\"label\"]}, \"save_to\": \"tickets\", \"precedents\": {\"table\": \"tickets\", \"match\": [\"text\"], \"answer\": [\"label\"], \"count\": 1}}, {\"id\": \"sign_off\", \"type\": \"human_input\", \"question\": \"Write the digest?\", \"options\": [\"yes\", \"no\"]}, {\"id\": \"digest\", \"description\": \"## Goal\\nSum up the new tickets.\\n\\n## Inputs\\nA message.\\n\\n## Output\\nThe form.\\n\\n## Rules\\n- Be brief.\\n\\n## Done when\\nIt is filled.\\n\\n## Guides\\n\", \"context_dependencies\": [\"triage\", \"sign_off\"]}]}\n"]]]');
INSERT INTO "hw_file_edits" VALUES(1,'planning/step_config.json',NULL,'0643f57ed6d5299b7a18228cf833afac4a388ae85e60127c8b7545fb63010515','[[0, [], ["{\"steps\": [{\"step_id\": \"triage\", \"agent_configs\": {\"tools\": []}}, {\"step_id\": \"digest\", \"agent_configs\": {\"tools\": []}}]}\n"]]]');
INSERT INTO "hw_file_edits" VALUES(1,'soul/soul.md',NULL,'5eab11926b8234c31ce2a4f784bca48a549a01b283ac7951705a2fe2033dba5a','[[0, [], ["# Support\n", "\n", "## Objective\n", "Sort the inbox.\n", "\n", "## Success Criteria\n", "- Nine in ten labels are right.\n"]]]');
INSERT INTO "hw_file_edits" VALUES(10,'knowledgebase/notes/acme.md',NULL,'421bff8809ce680f1829f8c74b9e208e9496f13ac2bfccb5fe480be4aa680803','[[0, [], ["# acme\n", "\n", "- Acme pays in 30 days.\n"]]]');
INSERT INTO "hw_file_edits" VALUES(11,'knowledgebase/notes/acme.md','421bff8809ce680f1829f8c74b9e208e9496f13ac2bfccb5fe480be4aa680803','1385d8b5c7f29fc66fcda2a6e08b1acd6ad2bf13aaa60ffc6e4ce3baf5682b6d','[[2, ["- Acme pays in 30 days.\n"], ["- Acme pays in 45 days.\n"]]]');
INSERT INTO "hw_file_edits" VALUES(12,'knowledgebase/notes/acme.md','1385d8b5c7f29fc66fcda2a6e08b1acd6ad2bf13aaa60ffc6e4ce3baf5682b6d','aa610c76b9a60f013cf908068aad77730227c6cdfb785cf485016a011b888101','[[3, [], ["- Acme has closed.\n"]]]');
INSERT INTO "hw_file_edits" VALUES(13,'knowledgebase/notes/acme.md','aa610c76b9a60f013cf908068aad77730227c6cdfb785cf485016a011b888101','1385d8b5c7f29fc66fcda2a6e08b1acd6ad2bf13aaa60ffc6e4ce3baf5682b6d','[[3, ["- Acme has closed.\n"], []]]');
INSERT INTO "hw_file_edits" VALUES(14,'learnings/_global/references/labels.md',NULL,'c0c2eaf911e24ed50b35f600ad9b219dce22e74d654815cf6a5dd69679ed841e','[[0, [], ["# labels\n", "\n", "- Read the whole message before choosing a label.\n"]]]');
INSERT INTO "hw_file_edits" VALUES(14,'learnings/_global/SKILL.md',NULL,'38bec5ce06aaa4d47dc9f9620d81f9c62e334abf96f69e773b62649f3b884885','[[0, [], ["---\n", "name: global\n", "description: How the steps of this workflow are best done.\n", "---\n", "\n", "- [labels](references/labels.md)\n"]]]');
INSERT INTO "hw_file_edits" VALUES(15,'knowledgebase/pitfalls.md',NULL,'48bcf6f2b32cc460c2aa632ba0020c675e10ecb9049d45309bd4259dbd9c4a98','[[0, [], ["# Pitfalls\n", "\n", "### PF-001: Totals lose cents\n", "\n", "- **Area**: src/money.py\n", "- **Issue**: Floats\n", "- **Date**: 2026-12-30\n", "- **Recorded by**: owner\n"]]]');
CREATE TABLE hw_files (
	path TEXT NOT NULL, 
	content BLOB, 
	committed_hash TEXT, 
	placed_hash TEXT, 
	unplaced BOOLEAN NOT NULL, 
	stamp TEXT, 
	PRIMARY KEY (path)
);
INSERT INTO "hw_files" VALUES('db/schema.json',X'7B227461626C6573223A207B227469636B657473223A207B226B6579223A205B226964225D7D7D7D0A','b80fb03960fc2683cc5b9dd3055d5e75c096191af03a34ac5be2d9ce23b8eca9','b80fb03960fc2683cc5b9dd3055d5e75c096191af03a34ac5be2d9ce23b8eca9',0,'2156658:41:1798593940283091050:1798593940283091050');
INSERT INTO "hw_files" VALUES('planning/plan.json',X'7B227374657073223A205B7B226964223A2022747269616765222C20226465736372697074696F6E223A2022232320476F616C5C6E4C6162656C20746865206D6573736167652E5C6E5C6E232320496E707574735C6E41206D6573736167652E5C6E5C6E2323204F75747075745C6E54686520666F726D2E5C6E5C6E23232052756C65735C6E2D2042652062726965662E5C6E5C6E232320446F6E65207768656E5C6E49742069732066696C6C65642E5C6E5C6E2323204775696465735C6E222C2022666F725F65616368223A207B22736F75726365223A2022696E626F782E637376222C20226B6579223A20226964222C20226669656C6473223A205B2274657874225D7D2C202276616C69646174696F6E5F736368656D61223A207B2274797065223A20226F626A656374222C202270726F70657274696573223A207B226C6162656C223A207B22656E756D223A205B22726566756E64222C20227368697070696E67225D7D7D2C20227265717569726564223A205B226C6162656C225D7D2C2022736176655F746F223A20227469636B657473222C2022707265636564656E7473223A207B227461626C65223A20227469636B657473222C20226D61746368223A205B2274657874225D2C2022616E73776572223A205B226C6162656C225D2C2022636F756E74223A20317D7D2C207B226964223A20227369676E5F6F6666222C202274797065223A202268756D616E5F696E707574222C20227175657374696F6E223A2022577269746520746865206469676573743F222C20226F7074696F6E73223A205B22796573222C20226E6F225D7D2C207B226964223A2022646967657374222C20226465736372697074696F6E223A2022232320476F616C5C6E53756D20757020746865206E6577207469636B6574732E5C6E5C6E232320496E707574735C6E41206D6573736167652E5C6E5C6E2323204F75747075745C6E54686520666F726D2E5C6E5C6E23232052756C65735C6E2D2042652062726965662E5C6E5C6E232320446F6E65207768656E5C6E49742069732066696C6C65642E5C6E5C6E2323204775696465735C6E222C2022636F6E746578745F646570656E64656E63696573223A205B22747269616765222C20227369676E5F6F6666225D7D5D7D0A','0948e2329ccab359c36efafb20242b02015205c3b4c4d5296e16ac6ba447f05f','0948e2329ccab359c36efafb20242b02015205c3b4c4d5296e16ac6ba447f05f',0,'2156656:838:1798593940282948623:1798593940282948623');
INSERT INTO "hw_files" VALUES('planning/step_config.json',X'7B227374657073223A205B7B22737465705F6964223A2022747269616765222C20226167656E745F636F6E66696773223A207B22746F6F6C73223A205B5D7D7D2C207B22737465705F6964223A2022646967657374222C20226167656E745F636F6E66696773223A207B22746F6F6C73223A205B5D7D7D5D7D0A','0643f57ed6d5299b7a18228cf833afac4a388ae85e60127c8b7545fb63010515','0643f57ed6d5299b7a18228cf833afac4a388ae85e60127c8b7545fb63010515',0,'2156655:122:1798593940282792681:1798593940282792681');
INSERT INTO "hw_files" VALUES('soul/soul.md',X'2320537570706F72740A0A2323204F626A6563746976650A536F72742074686520696E626F782E0A0A232320537563636573732043726974657269610A2D204E696E6520696E2074656E206C6162656C73206172652072696768742E0A','5eab11926b8234c31ce2a4f784bca48a549a01b283ac7951705a2fe2033dba5a','5eab11926b8234c31ce2a4f784bca48a549a01b283ac7951705a2fe2033dba5a',0,'2156660:93:1798593940283197169:1798593940283197169');
INSERT INTO "hw_files" VALUES('knowledgebase/notes/acme.md',X'232061636D650A0A2D2041636D65207061797320696E20343520646179732E0A','1385d8b5c7f29fc66fcda2a6e08b1acd6ad2bf13aaa60ffc6e4ce3baf5682b6d','1385d8b5c7f29fc66fcda2a6e08b1acd6ad2bf13aaa60ffc6e4ce3baf5682b6d',0,'2156692:32:1798593947803522484:1798593947803522484');
INSERT INTO "hw_files" VALUES('learnings/_global/references/labels.md',X'23206C6162656C730A0A2D2052656164207468652077686F6C65206D657373616765206265666F72652063686F6F73696E672061206C6162656C2E0A','c0c2eaf911e24ed50b35f600ad9b219dce22e74d654815cf6a5dd69679ed841e','c0c2eaf911e24ed50b35f600ad9b219dce22e74d654815cf6a5dd69679ed841e',0,'2156704:60:1798593947842657437:1798593947842657437');
INSERT INTO "hw_files" VALUES('learnings/_global/SKILL.md',X'2D2D2D0A6E616D653A20676C6F62616C0A6465736372697074696F6E3A20486F7720746865207374657073206F66207468697320776F726B666C6F7720617265206265737420646F6E652E0A2D2D2D0A0A2D205B6C6162656C735D287265666572656E6365732F6C6162656C732E6D64290A','38bec5ce06aaa4d47dc9f9620d81f9c62e334abf96f69e773b62649f3b884885','38bec5ce06aaa4d47dc9f9620d81f9c62e334abf96f69e773b62649f3b884885',0,'2156702:114:1798593947834600349:1798593947834600349');
INSERT INTO "hw_files" VALUES('knowledgebase/pitfalls.md',X'232050697466616C6C730A0A2323232050462D3030313A20546F74616C73206C6F73652063656E74730A0A2D202A2A417265612A2A3A207372632F6D6F6E65792E70790A2D202A2A49737375652A2A3A20466C6F6174730A2D202A2A446174652A2A3A20323032362D31322D33300A2D202A2A5265636F726465642062792A2A3A206F776E65720A','48bcf6f2b32cc460c2aa632ba0020c675e10ecb9049d45309bd4259dbd9c4a98','48bcf6f2b32cc460c2aa632ba0020c675e10ecb9049d45309bd4259dbd9c4a98',0,'2156705:136:1798593947862588811:1798593947862588811');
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
INSERT INTO "hw_inbox" VALUES(1,'question','20261230-012540-394da2','default','sign_off',1,'','2026-12-30T01:25:44.547Z','{"question": "Write the digest?", "options": ["yes", "no"], "schema": null, "is_row": false}','2026-12-30T01:25:44.724Z','"yes"');
INSERT INTO "hw_inbox" VALUES(2,'question','20261230-012550-5302ee','default','sign_off',1,'','2026-12-30T01:25:54.008Z','{"question": "Write the digest?", "options": ["yes", "no"], "schema": null, "is_row": false}',NULL,NULL);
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
INSERT INTO "hw_jobs" VALUES(1,'proposals','proposal','proposed','2026-12-30T01:25:57.331Z',NULL,NULL,NULL,NULL,'fd49759cf93e5d83b40fe5e8','{"author": {"actor": "builder", "run": null, "step": null}, "reason": "It needs the carrier''s page", "why": ["Step \"digest\" may now reach the network."], "files": {"planning/step_config.json": ["{\"steps\": [{\"step_id\": \"triage\", \"agent_configs\": {\"tools\": []}}, {\"step_id\": \"digest\", \"agent_configs\": {\"tools\": []}}]}\n", "{\n  \"steps\": [\n    {\n      \"step_id\": \"triage\",\n      \"agent_configs\": {\n        \"tools\": []\n      }\n    },\n    {\n      \"step_id\": \"digest\",\n      \"agent_configs\": {\n        \"tools\": [],\n        \"network\": true\n      }\n    }\n  ]\n}\n"], "planning/plan.json": ["{\"steps\": [{\"id\": \"triage\", \"description\": \"## Goal\\nLabel the message.\\n\\n## Inputs\\nA message.\\n\\n## Output\\nThe form.\\n\\n## Rules\\n- Be brief.\\n\\n## Done when\\nIt is filled.\\n\\n## Guides\\n\", \"for_each\": {\"source\": \"inbox.csv\", \"key\": \"id\", \"fields\": [\"text\"]}, \"validation_schema\": {\"type\": \"object\", \"properties\": {\"label\": {\"enum\": [\"refund\", \"shipping\"]}}, \"required\": [\"label\"]}, \"save_to\": \"tickets\", \"precedents\": {\"table\": \"tickets\", \"match\": [\"text\"], \"answer\": [\"label\"], \"count\": 1}}, {\"id\": \"sign_off\", \"type\": \"human_input\", \"question\": \"Write the digest?\", \"options\": [\"yes\", \"no\"]}, {\"id\": \"digest\", \"description\": \"## Goal\\nSum up the new tickets.\\n\\n## Inputs\\nA message.\\n\\n## Output\\nThe form.\\n\\n## Rules\\n- Be brief.\\n\\n## Done when\\nIt is filled.\\n\\n## Guides\\n\", \"context_dependencies\": [\"triage\", \"sign_off\"]}]}\n", "{\"steps\": [{\"id\": \"triage\", \"description\": \"## Goal\\nLabel the message.\\n\\n## Inputs\\nA message.\\n\\n## Output\\nThe form.\\n\\n## Rules\\n- Be brief.\\n\\n## Done when\\nIt is filled.\\n\\n## Guides\\n\", \"for_each\": {\"source\": \"inbox.csv\", \"key\": \"id\", \"fields\": [\"text\"]}, \"validation_schema\": {\"type\": \"object\", \"properties\": {\"label\": {\"enum\": [\"refund\", \"shipping\"]}}, \"required\": [\"label\"]}, \"save_to\": \"tickets\", \"precedents\": {\"table\": \"tickets\", \"match\": [\"text\"], \"answer\": [\"label\"], \"count\": 1}}, {\"id\": \"sign_off\", \"type\": \"human_input\", \"question\": \"Write the digest?\", \"options\": [\"yes\", \"no\"]}, {\"id\": \"digest\", \"description\": \"## Goal\\nSum up the new tickets.\\n\\n## Inputs\\nA message.\\n\\n## Output\\nThe form.\\n\\n## Rules\\n- Be brief.\\n\\n## Done when\\nIt is filled.\\n\\n## Guides\\n\", \"context_dependencies\": [\"triage\", \"sign_off\"]}]}\n"], "variables/variables.json": [null, null], "code/digest/main.py": [null, null]}, "stage": []}',NULL);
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
INSERT INTO "hw_passes" VALUES(1,'pulse-20261230-012554-126abb','2026-12-30T01:25:55.007Z','[{"reviewer": "plan_drift_review", "state": "quiet", "why": "The plan has not changed.", "focus": []}, {"reviewer": "technical_review", "state": "quiet", "why": "No new run has had a failure, retries or a jump in cost.", "focus": []}, {"reviewer": "architecture_review", "state": "quiet", "why": "Health has no trigger.", "focus": []}, {"reviewer": "strategic_review", "state": "due", "why": "It was asked for.", "focus": []}]','{"architecture_review": {"deferred": 0}, "causes": {"strategy:triage:8011be2544aad62c7caad6ea": "PUL-6D463F4D"}, "strategic_review": {"ended": "2026-12-30T01:25:54.134Z", "change": 21, "soul": "91446e27703b72e963035f0a"}}','{"total_size": 267, "largest_size": 136, "steps_over_budget": 0, "dated_lines": 0, "duplicated_characters": 0, "architecture_runs": 0, "consolidations_applied": 0, "validation_rate_before": null, "validation_rate_after": null, "model_calls": 1, "tokens": 110, "usd": null, "calls_without_usd": 1}');
CREATE TABLE hw_row_edits (
	change_id BIGINT NOT NULL, 
	position INTEGER NOT NULL, 
	table_name TEXT NOT NULL, 
	"key" TEXT NOT NULL, 
	"before" TEXT, 
	"after" TEXT, 
	PRIMARY KEY (change_id, position)
);
INSERT INTO "hw_row_edits" VALUES(2,0,'@saved/tickets/triage/default','{"id": "01"}',NULL,'{"data": {"answer": {"label": "refund"}, "by": "model", "instructions": "974e94722637f3c24bc4cade", "passed": "f1c1a3363013f596a06bf290", "shown": "f3fefe14ff2c0a0d8968ed9d", "whole": "5cd5ebfeed2730be3bbc3e4b"}}');
INSERT INTO "hw_row_edits" VALUES(2,1,'tickets','{"id": "01"}',NULL,'{"data": {"id": "01", "text": "Please refund my order", "label": "refund"}, "by_step": ["label", "text"], "origin": {"by": "model", "model": "compat:fake", "answer": {"label": "refund"}, "run": "20261230-012540-394da2", "step": "triage", "group": "default"}}');
INSERT INTO "hw_row_edits" VALUES(3,0,'@saved/tickets/triage/default','{"id": "02"}',NULL,'{"data": {"answer": {"label": "refund"}, "by": "model", "instructions": "974e94722637f3c24bc4cade", "passed": "f1c1a3363013f596a06bf290", "shown": "99fa6c5385b0b56d32e6cf74", "whole": "e7778539b30c1b3dc8890b20"}}');
INSERT INTO "hw_row_edits" VALUES(3,1,'tickets','{"id": "02"}',NULL,'{"data": {"id": "02", "text": "I want a refund for this order", "label": "refund"}, "by_step": ["label", "text"], "origin": {"by": "model", "model": "compat:fake", "answer": {"label": "refund"}, "run": "20261230-012540-394da2", "step": "triage", "group": "default"}}');
INSERT INTO "hw_row_edits" VALUES(4,0,'@saved/tickets/triage/default','{"id": "03"}',NULL,'{"data": {"answer": {"label": "shipping"}, "by": "model", "instructions": "974e94722637f3c24bc4cade", "passed": "f1c1a3363013f596a06bf290", "shown": "39133ddc712f9840efce3aba", "whole": "f3a8d53d2de1de4a8e766a41"}}');
INSERT INTO "hw_row_edits" VALUES(4,1,'tickets','{"id": "03"}',NULL,'{"data": {"id": "03", "text": "Can I get my money back?", "label": "shipping"}, "by_step": ["label", "text"], "origin": {"by": "model", "model": "compat:fake", "answer": {"label": "shipping"}, "run": "20261230-012540-394da2", "step": "triage", "group": "default"}}');
INSERT INTO "hw_row_edits" VALUES(5,0,'@saved/tickets/triage/default','{"id": "04"}',NULL,'{"data": {"answer": {"label": "shipping"}, "by": "model", "instructions": "974e94722637f3c24bc4cade", "passed": "f1c1a3363013f596a06bf290", "shown": "c1228af3b8315caffeb98d99", "whole": "a02cf46ea91844fb6f698cc4"}}');
INSERT INTO "hw_row_edits" VALUES(5,1,'tickets','{"id": "04"}',NULL,'{"data": {"id": "04", "text": "Where is my parcel?", "label": "shipping"}, "by_step": ["label", "text"], "origin": {"by": "model", "model": "compat:fake", "answer": {"label": "shipping"}, "run": "20261230-012540-394da2", "step": "triage", "group": "default"}}');
INSERT INTO "hw_row_edits" VALUES(6,0,'@saved/tickets/triage/default','{"id": "05"}',NULL,'{"data": {"answer": {"label": "shipping"}, "by": "model", "instructions": "974e94722637f3c24bc4cade", "passed": "f1c1a3363013f596a06bf290", "shown": "5b98a714e927282ebf96722c", "whole": "c0127e45a4d024064c83c311"}}');
INSERT INTO "hw_row_edits" VALUES(6,1,'tickets','{"id": "05"}',NULL,'{"data": {"id": "05", "text": "My parcel has not arrived", "label": "shipping"}, "by_step": ["label", "text"], "origin": {"by": "model", "model": "compat:fake", "answer": {"label": "shipping"}, "run": "20261230-012540-394da2", "step": "triage", "group": "default"}}');
INSERT INTO "hw_row_edits" VALUES(7,0,'@saved/tickets/triage/default','{"id": "06"}',NULL,'{"data": {"answer": {"label": "shipping"}, "by": "model", "instructions": "974e94722637f3c24bc4cade", "passed": "f1c1a3363013f596a06bf290", "shown": "336a1d318e3f55b8a667082c", "whole": "c0c50ae113fae5b54db5cf97"}}');
INSERT INTO "hw_row_edits" VALUES(7,1,'tickets','{"id": "06"}',NULL,'{"data": {"id": "06", "text": "When will my parcel be delivered?", "label": "shipping"}, "by_step": ["label", "text"], "origin": {"by": "model", "model": "compat:fake", "answer": {"label": "shipping"}, "run": "20261230-012540-394da2", "step": "triage", "group": "default"}}');
INSERT INTO "hw_row_edits" VALUES(8,0,'tickets','{"id": "03"}','{"data": {"id": "03", "text": "Can I get my money back?", "label": "shipping"}, "by_step": ["label", "text"], "origin": {"by": "model", "model": "compat:fake", "answer": {"label": "shipping"}, "run": "20261230-012540-394da2", "step": "triage", "group": "default"}}','{"data": {"id": "03", "text": "Can I get my money back?", "label": "refund"}, "pinned": ["label"], "by_step": ["label", "text"], "origin": {"by": "model", "model": "compat:fake", "answer": {"label": "shipping"}, "run": "20261230-012540-394da2", "step": "triage", "group": "default"}}');
INSERT INTO "hw_row_edits" VALUES(9,0,'tickets','{"id": "01"}','{"data": {"id": "01", "text": "Please refund my order", "label": "refund"}, "by_step": ["label", "text"], "origin": {"by": "model", "model": "compat:fake", "answer": {"label": "refund"}, "run": "20261230-012540-394da2", "step": "triage", "group": "default"}}','{"data": {"id": "01", "text": "Please refund my order", "label": "refund"}, "pinned": ["label", "text"], "by_step": ["label", "text"], "origin": {"by": "model", "model": "compat:fake", "answer": {"label": "refund"}, "run": "20261230-012540-394da2", "step": "triage", "group": "default"}}');
INSERT INTO "hw_row_edits" VALUES(9,1,'tickets','{"id": "02"}','{"data": {"id": "02", "text": "I want a refund for this order", "label": "refund"}, "by_step": ["label", "text"], "origin": {"by": "model", "model": "compat:fake", "answer": {"label": "refund"}, "run": "20261230-012540-394da2", "step": "triage", "group": "default"}}','{"data": {"id": "02", "text": "I want a refund for this order", "label": "refund"}, "pinned": ["label", "text"], "by_step": ["label", "text"], "origin": {"by": "model", "model": "compat:fake", "answer": {"label": "refund"}, "run": "20261230-012540-394da2", "step": "triage", "group": "default"}}');
INSERT INTO "hw_row_edits" VALUES(9,2,'tickets','{"id": "03"}','{"data": {"id": "03", "text": "Can I get my money back?", "label": "refund"}, "pinned": ["label"], "by_step": ["label", "text"], "origin": {"by": "model", "model": "compat:fake", "answer": {"label": "shipping"}, "run": "20261230-012540-394da2", "step": "triage", "group": "default"}}','{"data": {"id": "03", "text": "Can I get my money back?", "label": "refund"}, "pinned": ["label", "text"], "by_step": ["label", "text"], "origin": {"by": "model", "model": "compat:fake", "answer": {"label": "shipping"}, "run": "20261230-012540-394da2", "step": "triage", "group": "default"}}');
INSERT INTO "hw_row_edits" VALUES(9,3,'tickets','{"id": "04"}','{"data": {"id": "04", "text": "Where is my parcel?", "label": "shipping"}, "by_step": ["label", "text"], "origin": {"by": "model", "model": "compat:fake", "answer": {"label": "shipping"}, "run": "20261230-012540-394da2", "step": "triage", "group": "default"}}','{"data": {"id": "04", "text": "Where is my parcel?", "label": "shipping"}, "pinned": ["label", "text"], "by_step": ["label", "text"], "origin": {"by": "model", "model": "compat:fake", "answer": {"label": "shipping"}, "run": "20261230-012540-394da2", "step": "triage", "group": "default"}}');
INSERT INTO "hw_row_edits" VALUES(9,4,'tickets','{"id": "05"}','{"data": {"id": "05", "text": "My parcel has not arrived", "label": "shipping"}, "by_step": ["label", "text"], "origin": {"by": "model", "model": "compat:fake", "answer": {"label": "shipping"}, "run": "20261230-012540-394da2", "step": "triage", "group": "default"}}','{"data": {"id": "05", "text": "My parcel has not arrived", "label": "shipping"}, "pinned": ["label", "text"], "by_step": ["label", "text"], "origin": {"by": "model", "model": "compat:fake", "answer": {"label": "shipping"}, "run": "20261230-012540-394da2", "step": "triage", "group": "default"}}');
INSERT INTO "hw_row_edits" VALUES(9,5,'tickets','{"id": "06"}','{"data": {"id": "06", "text": "When will my parcel be delivered?", "label": "shipping"}, "by_step": ["label", "text"], "origin": {"by": "model", "model": "compat:fake", "answer": {"label": "shipping"}, "run": "20261230-012540-394da2", "step": "triage", "group": "default"}}','{"data": {"id": "06", "text": "When will my parcel be delivered?", "label": "shipping"}, "pinned": ["label", "text"], "by_step": ["label", "text"], "origin": {"by": "model", "model": "compat:fake", "answer": {"label": "shipping"}, "run": "20261230-012540-394da2", "step": "triage", "group": "default"}}');
INSERT INTO "hw_row_edits" VALUES(14,0,'@lessons','{"lesson": "179d117f1c21942b5ce19102"}',NULL,'{"data": {"time": "2026-12-30T01:25:47.831Z", "steps": []}}');
INSERT INTO "hw_row_edits" VALUES(16,0,'@saved/tickets/triage/default','{"id": "07"}',NULL,'{"data": {"answer": {"label": "shipping"}, "by": "precedents", "instructions": "974e94722637f3c24bc4cade", "shown": "c1228af3b8315caffeb98d99", "whole": "3e70d16c67f422012bc96e20"}}');
INSERT INTO "hw_row_edits" VALUES(16,1,'tickets','{"id": "07"}',NULL,'{"data": {"id": "07", "text": "Where is my parcel?", "label": "shipping"}, "by_step": ["label", "text"], "origin": {"by": "precedents", "precedents": ["04", "05", "06"], "confidence": 1.0, "run": "20261230-012547-cd51a7", "step": "triage", "group": "default"}}');
INSERT INTO "hw_row_edits" VALUES(17,0,'@saved/tickets/triage/default','{"id": "08"}',NULL,'{"data": {"answer": {"label": "refund"}, "by": "precedents", "instructions": "974e94722637f3c24bc4cade", "shown": "bbeadf6af1aa0bae184318d4", "whole": "1d826c35148a8e6812358f8b"}}');
INSERT INTO "hw_row_edits" VALUES(17,1,'tickets','{"id": "08"}',NULL,'{"data": {"id": "08", "text": "Please refund my order today", "label": "refund"}, "by_step": ["label", "text"], "origin": {"by": "precedents", "precedents": ["01", "02", "03"], "confidence": 0.857, "run": "20261230-012547-cd51a7", "step": "triage", "group": "default"}}');
INSERT INTO "hw_row_edits" VALUES(18,0,'@saved/tickets/triage/default','{"id": "09"}',NULL,'{"data": {"answer": {"label": "shipping"}, "by": "precedents", "instructions": "974e94722637f3c24bc4cade", "shown": "4dd34d7ad2e2710f68c4c2f1", "whole": "86e2afa003920a2e142d0996"}}');
INSERT INTO "hw_row_edits" VALUES(18,1,'tickets','{"id": "09"}',NULL,'{"data": {"id": "09", "text": "My parcel has still not arrived", "label": "shipping"}, "by_step": ["label", "text"], "origin": {"by": "precedents", "precedents": ["05", "04", "06"], "confidence": 0.857, "run": "20261230-012547-cd51a7", "step": "triage", "group": "default"}}');
INSERT INTO "hw_row_edits" VALUES(19,0,'@saved/tickets/triage/default','{"id": "10"}',NULL,'{"data": {"answer": {"label": "refund"}, "by": "precedents", "instructions": "974e94722637f3c24bc4cade", "shown": "9e55a55641ae3eb8dbc5c8a9", "whole": "c944eed5efaa358ab557ad1b"}}');
INSERT INTO "hw_row_edits" VALUES(19,1,'tickets','{"id": "10"}',NULL,'{"data": {"id": "10", "text": "I want a refund for that order", "label": "refund"}, "by_step": ["label", "text"], "origin": {"by": "precedents", "precedents": ["02", "01", "03"], "confidence": 0.857, "run": "20261230-012547-cd51a7", "step": "triage", "group": "default"}}');
INSERT INTO "hw_row_edits" VALUES(20,0,'tickets','{"id": "10"}','{"data": {"id": "10", "text": "I want a refund for that order", "label": "refund"}, "by_step": ["label", "text"], "origin": {"by": "precedents", "precedents": ["02", "01", "03"], "confidence": 0.857, "run": "20261230-012547-cd51a7", "step": "triage", "group": "default"}}','{"data": {"id": "10", "text": "I want a refund for that order", "label": "refund"}, "pinned": ["label", "text"], "by_step": ["label", "text"], "origin": {"by": "precedents", "precedents": ["02", "01", "03"], "confidence": 0.857, "run": "20261230-012547-cd51a7", "step": "triage", "group": "default"}}');
INSERT INTO "hw_row_edits" VALUES(21,0,'@saved/tickets/triage/default','{"id": "11"}',NULL,'{"data": {"answer": {"label": "shipping"}, "by": "model", "instructions": "974e94722637f3c24bc4cade", "passed": "f1c1a3363013f596a06bf290", "shown": "f1a87834a33ede3c6b46ab75", "whole": "545bf8de0893daac200aa8a1"}}');
INSERT INTO "hw_row_edits" VALUES(21,1,'tickets','{"id": "11"}',NULL,'{"data": {"id": "11", "text": "Do you sell gift cards in Tromsø?", "label": "shipping"}, "by_step": ["label", "text"], "origin": {"by": "model", "model": "compat:fake", "examples": ["04"], "lookup": {"answer": {"label": "shipping"}, "confidence": 0.0}, "answer": {"label": "shipping"}, "run": "20261230-012550-5302ee", "step": "triage", "group": "default"}}');
CREATE TABLE hw_rows (
	id INTEGER NOT NULL, 
	table_name TEXT NOT NULL, 
	"key" TEXT NOT NULL, 
	data TEXT NOT NULL, 
	marks TEXT NOT NULL, 
	pinned BOOLEAN NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "hw_rows" VALUES(1,'@saved/tickets/triage/default','{"id": "01"}','{"answer": {"label": "refund"}, "by": "model", "instructions": "974e94722637f3c24bc4cade", "passed": "f1c1a3363013f596a06bf290", "shown": "f3fefe14ff2c0a0d8968ed9d", "whole": "5cd5ebfeed2730be3bbc3e4b"}','{}',0);
INSERT INTO "hw_rows" VALUES(2,'tickets','{"id": "01"}','{"id": "01", "text": "Please refund my order", "label": "refund"}','{"pinned": ["label", "text"], "by_step": ["label", "text"], "origin": {"by": "model", "model": "compat:fake", "answer": {"label": "refund"}, "run": "20261230-012540-394da2", "step": "triage", "group": "default"}}',1);
INSERT INTO "hw_rows" VALUES(3,'@saved/tickets/triage/default','{"id": "02"}','{"answer": {"label": "refund"}, "by": "model", "instructions": "974e94722637f3c24bc4cade", "passed": "f1c1a3363013f596a06bf290", "shown": "99fa6c5385b0b56d32e6cf74", "whole": "e7778539b30c1b3dc8890b20"}','{}',0);
INSERT INTO "hw_rows" VALUES(4,'tickets','{"id": "02"}','{"id": "02", "text": "I want a refund for this order", "label": "refund"}','{"pinned": ["label", "text"], "by_step": ["label", "text"], "origin": {"by": "model", "model": "compat:fake", "answer": {"label": "refund"}, "run": "20261230-012540-394da2", "step": "triage", "group": "default"}}',1);
INSERT INTO "hw_rows" VALUES(5,'@saved/tickets/triage/default','{"id": "03"}','{"answer": {"label": "shipping"}, "by": "model", "instructions": "974e94722637f3c24bc4cade", "passed": "f1c1a3363013f596a06bf290", "shown": "39133ddc712f9840efce3aba", "whole": "f3a8d53d2de1de4a8e766a41"}','{}',0);
INSERT INTO "hw_rows" VALUES(6,'tickets','{"id": "03"}','{"id": "03", "text": "Can I get my money back?", "label": "refund"}','{"pinned": ["label", "text"], "by_step": ["label", "text"], "origin": {"by": "model", "model": "compat:fake", "answer": {"label": "shipping"}, "run": "20261230-012540-394da2", "step": "triage", "group": "default"}}',1);
INSERT INTO "hw_rows" VALUES(7,'@saved/tickets/triage/default','{"id": "04"}','{"answer": {"label": "shipping"}, "by": "model", "instructions": "974e94722637f3c24bc4cade", "passed": "f1c1a3363013f596a06bf290", "shown": "c1228af3b8315caffeb98d99", "whole": "a02cf46ea91844fb6f698cc4"}','{}',0);
INSERT INTO "hw_rows" VALUES(8,'tickets','{"id": "04"}','{"id": "04", "text": "Where is my parcel?", "label": "shipping"}','{"pinned": ["label", "text"], "by_step": ["label", "text"], "origin": {"by": "model", "model": "compat:fake", "answer": {"label": "shipping"}, "run": "20261230-012540-394da2", "step": "triage", "group": "default"}}',1);
INSERT INTO "hw_rows" VALUES(9,'@saved/tickets/triage/default','{"id": "05"}','{"answer": {"label": "shipping"}, "by": "model", "instructions": "974e94722637f3c24bc4cade", "passed": "f1c1a3363013f596a06bf290", "shown": "5b98a714e927282ebf96722c", "whole": "c0127e45a4d024064c83c311"}','{}',0);
INSERT INTO "hw_rows" VALUES(10,'tickets','{"id": "05"}','{"id": "05", "text": "My parcel has not arrived", "label": "shipping"}','{"pinned": ["label", "text"], "by_step": ["label", "text"], "origin": {"by": "model", "model": "compat:fake", "answer": {"label": "shipping"}, "run": "20261230-012540-394da2", "step": "triage", "group": "default"}}',1);
INSERT INTO "hw_rows" VALUES(11,'@saved/tickets/triage/default','{"id": "06"}','{"answer": {"label": "shipping"}, "by": "model", "instructions": "974e94722637f3c24bc4cade", "passed": "f1c1a3363013f596a06bf290", "shown": "336a1d318e3f55b8a667082c", "whole": "c0c50ae113fae5b54db5cf97"}','{}',0);
INSERT INTO "hw_rows" VALUES(12,'tickets','{"id": "06"}','{"id": "06", "text": "When will my parcel be delivered?", "label": "shipping"}','{"pinned": ["label", "text"], "by_step": ["label", "text"], "origin": {"by": "model", "model": "compat:fake", "answer": {"label": "shipping"}, "run": "20261230-012540-394da2", "step": "triage", "group": "default"}}',1);
INSERT INTO "hw_rows" VALUES(13,'@lessons','{"lesson": "179d117f1c21942b5ce19102"}','{"time": "2026-12-30T01:25:47.831Z", "steps": []}','{}',0);
INSERT INTO "hw_rows" VALUES(14,'@saved/tickets/triage/default','{"id": "07"}','{"answer": {"label": "shipping"}, "by": "precedents", "instructions": "974e94722637f3c24bc4cade", "shown": "c1228af3b8315caffeb98d99", "whole": "3e70d16c67f422012bc96e20"}','{}',0);
INSERT INTO "hw_rows" VALUES(15,'tickets','{"id": "07"}','{"id": "07", "text": "Where is my parcel?", "label": "shipping"}','{"by_step": ["label", "text"], "origin": {"by": "precedents", "precedents": ["04", "05", "06"], "confidence": 1.0, "run": "20261230-012547-cd51a7", "step": "triage", "group": "default"}}',0);
INSERT INTO "hw_rows" VALUES(16,'@saved/tickets/triage/default','{"id": "08"}','{"answer": {"label": "refund"}, "by": "precedents", "instructions": "974e94722637f3c24bc4cade", "shown": "bbeadf6af1aa0bae184318d4", "whole": "1d826c35148a8e6812358f8b"}','{}',0);
INSERT INTO "hw_rows" VALUES(17,'tickets','{"id": "08"}','{"id": "08", "text": "Please refund my order today", "label": "refund"}','{"by_step": ["label", "text"], "origin": {"by": "precedents", "precedents": ["01", "02", "03"], "confidence": 0.857, "run": "20261230-012547-cd51a7", "step": "triage", "group": "default"}}',0);
INSERT INTO "hw_rows" VALUES(18,'@saved/tickets/triage/default','{"id": "09"}','{"answer": {"label": "shipping"}, "by": "precedents", "instructions": "974e94722637f3c24bc4cade", "shown": "4dd34d7ad2e2710f68c4c2f1", "whole": "86e2afa003920a2e142d0996"}','{}',0);
INSERT INTO "hw_rows" VALUES(19,'tickets','{"id": "09"}','{"id": "09", "text": "My parcel has still not arrived", "label": "shipping"}','{"by_step": ["label", "text"], "origin": {"by": "precedents", "precedents": ["05", "04", "06"], "confidence": 0.857, "run": "20261230-012547-cd51a7", "step": "triage", "group": "default"}}',0);
INSERT INTO "hw_rows" VALUES(20,'@saved/tickets/triage/default','{"id": "10"}','{"answer": {"label": "refund"}, "by": "precedents", "instructions": "974e94722637f3c24bc4cade", "shown": "9e55a55641ae3eb8dbc5c8a9", "whole": "c944eed5efaa358ab557ad1b"}','{}',0);
INSERT INTO "hw_rows" VALUES(21,'tickets','{"id": "10"}','{"id": "10", "text": "I want a refund for that order", "label": "refund"}','{"pinned": ["label", "text"], "by_step": ["label", "text"], "origin": {"by": "precedents", "precedents": ["02", "01", "03"], "confidence": 0.857, "run": "20261230-012547-cd51a7", "step": "triage", "group": "default"}}',1);
INSERT INTO "hw_rows" VALUES(22,'@saved/tickets/triage/default','{"id": "11"}','{"answer": {"label": "shipping"}, "by": "model", "instructions": "974e94722637f3c24bc4cade", "passed": "f1c1a3363013f596a06bf290", "shown": "f1a87834a33ede3c6b46ab75", "whole": "545bf8de0893daac200aa8a1"}','{}',0);
INSERT INTO "hw_rows" VALUES(23,'tickets','{"id": "11"}','{"id": "11", "text": "Do you sell gift cards in Tromsø?", "label": "shipping"}','{"by_step": ["label", "text"], "origin": {"by": "model", "model": "compat:fake", "examples": ["04"], "lookup": {"answer": {"label": "shipping"}, "confidence": 0.0}, "answer": {"label": "shipping"}, "run": "20261230-012550-5302ee", "step": "triage", "group": "default"}}',0);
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
INSERT INTO "hw_runs" VALUES('20261230-012540-394da2','completed','2026-12-30T01:25:40.832Z','2026-12-30T01:25:47.618Z',2,0,0,'{"groups": ["default"], "step": null, "variables": {}, "model": null, "test": false, "redo": false, "last_success": {}, "pulse": null, "first_items": [], "turn": null, "shared_segment": null}','{"planning/plan.json": {"steps": [{"id": "triage", "description": "## Goal\nLabel the message.\n\n## Inputs\nA message.\n\n## Output\nThe form.\n\n## Rules\n- Be brief.\n\n## Done when\nIt is filled.\n\n## Guides\n", "for_each": {"source": "inbox.csv", "key": "id", "fields": ["text"]}, "validation_schema": {"type": "object", "properties": {"label": {"enum": ["refund", "shipping"]}}, "required": ["label"]}, "save_to": "tickets", "precedents": {"table": "tickets", "match": ["text"], "answer": ["label"], "count": 1}}, {"id": "sign_off", "type": "human_input", "question": "Write the digest?", "options": ["yes", "no"]}, {"id": "digest", "description": "## Goal\nSum up the new tickets.\n\n## Inputs\nA message.\n\n## Output\nThe form.\n\n## Rules\n- Be brief.\n\n## Done when\nIt is filled.\n\n## Guides\n", "context_dependencies": ["triage", "sign_off"]}]}, "planning/step_config.json": {"steps": [{"step_id": "triage", "agent_configs": {"tools": []}}, {"step_id": "digest", "agent_configs": {"tools": []}}]}, "db/schema.json": {"tables": {"tickets": {"key": ["id"]}}}}',NULL);
INSERT INTO "hw_runs" VALUES('20261230-012547-cd51a7','completed','2026-12-30T01:25:47.925Z','2026-12-30T01:25:50.230Z',1,0,0,'{"groups": ["default"], "step": "triage", "variables": {}, "model": null, "test": false, "redo": false, "last_success": {"default": "2026-12-30T01:25:40.832Z"}, "pulse": null, "first_items": [], "turn": null, "shared_segment": null}','{"planning/plan.json": {"steps": [{"id": "triage", "description": "## Goal\nLabel the message.\n\n## Inputs\nA message.\n\n## Output\nThe form.\n\n## Rules\n- Be brief.\n\n## Done when\nIt is filled.\n\n## Guides\n", "for_each": {"source": "inbox.csv", "key": "id", "fields": ["text"]}, "validation_schema": {"type": "object", "properties": {"label": {"enum": ["refund", "shipping"]}}, "required": ["label"]}, "save_to": "tickets", "precedents": {"table": "tickets", "match": ["text"], "answer": ["label"], "count": 1}}, {"id": "sign_off", "type": "human_input", "question": "Write the digest?", "options": ["yes", "no"]}, {"id": "digest", "description": "## Goal\nSum up the new tickets.\n\n## Inputs\nA message.\n\n## Output\nThe form.\n\n## Rules\n- Be brief.\n\n## Done when\nIt is filled.\n\n## Guides\n", "context_dependencies": ["triage", "sign_off"]}]}, "planning/step_config.json": {"steps": [{"step_id": "triage", "agent_configs": {"tools": []}}, {"step_id": "digest", "agent_configs": {"tools": []}}]}, "db/schema.json": {"tables": {"tickets": {"key": ["id"]}}}}',NULL);
INSERT INTO "hw_runs" VALUES('20261230-012550-5302ee','waiting','2026-12-30T01:25:50.369Z','2026-12-30T01:25:54.134Z',1,0,0,'{"groups": ["default"], "step": null, "variables": {}, "model": null, "test": false, "redo": false, "last_success": {"default": "2026-12-30T01:25:40.832Z"}, "pulse": null, "first_items": [], "turn": null, "shared_segment": null}','{"planning/plan.json": {"steps": [{"id": "triage", "description": "## Goal\nLabel the message.\n\n## Inputs\nA message.\n\n## Output\nThe form.\n\n## Rules\n- Be brief.\n\n## Done when\nIt is filled.\n\n## Guides\n", "for_each": {"source": "inbox.csv", "key": "id", "fields": ["text"]}, "validation_schema": {"type": "object", "properties": {"label": {"enum": ["refund", "shipping"]}}, "required": ["label"]}, "save_to": "tickets", "precedents": {"table": "tickets", "match": ["text"], "answer": ["label"], "count": 1}}, {"id": "sign_off", "type": "human_input", "question": "Write the digest?", "options": ["yes", "no"]}, {"id": "digest", "description": "## Goal\nSum up the new tickets.\n\n## Inputs\nA message.\n\n## Output\nThe form.\n\n## Rules\n- Be brief.\n\n## Done when\nIt is filled.\n\n## Guides\n", "context_dependencies": ["triage", "sign_off"]}]}, "planning/step_config.json": {"steps": [{"step_id": "triage", "agent_configs": {"tools": []}}, {"step_id": "digest", "agent_configs": {"tools": []}}]}, "db/schema.json": {"tables": {"tickets": {"key": ["id"]}}}}',NULL);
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
INSERT INTO "hw_spend" VALUES('run:20261230-012540-394da2',770,0.0);
INSERT INTO "hw_spend" VALUES('day:2026-12-30',990,0.0);
INSERT INTO "hw_spend" VALUES('run:20261230-012550-5302ee',110,0.0);
INSERT INTO "hw_spend" VALUES('run:pulse-20261230-012554-126abb',110,0.0);
INSERT INTO "hw_spend" VALUES('pulse:pulse-20261230-012554-126abb',110,0.0);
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
INSERT INTO "hw_units" VALUES(1,'20261230-012540-394da2','default','triage',1,'{"id": "01"}','completed','2026-12-30T01:25:44.383Z',1,'[{"id": "01", "text": "Please refund my order", "label": "refund"}]',NULL,'{"by": "model", "model": "compat:fake", "answer": {"label": "refund"}, "notices": [], "handed": [{"path": "soul/soul.md", "delivery": "attached", "version": "5eab11926b82"}]}');
INSERT INTO "hw_units" VALUES(2,'20261230-012540-394da2','default','triage',1,'{"id": "02"}','completed','2026-12-30T01:25:44.409Z',1,'[{"id": "02", "text": "I want a refund for this order", "label": "refund"}]',NULL,'{"by": "model", "model": "compat:fake", "answer": {"label": "refund"}, "notices": [], "handed": [{"path": "soul/soul.md", "delivery": "attached", "version": "5eab11926b82"}]}');
INSERT INTO "hw_units" VALUES(3,'20261230-012540-394da2','default','triage',1,'{"id": "03"}','completed','2026-12-30T01:25:44.436Z',1,'[{"id": "03", "text": "Can I get my money back?", "label": "shipping"}]',NULL,'{"by": "model", "model": "compat:fake", "answer": {"label": "shipping"}, "notices": [], "handed": [{"path": "soul/soul.md", "delivery": "attached", "version": "5eab11926b82"}]}');
INSERT INTO "hw_units" VALUES(4,'20261230-012540-394da2','default','triage',1,'{"id": "04"}','completed','2026-12-30T01:25:44.454Z',1,'[{"id": "04", "text": "Where is my parcel?", "label": "shipping"}]',NULL,'{"by": "model", "model": "compat:fake", "answer": {"label": "shipping"}, "notices": [], "handed": [{"path": "soul/soul.md", "delivery": "attached", "version": "5eab11926b82"}]}');
INSERT INTO "hw_units" VALUES(5,'20261230-012540-394da2','default','triage',1,'{"id": "05"}','completed','2026-12-30T01:25:44.475Z',1,'[{"id": "05", "text": "My parcel has not arrived", "label": "shipping"}]',NULL,'{"by": "model", "model": "compat:fake", "answer": {"label": "shipping"}, "notices": [], "handed": [{"path": "soul/soul.md", "delivery": "attached", "version": "5eab11926b82"}]}');
INSERT INTO "hw_units" VALUES(6,'20261230-012540-394da2','default','triage',1,'{"id": "06"}','completed','2026-12-30T01:25:44.493Z',1,'[{"id": "06", "text": "When will my parcel be delivered?", "label": "shipping"}]',NULL,'{"by": "model", "model": "compat:fake", "answer": {"label": "shipping"}, "notices": [], "handed": [{"path": "soul/soul.md", "delivery": "attached", "version": "5eab11926b82"}]}');
INSERT INTO "hw_units" VALUES(7,'20261230-012540-394da2','default','triage',1,'','completed','2026-12-30T01:25:44.522Z',0,'[{"id": "01", "text": "Please refund my order", "label": "refund"}, {"id": "02", "text": "I want a refund for this order", "label": "refund"}, {"id": "03", "text": "Can I get my money back?", "label": "shipping"}, {"id": "04", "text": "Where is my parcel?", "label": "shipping"}, {"id": "05", "text": "My parcel has not arrived", "label": "shipping"}, {"id": "06", "text": "When will my parcel be delivered?", "label": "shipping"}]',NULL,'{"items": 6, "skipped": 0, "outdated": 0, "notices": []}');
INSERT INTO "hw_units" VALUES(8,'20261230-012540-394da2','default','sign_off',1,'','completed','2026-12-30T01:25:45.727Z',0,'"yes"',NULL,'{"notices": []}');
INSERT INTO "hw_units" VALUES(9,'20261230-012540-394da2','default','digest',1,'','completed','2026-12-30T01:25:47.544Z',1,'"Six tickets came."',NULL,'{"by": "model", "model": "compat:fake", "notices": [], "handed": [{"path": "soul/soul.md", "delivery": "attached", "version": "5eab11926b82"}]}');
INSERT INTO "hw_units" VALUES(10,'20261230-012547-cd51a7','default','triage',1,'{"id": "07"}','completed','2026-12-30T01:25:50.085Z',0,'[{"id": "07", "text": "Where is my parcel?", "label": "shipping"}]',NULL,'{"by": "precedents", "precedents": ["04", "05", "06"], "confidence": 1.0, "carried": false}');
INSERT INTO "hw_units" VALUES(11,'20261230-012547-cd51a7','default','triage',1,'{"id": "08"}','completed','2026-12-30T01:25:50.092Z',0,'[{"id": "08", "text": "Please refund my order today", "label": "refund"}]',NULL,'{"by": "precedents", "precedents": ["01", "02", "03"], "confidence": 0.857, "carried": false}');
INSERT INTO "hw_units" VALUES(12,'20261230-012547-cd51a7','default','triage',1,'{"id": "09"}','completed','2026-12-30T01:25:50.107Z',0,'[{"id": "09", "text": "My parcel has still not arrived", "label": "shipping"}]',NULL,'{"by": "precedents", "precedents": ["05", "04", "06"], "confidence": 0.857, "carried": false}');
INSERT INTO "hw_units" VALUES(13,'20261230-012547-cd51a7','default','triage',1,'{"id": "10"}','completed','2026-12-30T01:25:50.111Z',0,'[{"id": "10", "text": "I want a refund for that order", "label": "refund"}]',NULL,'{"by": "precedents", "precedents": ["02", "01", "03"], "confidence": 0.857, "carried": false}');
INSERT INTO "hw_units" VALUES(14,'20261230-012547-cd51a7','default','triage',1,'','completed','2026-12-30T01:25:50.145Z',0,'[{"id": "07", "text": "Where is my parcel?", "label": "shipping"}, {"id": "08", "text": "Please refund my order today", "label": "refund"}, {"id": "09", "text": "My parcel has still not arrived", "label": "shipping"}, {"id": "10", "text": "I want a refund for that order", "label": "refund"}]',NULL,'{"items": 10, "skipped": 6, "outdated": 0, "notices": ["6 precedents. Tested against each other, 6 of 6 came out right. An answer is reused when it is at least 75% sure."]}');
INSERT INTO "hw_units" VALUES(15,'20261230-012550-5302ee','default','triage',1,'{"id": "11"}','completed','2026-12-30T01:25:53.959Z',1,'[{"id": "11", "text": "Do you sell gift cards in Troms\u00f8?", "label": "shipping"}]',NULL,'{"by": "model", "model": "compat:fake", "examples": ["04"], "lookup": {"answer": {"label": "shipping"}, "confidence": 0.0}, "answer": {"label": "shipping"}, "notices": [], "handed": [{"path": "soul/soul.md", "delivery": "attached", "version": "5eab11926b82"}, {"path": "learnings/_global/SKILL.md", "delivery": "attached", "version": "38bec5ce06aa"}]}');
INSERT INTO "hw_units" VALUES(16,'20261230-012550-5302ee','default','triage',1,'','completed','2026-12-30T01:25:53.987Z',0,'[{"id": "07", "text": "Where is my parcel?", "label": "shipping"}, {"id": "08", "text": "Please refund my order today", "label": "refund"}, {"id": "10", "text": "I want a refund for that order", "label": "refund"}, {"id": "11", "text": "Do you sell gift cards in Troms\u00f8?", "label": "shipping"}]',NULL,'{"items": 10, "skipped": 9, "outdated": 0, "notices": ["The output also has 3 items from runs that did not get to the end.", "7 precedents. Tested against each other, 7 of 7 came out right. An answer is reused when it is at least 75% sure."]}');
INSERT INTO "hw_units" VALUES(17,'20261230-012550-5302ee','default','sign_off',1,'','waiting','2026-12-30T01:25:54.009Z',0,'null',NULL,'{"question": 2}');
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
INSERT INTO "pulse_decisions" VALUES('DEC-EA3B61D4','PUL-6D463F4D','Labels overlap.
Apply this diff? Pulse did not apply it by itself:
- No failure can be reproduced, so a test cannot show that it helps.','[{"id": "approve", "title": "Apply it", "edit": {"repair": {"kind": "rule", "subject": "triage", "text": "Money back means refund.", "moves": "", "replaces": ""}, "reason": "Pulse repaired PUL-6D463F4D: Labels overlap.\n\nSeen in the run.", "fields": {"description": "## Goal\nLabel the message.\n\n## Inputs\nA message.\n\n## Output\nThe form.\n\n## Rules\n- Be brief.\n- Money back means refund.\n\n## Done when\nIt is filled.\n\n## Guides\n"}, "config": {}, "files": {}, "doubts": ["No failure can be reproduced, so a test cannot show that it helps."], "base": "3f175a53e23d22007c6736b7"}, "files": [{"path": "planning/plan.json", "diff": "--- planning/plan.json\n+++ planning/plan.json\n@@ -1 +1,57 @@\n-{\"steps\": [{\"id\": \"triage\", \"description\": \"## Goal\\nLabel the message.\\n\\n## Inputs\\nA message.\\n\\n## Output\\nThe form.\\n\\n## Rules\\n- Be brief.\\n\\n## Done when\\nIt is filled.\\n\\n## Guides\\n\", \"for_each\": {\"source\": \"inbox.csv\", \"key\": \"id\", \"fields\": [\"text\"]}, \"validation_schema\": {\"type\": \"object\", \"properties\": {\"label\": {\"enum\": [\"refund\", \"shipping\"]}}, \"required\": [\"label\"]}, \"save_to\": \"tickets\", \"precedents\": {\"table\": \"tickets\", \"match\": [\"text\"], \"answer\": [\"label\"], \"count\": 1}}, {\"id\": \"sign_off\", \"type\": \"human_input\", \"question\": \"Write the digest?\", \"options\": [\"yes\", \"no\"]}, {\"id\": \"digest\", \"description\": \"## Goal\\nSum up the new tickets.\\n\\n## Inputs\\nA message.\\n\\n## Output\\nThe form.\\n\\n## Rules\\n- Be brief.\\n\\n## Done when\\nIt is filled.\\n\\n## Guides\\n\", \"context_dependencies\": [\"triage\", \"sign_off\"]}]}\n+{\n+  \"steps\": [\n+    {\n+      \"id\": \"triage\",\n+      \"description\": \"## Goal\\nLabel the message.\\n\\n## Inputs\\nA message.\\n\\n## Output\\nThe form.\\n\\n## Rules\\n- Be brief.\\n- Money back means refund.\\n\\n## Done when\\nIt is filled.\\n\\n## Guides\\n\",\n+      \"for_each\": {\n+        \"source\": \"inbox.csv\",\n+        \"key\": \"id\",\n+        \"fields\": [\n+          \"text\"\n+        ]\n+      },\n+      \"validation_schema\": {\n+        \"type\": \"object\",\n+        \"properties\": {\n+          \"label\": {\n+            \"enum\": [\n+              \"refund\",\n+              \"shipping\"\n+            ]\n+          }\n+        },\n+        \"required\": [\n+          \"label\"\n+        ]\n+      },\n+      \"save_to\": \"tickets\",\n+      \"precedents\": {\n+        \"table\": \"tickets\",\n+        \"match\": [\n+          \"text\"\n+        ],\n+        \"answer\": [\n+          \"label\"\n+        ],\n+        \"count\": 1\n+      }\n+    },\n+    {\n+      \"id\": \"sign_off\",\n+      \"type\": \"human_input\",\n+      \"question\": \"Write the digest?\",\n+      \"options\": [\n+        \"yes\",\n+        \"no\"\n+      ]\n+    },\n+    {\n+      \"id\": \"digest\",\n+      \"description\": \"## Goal\\nSum up the new tickets.\\n\\n## Inputs\\nA message.\\n\\n## Output\\nThe form.\\n\\n## Rules\\n- Be brief.\\n\\n## Done when\\nIt is filled.\\n\\n## Guides\\n\",\n+      \"context_dependencies\": [\n+        \"triage\",\n+        \"sign_off\"\n+      ]\n+    }\n+  ]\n+}"}]}, {"id": "reject", "title": "No, close it"}]','pending',NULL,'2026-12-30T01:25:57.222Z',NULL);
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
INSERT INTO "pulse_issues" VALUES('PUL-6D463F4D','REV-356BD7F4','Step "triage": Labels overlap.','Seen in the run.','open','','2026-12-30T01:25:57.220Z','2026-12-30T01:25:57.220Z');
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
INSERT INTO "pulse_reviews" VALUES('REV-356BD7F4','pulse-20261230-012554-126abb','strategic_review','completed','Looked.','3 runs, 0 failed. 1 of 8 reviewed answers were corrected.
- 20261230-012540-394da2, completed: items 6, from_model 6, from_precedents 0, failed 0, model_calls 7, tokens 770, usd unknown
- 20261230-012547-cd51a7, completed: items 10, from_model 0, from_precedents 4, failed 0, model_calls 0, tokens 0, usd 0.0
- 20261230-012550-5302ee, waiting: items 10, from_model 1, from_precedents 0, failed 0, model_calls 1, tokens 110, usd unknown','2026-12-30T01:25:57.219Z');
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
