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
CREATE TABLE hw_changes (
	id INTEGER NOT NULL, 
	time TEXT NOT NULL, 
	actor TEXT NOT NULL, 
	run TEXT, 
	step TEXT, 
	reason TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "hw_changes" VALUES(1,'2026-12-30T01:27:24.125Z','owner',NULL,NULL,'Recorded the decision: Use floats');
INSERT INTO "hw_changes" VALUES(2,'2026-12-30T01:27:24.151Z','owner',NULL,NULL,'Recorded the decision: Use Decimal');
INSERT INTO "hw_changes" VALUES(3,'2026-12-30T01:27:24.176Z','assistant',NULL,NULL,'Recorded the pitfall: Totals lose cents');
INSERT INTO "hw_changes" VALUES(4,'2026-12-30T01:27:24.192Z','owner',NULL,NULL,'Recorded the pattern: Round once');
INSERT INTO "hw_changes" VALUES(5,'2026-12-30T01:27:24.211Z','owner',NULL,NULL,'Set the status of P-001');
INSERT INTO "hw_changes" VALUES(6,'2026-12-30T01:27:24.237Z','owner',NULL,NULL,'Recorded the decision: Use cents');
INSERT INTO "hw_changes" VALUES(7,'2026-12-30T01:27:24.267Z','owner',NULL,NULL,'Undo change 6');
INSERT INTO "hw_changes" VALUES(8,'2026-12-30T01:27:27.539Z','step:review','20261230-012724-0d27a2','review','Step review passed (workspace)');
CREATE TABLE hw_copies (
	path TEXT NOT NULL, 
	version TEXT, 
	hash TEXT, 
	previous_hash TEXT, 
	stamp TEXT, 
	PRIMARY KEY (path)
);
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
INSERT INTO "hw_file_edits" VALUES(1,'decisions.md',NULL,'af30cbb29a2388193462ee0d1ac597040e4191ee24718b30149bb67553a70373','[[0, [], ["# Architectural Decision Records\n", "\n", "## ADR-001: Use floats\n", "\n", "- **Date**: 2026-12-30\n", "- **Status**: Accepted\n", "- **Decision**: Keep money in floats\n", "- **Recorded by**: owner\n"]]]');
INSERT INTO "hw_file_edits" VALUES(2,'decisions.md','af30cbb29a2388193462ee0d1ac597040e4191ee24718b30149bb67553a70373','4de0b0e923cc5664d1e65457f1e30d26478018658c8e960db80ddf577834a93a','[[5, [], ["- **Status**: Superseded by ADR-002\n", "- **Decision**: Keep money in floats\n", "- **Recorded by**: owner\n", "\n", "## ADR-002: Use Decimal\n", "\n", "- **Date**: 2026-12-30\n"]], [6, ["- **Decision**: Keep money in floats\n"], ["- **Decision**: Keep money in Decimal\n", "- **Supersedes**: ADR-001\n"]]]');
INSERT INTO "hw_file_edits" VALUES(3,'pitfalls.md',NULL,'af32d762091db0e78051ce8c6eaf150825103b4477eb25a37fc1cf7da8aaad9e','[[0, [], ["# Pitfalls\n", "\n", "### PF-001: Totals lose cents\n", "\n", "- **Area**: src/money.py\n", "- **Issue**: Floats\n", "- **Date**: 2026-12-30\n", "- **Recorded by**: assistant\n"]]]');
INSERT INTO "hw_file_edits" VALUES(4,'patterns.md',NULL,'f12608042a3354dc841106333fe6870df81930d22051668f2f926162ec6964cf','[[0, [], ["# Patterns\n", "\n", "### P-001: Round once\n", "\n", "- **Rule**: Round at the end\n", "- **Date**: 2026-12-30\n", "- **Recorded by**: owner\n"]]]');
INSERT INTO "hw_file_edits" VALUES(5,'patterns.md','f12608042a3354dc841106333fe6870df81930d22051668f2f926162ec6964cf','42d22bc73ad693f053a6fbab66574f4b799d8a89234ab58598c83cc6f8152d90','[[4, [], ["- **Status**: Deprecated\n"]]]');
INSERT INTO "hw_file_edits" VALUES(6,'decisions.md','4de0b0e923cc5664d1e65457f1e30d26478018658c8e960db80ddf577834a93a','f47f7906e679c46da59ba0e3d3d9081e525781a0f533febcc1a6de448739e11c','[[16, [], ["\n", "## ADR-003: Use cents\n", "\n", "- **Date**: 2026-12-30\n", "- **Status**: Accepted\n", "- **Decision**: Count whole cents\n", "- **Recorded by**: owner\n"]]]');
INSERT INTO "hw_file_edits" VALUES(7,'decisions.md','f47f7906e679c46da59ba0e3d3d9081e525781a0f533febcc1a6de448739e11c','4de0b0e923cc5664d1e65457f1e30d26478018658c8e960db80ddf577834a93a','[[16, ["\n", "## ADR-003: Use cents\n", "\n", "- **Date**: 2026-12-30\n", "- **Status**: Accepted\n", "- **Decision**: Count whole cents\n", "- **Recorded by**: owner\n"], []]]');
INSERT INTO "hw_file_edits" VALUES(8,'pitfalls.md','af32d762091db0e78051ce8c6eaf150825103b4477eb25a37fc1cf7da8aaad9e','5313a8883cf1d2febfde470f90104fc3f900ed41f89711eae479103a430313ae','[[8, [], ["\n", "### PF-002: Dates lose their zone\n", "\n", "- **Area**: src/dates.py\n", "- **Issue**: Naive datetimes\n", "- **Date**: 2026-12-30\n", "- **Recorded by**: workspace/review (run 20261230-012724-0d27a2)\n"]]]');
CREATE TABLE hw_files (
	path TEXT NOT NULL, 
	content BLOB, 
	committed_hash TEXT, 
	placed_hash TEXT, 
	unplaced BOOLEAN NOT NULL, 
	stamp TEXT, 
	PRIMARY KEY (path)
);
INSERT INTO "hw_files" VALUES('decisions.md',X'23204172636869746563747572616C204465636973696F6E205265636F7264730A0A2323204144522D3030313A2055736520666C6F6174730A0A2D202A2A446174652A2A3A20323032362D31322D33300A2D202A2A5374617475732A2A3A2053757065727365646564206279204144522D3030320A2D202A2A4465636973696F6E2A2A3A204B656570206D6F6E657920696E20666C6F6174730A2D202A2A5265636F726465642062792A2A3A206F776E65720A0A2323204144522D3030323A2055736520446563696D616C0A0A2D202A2A446174652A2A3A20323032362D31322D33300A2D202A2A5374617475732A2A3A2041636365707465640A2D202A2A4465636973696F6E2A2A3A204B656570206D6F6E657920696E20446563696D616C0A2D202A2A537570657273656465732A2A3A204144522D3030310A2D202A2A5265636F726465642062792A2A3A206F776E65720A','4de0b0e923cc5664d1e65457f1e30d26478018658c8e960db80ddf577834a93a','4de0b0e923cc5664d1e65457f1e30d26478018658c8e960db80ddf577834a93a',0,NULL);
INSERT INTO "hw_files" VALUES('pitfalls.md',X'232050697466616C6C730A0A2323232050462D3030313A20546F74616C73206C6F73652063656E74730A0A2D202A2A417265612A2A3A207372632F6D6F6E65792E70790A2D202A2A49737375652A2A3A20466C6F6174730A2D202A2A446174652A2A3A20323032362D31322D33300A2D202A2A5265636F726465642062792A2A3A20617373697374616E740A0A2323232050462D3030323A204461746573206C6F7365207468656972207A6F6E650A0A2D202A2A417265612A2A3A207372632F64617465732E70790A2D202A2A49737375652A2A3A204E61697665206461746574696D65730A2D202A2A446174652A2A3A20323032362D31322D33300A2D202A2A5265636F726465642062792A2A3A20776F726B73706163652F726576696577202872756E2032303236313233302D3031323732342D306432376132290A','5313a8883cf1d2febfde470f90104fc3f900ed41f89711eae479103a430313ae','5313a8883cf1d2febfde470f90104fc3f900ed41f89711eae479103a430313ae',0,NULL);
INSERT INTO "hw_files" VALUES('patterns.md',X'23205061747465726E730A0A23232320502D3030313A20526F756E64206F6E63650A0A2D202A2A5374617475732A2A3A20446570726563617465640A2D202A2A52756C652A2A3A20526F756E642061742074686520656E640A2D202A2A446174652A2A3A20323032362D31322D33300A2D202A2A5265636F726465642062792A2A3A206F776E65720A','42d22bc73ad693f053a6fbab66574f4b799d8a89234ab58598c83cc6f8152d90','42d22bc73ad693f053a6fbab66574f4b799d8a89234ab58598c83cc6f8152d90',0,NULL);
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
CREATE TABLE hw_rows (
	id INTEGER NOT NULL, 
	table_name TEXT NOT NULL, 
	"key" TEXT NOT NULL, 
	data TEXT NOT NULL, 
	marks TEXT NOT NULL, 
	pinned BOOLEAN NOT NULL, 
	PRIMARY KEY (id)
);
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
