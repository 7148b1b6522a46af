CREATE SCHEMA hardwon_18009cd7035a4bd9;
CREATE FUNCTION hardwon_18009cd7035a4bd9.hw_pulse_decisions_insert_3() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN IF NOT EXISTS (SELECT 1 FROM pulse_issues WHERE id = NEW.issue_id) THEN RAISE integrity_constraint_violation USING MESSAGE = 'a decision belongs to an issue'; END IF; RETURN COALESCE(NEW, OLD); END $$;
CREATE FUNCTION hardwon_18009cd7035a4bd9.hw_pulse_decisions_insert_4() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN IF NEW.status = 'pending' AND NOT EXISTS (SELECT 1 FROM pulse_issues WHERE id = NEW.issue_id AND status = 'open') THEN RAISE integrity_constraint_violation USING MESSAGE = 'a pending decision belongs to an open issue'; END IF; RETURN COALESCE(NEW, OLD); END $$;
CREATE FUNCTION hardwon_18009cd7035a4bd9.hw_pulse_decisions_update_3() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN IF NOT EXISTS (SELECT 1 FROM pulse_issues WHERE id = NEW.issue_id) THEN RAISE integrity_constraint_violation USING MESSAGE = 'a decision belongs to an issue'; END IF; RETURN COALESCE(NEW, OLD); END $$;
CREATE FUNCTION hardwon_18009cd7035a4bd9.hw_pulse_decisions_update_4() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN IF NEW.status = 'pending' AND NOT EXISTS (SELECT 1 FROM pulse_issues WHERE id = NEW.issue_id AND status = 'open') THEN RAISE integrity_constraint_violation USING MESSAGE = 'a pending decision belongs to an open issue'; END IF; RETURN COALESCE(NEW, OLD); END $$;
CREATE FUNCTION hardwon_18009cd7035a4bd9.hw_pulse_issues_delete_2() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN IF EXISTS (SELECT 1 FROM pulse_decisions WHERE issue_id = OLD.id) THEN RAISE integrity_constraint_violation USING MESSAGE = 'an issue with a decision cannot be deleted'; END IF; RETURN COALESCE(NEW, OLD); END $$;
CREATE FUNCTION hardwon_18009cd7035a4bd9.hw_pulse_issues_insert_0() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN IF NEW.review_id IS NOT NULL AND NEW.review_id NOT IN (SELECT id FROM pulse_reviews) THEN RAISE integrity_constraint_violation USING MESSAGE = 'an issue names a review that is not there'; END IF; RETURN COALESCE(NEW, OLD); END $$;
CREATE FUNCTION hardwon_18009cd7035a4bd9.hw_pulse_issues_update_0() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN IF NEW.review_id IS NOT NULL AND NEW.review_id NOT IN (SELECT id FROM pulse_reviews) THEN RAISE integrity_constraint_violation USING MESSAGE = 'an issue names a review that is not there'; END IF; RETURN COALESCE(NEW, OLD); END $$;
CREATE FUNCTION hardwon_18009cd7035a4bd9.hw_pulse_issues_update_1() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN IF NEW.status = 'closed' AND EXISTS (SELECT 1 FROM pulse_decisions WHERE issue_id = NEW.id AND status = 'pending') THEN RAISE integrity_constraint_violation USING MESSAGE = 'an issue with a pending decision stays open'; END IF; RETURN COALESCE(NEW, OLD); END $$;
CREATE TABLE hardwon_18009cd7035a4bd9.hw_alerts (
    id bigint NOT NULL,
    key text NOT NULL,
    "time" text NOT NULL,
    run text,
    status text NOT NULL,
    attempts integer NOT NULL,
    next_try text NOT NULL,
    details json NOT NULL
);
CREATE SEQUENCE hardwon_18009cd7035a4bd9.hw_alerts_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE hardwon_18009cd7035a4bd9.hw_alerts_id_seq OWNED BY hardwon_18009cd7035a4bd9.hw_alerts.id;
CREATE TABLE hardwon_18009cd7035a4bd9.hw_calls (
    id bigint NOT NULL,
    run text NOT NULL,
    group_name text NOT NULL,
    step text NOT NULL,
    visit integer NOT NULL,
    item text NOT NULL,
    "time" text NOT NULL,
    model text NOT NULL,
    status text NOT NULL,
    input_tokens bigint,
    output_tokens bigint,
    usd double precision
);
CREATE SEQUENCE hardwon_18009cd7035a4bd9.hw_calls_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE hardwon_18009cd7035a4bd9.hw_calls_id_seq OWNED BY hardwon_18009cd7035a4bd9.hw_calls.id;
CREATE TABLE hardwon_18009cd7035a4bd9.hw_changes (
    id bigint NOT NULL,
    "time" text NOT NULL,
    actor text NOT NULL,
    run text,
    step text,
    reason text NOT NULL
);
CREATE SEQUENCE hardwon_18009cd7035a4bd9.hw_changes_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE hardwon_18009cd7035a4bd9.hw_changes_id_seq OWNED BY hardwon_18009cd7035a4bd9.hw_changes.id;
CREATE TABLE hardwon_18009cd7035a4bd9.hw_copies (
    path text NOT NULL,
    version text,
    hash text,
    previous_hash text,
    stamp text
);
CREATE TABLE hardwon_18009cd7035a4bd9.hw_effects (
    id bigint NOT NULL,
    run text NOT NULL,
    group_name text NOT NULL,
    step text NOT NULL,
    visit integer NOT NULL,
    item text NOT NULL,
    attempt integer NOT NULL,
    "time" text NOT NULL,
    tool text NOT NULL,
    mark text NOT NULL,
    status text NOT NULL,
    open boolean NOT NULL,
    arguments json NOT NULL,
    result json
);
CREATE SEQUENCE hardwon_18009cd7035a4bd9.hw_effects_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE hardwon_18009cd7035a4bd9.hw_effects_id_seq OWNED BY hardwon_18009cd7035a4bd9.hw_effects.id;
CREATE TABLE hardwon_18009cd7035a4bd9.hw_file_edits (
    change_id bigint NOT NULL,
    path text NOT NULL,
    before_hash text,
    after_hash text,
    hunks json NOT NULL
);
CREATE TABLE hardwon_18009cd7035a4bd9.hw_files (
    path text NOT NULL,
    content bytea,
    committed_hash text,
    placed_hash text,
    unplaced boolean NOT NULL,
    stamp text
);
CREATE TABLE hardwon_18009cd7035a4bd9.hw_format (
    version_num character varying(32) NOT NULL
);
CREATE TABLE hardwon_18009cd7035a4bd9.hw_imported (
    source text NOT NULL,
    fingerprint text NOT NULL
);
CREATE TABLE hardwon_18009cd7035a4bd9.hw_inbox (
    id bigint NOT NULL,
    kind text NOT NULL,
    run text NOT NULL,
    group_name text NOT NULL,
    step text NOT NULL,
    visit integer NOT NULL,
    item text NOT NULL,
    asked text NOT NULL,
    request json NOT NULL,
    answered text,
    answer json
);
CREATE SEQUENCE hardwon_18009cd7035a4bd9.hw_inbox_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE hardwon_18009cd7035a4bd9.hw_inbox_id_seq OWNED BY hardwon_18009cd7035a4bd9.hw_inbox.id;
CREATE TABLE hardwon_18009cd7035a4bd9.hw_jobs (
    id bigint NOT NULL,
    queue text NOT NULL,
    kind text NOT NULL,
    status text NOT NULL,
    "time" text NOT NULL,
    run text,
    group_name text,
    step text,
    visit integer,
    item text,
    request json NOT NULL,
    result json
);
CREATE SEQUENCE hardwon_18009cd7035a4bd9.hw_jobs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE hardwon_18009cd7035a4bd9.hw_jobs_id_seq OWNED BY hardwon_18009cd7035a4bd9.hw_jobs.id;
CREATE TABLE hardwon_18009cd7035a4bd9.hw_once (
    key text NOT NULL,
    effect bigint NOT NULL
);
CREATE TABLE hardwon_18009cd7035a4bd9.hw_passes (
    number bigint NOT NULL,
    id text NOT NULL,
    started text NOT NULL,
    gate json NOT NULL,
    seen json NOT NULL,
    metrics json
);
CREATE SEQUENCE hardwon_18009cd7035a4bd9.hw_passes_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE hardwon_18009cd7035a4bd9.hw_passes_number_seq OWNED BY hardwon_18009cd7035a4bd9.hw_passes.number;
CREATE TABLE hardwon_18009cd7035a4bd9.hw_row_edits (
    change_id bigint NOT NULL,
    "position" integer NOT NULL,
    table_name text NOT NULL,
    key text NOT NULL,
    before text,
    after text
);
CREATE TABLE hardwon_18009cd7035a4bd9.hw_rows (
    id bigint NOT NULL,
    table_name text NOT NULL,
    key text NOT NULL,
    data text NOT NULL,
    marks text NOT NULL,
    pinned boolean NOT NULL
);
CREATE SEQUENCE hardwon_18009cd7035a4bd9.hw_rows_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE hardwon_18009cd7035a4bd9.hw_rows_id_seq OWNED BY hardwon_18009cd7035a4bd9.hw_rows.id;
CREATE TABLE hardwon_18009cd7035a4bd9.hw_runs (
    id text NOT NULL,
    status text NOT NULL,
    started text NOT NULL,
    ended text,
    segment integer NOT NULL,
    test boolean NOT NULL,
    cancel_requested boolean NOT NULL,
    options json NOT NULL,
    snapshot json NOT NULL,
    error text
);
CREATE TABLE hardwon_18009cd7035a4bd9.hw_slots (
    schedule text NOT NULL,
    slot text NOT NULL,
    due text NOT NULL,
    status text NOT NULL,
    run text,
    details json NOT NULL
);
CREATE TABLE hardwon_18009cd7035a4bd9.hw_spend (
    scope text NOT NULL,
    tokens bigint NOT NULL,
    usd double precision NOT NULL
);
CREATE TABLE hardwon_18009cd7035a4bd9.hw_units (
    id bigint NOT NULL,
    run text NOT NULL,
    group_name text NOT NULL,
    step text NOT NULL,
    visit integer NOT NULL,
    item text NOT NULL,
    status text NOT NULL,
    "time" text NOT NULL,
    attempts integer NOT NULL,
    output json,
    error text,
    details json NOT NULL
);
CREATE SEQUENCE hardwon_18009cd7035a4bd9.hw_units_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE hardwon_18009cd7035a4bd9.hw_units_id_seq OWNED BY hardwon_18009cd7035a4bd9.hw_units.id;
CREATE TABLE hardwon_18009cd7035a4bd9.hw_workers (
    id text NOT NULL,
    status text NOT NULL,
    heartbeat double precision NOT NULL,
    details json NOT NULL
);
CREATE TABLE hardwon_18009cd7035a4bd9.pulse_decisions (
    id text NOT NULL,
    issue_id text NOT NULL,
    question text NOT NULL,
    options text NOT NULL,
    status text NOT NULL,
    answer text,
    created_at text NOT NULL,
    answered_at text,
    CONSTRAINT pulse_decisions_answered CHECK ((((status = 'pending'::text) AND (answer IS NULL) AND (answered_at IS NULL)) OR ((status = 'answered'::text) AND (answer IS NOT NULL) AND (answered_at IS NOT NULL))))
);
CREATE TABLE hardwon_18009cd7035a4bd9.pulse_issues (
    id text NOT NULL,
    review_id text,
    description text NOT NULL,
    evidence text NOT NULL,
    status text NOT NULL,
    action_taken text NOT NULL,
    created_at text NOT NULL,
    updated_at text NOT NULL,
    CONSTRAINT pulse_issues_closed_by_an_action CHECK ((((status = 'open'::text) AND (action_taken = ''::text)) OR ((status = 'closed'::text) AND (TRIM(BOTH FROM action_taken) <> ''::text)))),
    CONSTRAINT pulse_issues_id CHECK ((substr(id, 1, 4) = 'PUL-'::text))
);
CREATE TABLE hardwon_18009cd7035a4bd9.pulse_reviews (
    id text NOT NULL,
    pulse_run_id text NOT NULL,
    reviewer_type text NOT NULL,
    status text NOT NULL,
    summary text NOT NULL,
    evidence text NOT NULL,
    created_at text NOT NULL,
    CONSTRAINT pulse_reviews_reviewer CHECK ((reviewer_type = ANY (ARRAY['plan_drift_review'::text, 'technical_review'::text, 'architecture_review'::text, 'strategic_review'::text])))
);
ALTER TABLE ONLY hardwon_18009cd7035a4bd9.hw_alerts ALTER COLUMN id SET DEFAULT nextval('hardwon_18009cd7035a4bd9.hw_alerts_id_seq'::regclass);
ALTER TABLE ONLY hardwon_18009cd7035a4bd9.hw_calls ALTER COLUMN id SET DEFAULT nextval('hardwon_18009cd7035a4bd9.hw_calls_id_seq'::regclass);
ALTER TABLE ONLY hardwon_18009cd7035a4bd9.hw_changes ALTER COLUMN id SET DEFAULT nextval('hardwon_18009cd7035a4bd9.hw_changes_id_seq'::regclass);
ALTER TABLE ONLY hardwon_18009cd7035a4bd9.hw_effects ALTER COLUMN id SET DEFAULT nextval('hardwon_18009cd7035a4bd9.hw_effects_id_seq'::regclass);
ALTER TABLE ONLY hardwon_18009cd7035a4bd9.hw_inbox ALTER COLUMN id SET DEFAULT nextval('hardwon_18009cd7035a4bd9.hw_inbox_id_seq'::regclass);
ALTER TABLE ONLY hardwon_18009cd7035a4bd9.hw_jobs ALTER COLUMN id SET DEFAULT nextval('hardwon_18009cd7035a4bd9.hw_jobs_id_seq'::regclass);
ALTER TABLE ONLY hardwon_18009cd7035a4bd9.hw_passes ALTER COLUMN number SET DEFAULT nextval('hardwon_18009cd7035a4bd9.hw_passes_number_seq'::regclass);
ALTER TABLE ONLY hardwon_18009cd7035a4bd9.hw_rows ALTER COLUMN id SET DEFAULT nextval('hardwon_18009cd7035a4bd9.hw_rows_id_seq'::regclass);
ALTER TABLE ONLY hardwon_18009cd7035a4bd9.hw_units ALTER COLUMN id SET DEFAULT nextval('hardwon_18009cd7035a4bd9.hw_units_id_seq'::regclass);
INSERT INTO hardwon_18009cd7035a4bd9.hw_calls VALUES (1, '20261230-012557-e464fb', 'default', 'triage', 1, '{"id": "01"}', '2026-12-30T01:26:01.470Z', 'compat:fake', 'answered', 100, 10, NULL);
INSERT INTO hardwon_18009cd7035a4bd9.hw_calls VALUES (2, '20261230-012557-e464fb', 'default', 'triage', 1, '{"id": "02"}', '2026-12-30T01:26:01.595Z', 'compat:fake', 'answered', 100, 10, NULL);
INSERT INTO hardwon_18009cd7035a4bd9.hw_calls VALUES (3, '20261230-012557-e464fb', 'default', 'triage', 1, '{"id": "03"}', '2026-12-30T01:26:01.644Z', 'compat:fake', 'answered', 100, 10, NULL);
INSERT INTO hardwon_18009cd7035a4bd9.hw_calls VALUES (4, '20261230-012557-e464fb', 'default', 'triage', 1, '{"id": "04"}', '2026-12-30T01:26:01.686Z', 'compat:fake', 'answered', 100, 10, NULL);
INSERT INTO hardwon_18009cd7035a4bd9.hw_calls VALUES (5, '20261230-012557-e464fb', 'default', 'triage', 1, '{"id": "05"}', '2026-12-30T01:26:01.718Z', 'compat:fake', 'answered', 100, 10, NULL);
INSERT INTO hardwon_18009cd7035a4bd9.hw_calls VALUES (6, '20261230-012557-e464fb', 'default', 'triage', 1, '{"id": "06"}', '2026-12-30T01:26:01.744Z', 'compat:fake', 'answered', 100, 10, NULL);
INSERT INTO hardwon_18009cd7035a4bd9.hw_calls VALUES (7, '20261230-012557-e464fb', 'default', 'digest', 1, '', '2026-12-30T01:26:05.254Z', 'compat:fake', 'answered', 100, 10, NULL);
INSERT INTO hardwon_18009cd7035a4bd9.hw_calls VALUES (8, '20261230-012608-366173', 'default', 'triage', 1, '{"id": "11"}', '2026-12-30T01:26:12.062Z', 'compat:fake', 'answered', 100, 10, NULL);
INSERT INTO hardwon_18009cd7035a4bd9.hw_calls VALUES (9, 'pulse-20261230-012613-0a1576', 'default', 'strategic_review', 1, '{"curator": "learnings"}', '2026-12-30T01:26:15.181Z', 'compat:fake', 'answered', 100, 10, NULL);
INSERT INTO hardwon_18009cd7035a4bd9.hw_changes VALUES (1, '2026-12-30T01:25:57.928Z', 'external', NULL, NULL, 'Added outside Hardwon');
INSERT INTO hardwon_18009cd7035a4bd9.hw_changes VALUES (2, '2026-12-30T01:26:01.580Z', 'step:triage', '20261230-012557-e464fb', 'triage', 'Step triage [01] passed');
INSERT INTO hardwon_18009cd7035a4bd9.hw_changes VALUES (3, '2026-12-30T01:26:01.626Z', 'step:triage', '20261230-012557-e464fb', 'triage', 'Step triage [02] passed');
INSERT INTO hardwon_18009cd7035a4bd9.hw_changes VALUES (4, '2026-12-30T01:26:01.667Z', 'step:triage', '20261230-012557-e464fb', 'triage', 'Step triage [03] passed');
INSERT INTO hardwon_18009cd7035a4bd9.hw_changes VALUES (5, '2026-12-30T01:26:01.707Z', 'step:triage', '20261230-012557-e464fb', 'triage', 'Step triage [04] passed');
INSERT INTO hardwon_18009cd7035a4bd9.hw_changes VALUES (6, '2026-12-30T01:26:01.732Z', 'step:triage', '20261230-012557-e464fb', 'triage', 'Step triage [05] passed');
INSERT INTO hardwon_18009cd7035a4bd9.hw_changes VALUES (7, '2026-12-30T01:26:01.762Z', 'step:triage', '20261230-012557-e464fb', 'triage', 'Step triage [06] passed');
INSERT INTO hardwon_18009cd7035a4bd9.hw_changes VALUES (8, '2026-12-30T01:26:05.545Z', 'owner', NULL, NULL, 'Money back is a refund');
INSERT INTO hardwon_18009cd7035a4bd9.hw_changes VALUES (9, '2026-12-30T01:26:05.554Z', 'owner', NULL, NULL, 'Confirmed rows of tickets');
INSERT INTO hardwon_18009cd7035a4bd9.hw_changes VALUES (10, '2026-12-30T01:26:05.560Z', 'owner', NULL, NULL, 'Noted a fact on acme');
INSERT INTO hardwon_18009cd7035a4bd9.hw_changes VALUES (11, '2026-12-30T01:26:05.583Z', 'owner', NULL, NULL, 'New terms');
INSERT INTO hardwon_18009cd7035a4bd9.hw_changes VALUES (12, '2026-12-30T01:26:05.612Z', 'owner', NULL, NULL, 'Noted a fact on acme');
INSERT INTO hardwon_18009cd7035a4bd9.hw_changes VALUES (13, '2026-12-30T01:26:05.650Z', 'owner', NULL, NULL, 'Undo change 12');
INSERT INTO hardwon_18009cd7035a4bd9.hw_changes VALUES (14, '2026-12-30T01:26:05.681Z', 'owner', NULL, NULL, 'Confirmed a lesson on labels');
INSERT INTO hardwon_18009cd7035a4bd9.hw_changes VALUES (15, '2026-12-30T01:26:05.711Z', 'owner', NULL, NULL, 'Recorded the pitfall: Totals lose cents');
INSERT INTO hardwon_18009cd7035a4bd9.hw_changes VALUES (16, '2026-12-30T01:26:07.982Z', 'step:triage', '20261230-012605-956e0a', 'triage', 'Step triage [07] passed');
INSERT INTO hardwon_18009cd7035a4bd9.hw_changes VALUES (17, '2026-12-30T01:26:07.994Z', 'step:triage', '20261230-012605-956e0a', 'triage', 'Step triage [08] passed');
INSERT INTO hardwon_18009cd7035a4bd9.hw_changes VALUES (18, '2026-12-30T01:26:08.006Z', 'step:triage', '20261230-012605-956e0a', 'triage', 'Step triage [09] passed');
INSERT INTO hardwon_18009cd7035a4bd9.hw_changes VALUES (19, '2026-12-30T01:26:08.013Z', 'step:triage', '20261230-012605-956e0a', 'triage', 'Step triage [10] passed');
INSERT INTO hardwon_18009cd7035a4bd9.hw_changes VALUES (20, '2026-12-30T01:26:08.211Z', 'owner', NULL, NULL, 'Confirmed rows of tickets');
INSERT INTO hardwon_18009cd7035a4bd9.hw_changes VALUES (21, '2026-12-30T01:26:12.132Z', 'step:triage', '20261230-012608-366173', 'triage', 'Step triage [11] passed');
INSERT INTO hardwon_18009cd7035a4bd9.hw_copies VALUES ('db/README.md', '8d626130c3cba25c55bce16bd98cdbf7a5a7f20e3c51846904bd80abeedca1ff', 'cd3280adfb9ca8cc64f65d3098c4664e7655a8ae7aa2b10f8af16800b7fda13c', NULL, '2156808:419:1798593957968800294:1798593957968800294');
INSERT INTO hardwon_18009cd7035a4bd9.hw_copies VALUES ('knowledgebase/notes/_index.json', NULL, '3b383757b913df0d87649f04bd9f61d184f81f092de97a7179616216716d4909', NULL, NULL);
INSERT INTO hardwon_18009cd7035a4bd9.hw_copies VALUES ('db/tickets.json', '21', 'e6a1bb119c3a4127a7b5a45ae9280d0a87ce56a218827c9299ab698732e673f2', NULL, NULL);
INSERT INTO hardwon_18009cd7035a4bd9.hw_file_edits VALUES (1, 'db/schema.json', NULL, 'b80fb03960fc2683cc5b9dd3055d5e75c096191af03a34ac5be2d9ce23b8eca9', '[[0, [], ["{\"tables\": {\"tickets\": {\"key\": [\"id\"]}}}\n"]]]');
INSERT INTO hardwon_18009cd7035a4bd9.hw_file_edits VALUES (1, 'planning/plan.json', NULL, '0948e2329ccab359c36efafb20242b02015205c3b4c4d5296e16ac6ba447f05f', '[[0, [], ["{\"steps\": [{\"id\": \"triage\", \"description\": \"## Goal\\nLabel the message.\\n\\n## Inputs\\nA message.\\n\\n## Output\\nThe form.\\n\\n## Rules\\n- Be brief.\\n\\n## Done when\\nIt is filled.\\n\\n## Guides\\n\", \"for_each\": {\"source\": \"inbox.csv\", \"key\": \"id\", \"fields\": [\"text\"]}, \"validation_schema\": {\"type\": \"object\", \"properties\": {\"label\": {\"enum\": [\"refund\", \"shipping\"]}}, \"required\": [\"label\"]}, \"save_to\": \"tickets\", \"precedents\": {\"table\": \"tickets\", \"match\": [\"text\"], \"answer\": [\"label\"], \"count\": 1}}, {\"id\": \"sign_off\", \"type\": \"human_input\", \"question\": \"Write the digest?\", \"options\": [\"yes\", \"no\"]}, {\"id\": \"digest\", \"description\": \"## Goal\\nSum up the new tickets.\\n\\n## Inputs\\nA message.\\n\\n## Output\\nThe form.\\n\\n## Rules\\n- Be brief.\\n\\n## Done when\\nIt is filled.\\n\\n## Guides\\n\", \"context_dependencies\": [\"triage\", \"sign_off\"]}]}\n"]]]');
INSERT INTO hardwon_18009cd7035a4bd9.hw_file_edits VALUES (1, 'planning/step_config.json', NULL, '0643f57ed6d5299b7a18228cf833afac4a388ae85e60127c8b7545fb63010515', '[[0, [], ["{\"steps\": [{\"step_id\": \"triage\", \"agent_configs\": {\"tools\": []}}, {\"step_id\": \"digest\", \"agent_configs\": {\"tools\": []}}]}\n"]]]');
INSERT INTO hardwon_18009cd7035a4bd9.hw_file_edits VALUES (1, 'soul/soul.md', NULL, '5eab11926b8234c31ce2a4f784bca48a549a01b283ac7951705a2fe2033dba5a', '[[0, [], ["# Support\n", "\n", "## Objective\n", "Sort the inbox.\n", "\n", "## Success Criteria\n", "- Nine in ten labels are right.\n"]]]');
INSERT INTO hardwon_18009cd7035a4bd9.hw_file_edits VALUES (10, 'knowledgebase/notes/acme.md', NULL, '421bff8809ce680f1829f8c74b9e208e9496f13ac2bfccb5fe480be4aa680803', '[[0, [], ["# acme\n", "\n", "- Acme pays in 30 days.\n"]]]');
INSERT INTO hardwon_18009cd7035a4bd9.hw_file_edits VALUES (11, 'knowledgebase/notes/acme.md', '421bff8809ce680f1829f8c74b9e208e9496f13ac2bfccb5fe480be4aa680803', '1385d8b5c7f29fc66fcda2a6e08b1acd6ad2bf13aaa60ffc6e4ce3baf5682b6d', '[[2, ["- Acme pays in 30 days.\n"], ["- Acme pays in 45 days.\n"]]]');
INSERT INTO hardwon_18009cd7035a4bd9.hw_file_edits VALUES (12, 'knowledgebase/notes/acme.md', '1385d8b5c7f29fc66fcda2a6e08b1acd6ad2bf13aaa60ffc6e4ce3baf5682b6d', 'aa610c76b9a60f013cf908068aad77730227c6cdfb785cf485016a011b888101', '[[3, [], ["- Acme has closed.\n"]]]');
INSERT INTO hardwon_18009cd7035a4bd9.hw_file_edits VALUES (13, 'knowledgebase/notes/acme.md', 'aa610c76b9a60f013cf908068aad77730227c6cdfb785cf485016a011b888101', '1385d8b5c7f29fc66fcda2a6e08b1acd6ad2bf13aaa60ffc6e4ce3baf5682b6d', '[[3, ["- Acme has closed.\n"], []]]');
INSERT INTO hardwon_18009cd7035a4bd9.hw_file_edits VALUES (14, 'learnings/_global/references/labels.md', NULL, 'c0c2eaf911e24ed50b35f600ad9b219dce22e74d654815cf6a5dd69679ed841e', '[[0, [], ["# labels\n", "\n", "- Read the whole message before choosing a label.\n"]]]');
INSERT INTO hardwon_18009cd7035a4bd9.hw_file_edits VALUES (14, 'learnings/_global/SKILL.md', NULL, '38bec5ce06aaa4d47dc9f9620d81f9c62e334abf96f69e773b62649f3b884885', '[[0, [], ["---\n", "name: global\n", "description: How the steps of this workflow are best done.\n", "---\n", "\n", "- [labels](references/labels.md)\n"]]]');
INSERT INTO hardwon_18009cd7035a4bd9.hw_file_edits VALUES (15, 'knowledgebase/pitfalls.md', NULL, '48bcf6f2b32cc460c2aa632ba0020c675e10ecb9049d45309bd4259dbd9c4a98', '[[0, [], ["# Pitfalls\n", "\n", "### PF-001: Totals lose cents\n", "\n", "- **Area**: src/money.py\n", "- **Issue**: Floats\n", "- **Date**: 2026-12-30\n", "- **Recorded by**: owner\n"]]]');
INSERT INTO hardwon_18009cd7035a4bd9.hw_files VALUES ('learnings/_global/SKILL.md', '\x2d2d2d0a6e616d653a20676c6f62616c0a6465736372697074696f6e3a20486f7720746865207374657073206f66207468697320776f726b666c6f7720617265206265737420646f6e652e0a2d2d2d0a0a2d205b6c6162656c735d287265666572656e6365732f6c6162656c732e6d64290a', '38bec5ce06aaa4d47dc9f9620d81f9c62e334abf96f69e773b62649f3b884885', '38bec5ce06aaa4d47dc9f9620d81f9c62e334abf96f69e773b62649f3b884885', false, '2156896:114:1798593965684701499:1798593965690584017');
INSERT INTO hardwon_18009cd7035a4bd9.hw_files VALUES ('learnings/_global/references/labels.md', '\x23206c6162656c730a0a2d2052656164207468652077686f6c65206d657373616765206265666f72652063686f6f73696e672061206c6162656c2e0a', 'c0c2eaf911e24ed50b35f600ad9b219dce22e74d654815cf6a5dd69679ed841e', 'c0c2eaf911e24ed50b35f600ad9b219dce22e74d654815cf6a5dd69679ed841e', false, '2156898:60:1798593965698968151:1798593965698968151');
INSERT INTO hardwon_18009cd7035a4bd9.hw_files VALUES ('db/schema.json', '\x7b227461626c6573223a207b227469636b657473223a207b226b6579223a205b226964225d7d7d7d0a', 'b80fb03960fc2683cc5b9dd3055d5e75c096191af03a34ac5be2d9ce23b8eca9', 'b80fb03960fc2683cc5b9dd3055d5e75c096191af03a34ac5be2d9ce23b8eca9', false, '2156658:41:1798593957770737911:1798593957770737911');
INSERT INTO hardwon_18009cd7035a4bd9.hw_files VALUES ('planning/plan.json', '\x7b227374657073223a205b7b226964223a2022747269616765222c20226465736372697074696f6e223a2022232320476f616c5c6e4c6162656c20746865206d6573736167652e5c6e5c6e232320496e707574735c6e41206d6573736167652e5c6e5c6e2323204f75747075745c6e54686520666f726d2e5c6e5c6e23232052756c65735c6e2d2042652062726965662e5c6e5c6e232320446f6e65207768656e5c6e49742069732066696c6c65642e5c6e5c6e2323204775696465735c6e222c2022666f725f65616368223a207b22736f75726365223a2022696e626f782e637376222c20226b6579223a20226964222c20226669656c6473223a205b2274657874225d7d2c202276616c69646174696f6e5f736368656d61223a207b2274797065223a20226f626a656374222c202270726f70657274696573223a207b226c6162656c223a207b22656e756d223a205b22726566756e64222c20227368697070696e67225d7d7d2c20227265717569726564223a205b226c6162656c225d7d2c2022736176655f746f223a20227469636b657473222c2022707265636564656e7473223a207b227461626c65223a20227469636b657473222c20226d61746368223a205b2274657874225d2c2022616e73776572223a205b226c6162656c225d2c2022636f756e74223a20317d7d2c207b226964223a20227369676e5f6f6666222c202274797065223a202268756d616e5f696e707574222c20227175657374696f6e223a2022577269746520746865206469676573743f222c20226f7074696f6e73223a205b22796573222c20226e6f225d7d2c207b226964223a2022646967657374222c20226465736372697074696f6e223a2022232320476f616c5c6e53756d20757020746865206e6577207469636b6574732e5c6e5c6e232320496e707574735c6e41206d6573736167652e5c6e5c6e2323204f75747075745c6e54686520666f726d2e5c6e5c6e23232052756c65735c6e2d2042652062726965662e5c6e5c6e232320446f6e65207768656e5c6e49742069732066696c6c65642e5c6e5c6e2323204775696465735c6e222c2022636f6e746578745f646570656e64656e63696573223a205b22747269616765222c20227369676e5f6f6666225d7d5d7d0a', '0948e2329ccab359c36efafb20242b02015205c3b4c4d5296e16ac6ba447f05f', '0948e2329ccab359c36efafb20242b02015205c3b4c4d5296e16ac6ba447f05f', false, '2156656:838:1798593957770624027:1798593957770624027');
INSERT INTO hardwon_18009cd7035a4bd9.hw_files VALUES ('planning/step_config.json', '\x7b227374657073223a205b7b22737465705f6964223a2022747269616765222c20226167656e745f636f6e66696773223a207b22746f6f6c73223a205b5d7d7d2c207b22737465705f6964223a2022646967657374222c20226167656e745f636f6e66696773223a207b22746f6f6c73223a205b5d7d7d5d7d0a', '0643f57ed6d5299b7a18228cf833afac4a388ae85e60127c8b7545fb63010515', '0643f57ed6d5299b7a18228cf833afac4a388ae85e60127c8b7545fb63010515', false, '2156655:122:1798593957770487290:1798593957770487290');
INSERT INTO hardwon_18009cd7035a4bd9.hw_files VALUES ('soul/soul.md', '\x2320537570706f72740a0a2323204f626a6563746976650a536f72742074686520696e626f782e0a0a232320537563636573732043726974657269610a2d204e696e6520696e2074656e206c6162656c73206172652072696768742e0a', '5eab11926b8234c31ce2a4f784bca48a549a01b283ac7951705a2fe2033dba5a', '5eab11926b8234c31ce2a4f784bca48a549a01b283ac7951705a2fe2033dba5a', false, '2156660:93:1798593957770833870:1798593957770833870');
INSERT INTO hardwon_18009cd7035a4bd9.hw_files VALUES ('knowledgebase/notes/acme.md', '\x232061636d650a0a2d2041636d65207061797320696e20343520646179732e0a', '1385d8b5c7f29fc66fcda2a6e08b1acd6ad2bf13aaa60ffc6e4ce3baf5682b6d', '1385d8b5c7f29fc66fcda2a6e08b1acd6ad2bf13aaa60ffc6e4ce3baf5682b6d', false, '2156892:32:1798593965656253064:1798593965656253064');
INSERT INTO hardwon_18009cd7035a4bd9.hw_files VALUES ('knowledgebase/pitfalls.md', '\x232050697466616c6c730a0a2323232050462d3030313a20546f74616c73206c6f73652063656e74730a0a2d202a2a417265612a2a3a207372632f6d6f6e65792e70790a2d202a2a49737375652a2a3a20466c6f6174730a2d202a2a446174652a2a3a20323032362d31322d33300a2d202a2a5265636f726465642062792a2a3a206f776e65720a', '48bcf6f2b32cc460c2aa632ba0020c675e10ecb9049d45309bd4259dbd9c4a98', '48bcf6f2b32cc460c2aa632ba0020c675e10ecb9049d45309bd4259dbd9c4a98', false, '2156899:136:1798593965713935456:1798593965714584018');
INSERT INTO hardwon_18009cd7035a4bd9.hw_format VALUES ('4');
INSERT INTO hardwon_18009cd7035a4bd9.hw_inbox VALUES (1, 'question', '20261230-012557-e464fb', 'default', 'sign_off', 1, '', '2026-12-30T01:26:01.807Z', '{"question": "Write the digest?", "options": ["yes", "no"], "schema": null, "is_row": false}', '2026-12-30T01:26:02.017Z', '"yes"');
INSERT INTO hardwon_18009cd7035a4bd9.hw_inbox VALUES (2, 'question', '20261230-012608-366173', 'default', 'sign_off', 1, '', '2026-12-30T01:26:12.198Z', '{"question": "Write the digest?", "options": ["yes", "no"], "schema": null, "is_row": false}', NULL, NULL);
INSERT INTO hardwon_18009cd7035a4bd9.hw_jobs VALUES (1, 'proposals', 'proposal', 'proposed', '2026-12-30T01:26:15.380Z', NULL, NULL, NULL, NULL, 'fd49759cf93e5d83b40fe5e8', '{"author": {"actor": "builder", "run": null, "step": null}, "reason": "It needs the carrier''s page", "why": ["Step \"digest\" may now reach the network."], "files": {"planning/step_config.json": ["{\"steps\": [{\"step_id\": \"triage\", \"agent_configs\": {\"tools\": []}}, {\"step_id\": \"digest\", \"agent_configs\": {\"tools\": []}}]}\n", "{\n  \"steps\": [\n    {\n      \"step_id\": \"triage\",\n      \"agent_configs\": {\n        \"tools\": []\n      }\n    },\n    {\n      \"step_id\": \"digest\",\n      \"agent_configs\": {\n        \"tools\": [],\n        \"network\": true\n      }\n    }\n  ]\n}\n"], "planning/plan.json": ["{\"steps\": [{\"id\": \"triage\", \"description\": \"## Goal\\nLabel the message.\\n\\n## Inputs\\nA message.\\n\\n## Output\\nThe form.\\n\\n## Rules\\n- Be brief.\\n\\n## Done when\\nIt is filled.\\n\\n## Guides\\n\", \"for_each\": {\"source\": \"inbox.csv\", \"key\": \"id\", \"fields\": [\"text\"]}, \"validation_schema\": {\"type\": \"object\", \"properties\": {\"label\": {\"enum\": [\"refund\", \"shipping\"]}}, \"required\": [\"label\"]}, \"save_to\": \"tickets\", \"precedents\": {\"table\": \"tickets\", \"match\": [\"text\"], \"answer\": [\"label\"], \"count\": 1}}, {\"id\": \"sign_off\", \"type\": \"human_input\", \"question\": \"Write the digest?\", \"options\": [\"yes\", \"no\"]}, {\"id\": \"digest\", \"description\": \"## Goal\\nSum up the new tickets.\\n\\n## Inputs\\nA message.\\n\\n## Output\\nThe form.\\n\\n## Rules\\n- Be brief.\\n\\n## Done when\\nIt is filled.\\n\\n## Guides\\n\", \"context_dependencies\": [\"triage\", \"sign_off\"]}]}\n", "{\"steps\": [{\"id\": \"triage\", \"description\": \"## Goal\\nLabel the message.\\n\\n## Inputs\\nA message.\\n\\n## Output\\nThe form.\\n\\n## Rules\\n- Be brief.\\n\\n## Done when\\nIt is filled.\\n\\n## Guides\\n\", \"for_each\": {\"source\": \"inbox.csv\", \"key\": \"id\", \"fields\": [\"text\"]}, \"validation_schema\": {\"type\": \"object\", \"properties\": {\"label\": {\"enum\": [\"refund\", \"shipping\"]}}, \"required\": [\"label\"]}, \"save_to\": \"tickets\", \"precedents\": {\"table\": \"tickets\", \"match\": [\"text\"], \"answer\": [\"label\"], \"count\": 1}}, {\"id\": \"sign_off\", \"type\": \"human_input\", \"question\": \"Write the digest?\", \"options\": [\"yes\", \"no\"]}, {\"id\": \"digest\", \"description\": \"## Goal\\nSum up the new tickets.\\n\\n## Inputs\\nA message.\\n\\n## Output\\nThe form.\\n\\n## Rules\\n- Be brief.\\n\\n## Done when\\nIt is filled.\\n\\n## Guides\\n\", \"context_dependencies\": [\"triage\", \"sign_off\"]}]}\n"], "variables/variables.json": [null, null], "code/digest/main.py": [null, null]}, "stage": []}', NULL);
INSERT INTO hardwon_18009cd7035a4bd9.hw_passes VALUES (1, 'pulse-20261230-012613-0a1576', '2026-12-30T01:26:13.278Z', '[{"reviewer": "plan_drift_review", "state": "quiet", "why": "The plan has not changed.", "focus": []}, {"reviewer": "technical_review", "state": "quiet", "why": "No new run has had a failure, retries or a jump in cost.", "focus": []}, {"reviewer": "architecture_review", "state": "quiet", "why": "Health has no trigger.", "focus": []}, {"reviewer": "strategic_review", "state": "due", "why": "It was asked for.", "focus": []}]', '{"architecture_review": {"deferred": 0}, "causes": {"strategy:triage:8011be2544aad62c7caad6ea": "PUL-DC781A1E"}, "strategic_review": {"ended": "2026-12-30T01:26:12.296Z", "change": 21, "soul": "91446e27703b72e963035f0a"}}', '{"total_size": 267, "largest_size": 136, "steps_over_budget": 0, "dated_lines": 0, "duplicated_characters": 0, "architecture_runs": 0, "consolidations_applied": 0, "validation_rate_before": null, "validation_rate_after": null, "model_calls": 1, "tokens": 110, "usd": null, "calls_without_usd": 1}');
INSERT INTO hardwon_18009cd7035a4bd9.hw_row_edits VALUES (2, 0, '@saved/tickets/triage/default', '{"id": "01"}', NULL, '{"data": {"answer": {"label": "refund"}, "by": "model", "instructions": "974e94722637f3c24bc4cade", "passed": "f1c1a3363013f596a06bf290", "shown": "f3fefe14ff2c0a0d8968ed9d", "whole": "5cd5ebfeed2730be3bbc3e4b"}}');
INSERT INTO hardwon_18009cd7035a4bd9.hw_row_edits VALUES (2, 1, 'tickets', '{"id": "01"}', NULL, '{"data": {"id": "01", "text": "Please refund my order", "label": "refund"}, "by_step": ["label", "text"], "origin": {"by": "model", "model": "compat:fake", "answer": {"label": "refund"}, "run": "20261230-012557-e464fb", "step": "triage", "group": "default"}}');
INSERT INTO hardwon_18009cd7035a4bd9.hw_row_edits VALUES (3, 0, '@saved/tickets/triage/default', '{"id": "02"}', NULL, '{"data": {"answer": {"label": "refund"}, "by": "model", "instructions": "974e94722637f3c24bc4cade", "passed": "f1c1a3363013f596a06bf290", "shown": "99fa6c5385b0b56d32e6cf74", "whole": "e7778539b30c1b3dc8890b20"}}');
INSERT INTO hardwon_18009cd7035a4bd9.hw_row_edits VALUES (3, 1, 'tickets', '{"id": "02"}', NULL, '{"data": {"id": "02", "text": "I want a refund for this order", "label": "refund"}, "by_step": ["label", "text"], "origin": {"by": "model", "model": "compat:fake", "answer": {"label": "refund"}, "run": "20261230-012557-e464fb", "step": "triage", "group": "default"}}');
INSERT INTO hardwon_18009cd7035a4bd9.hw_row_edits VALUES (4, 0, '@saved/tickets/triage/default', '{"id": "03"}', NULL, '{"data": {"answer": {"label": "shipping"}, "by": "model", "instructions": "974e94722637f3c24bc4cade", "passed": "f1c1a3363013f596a06bf290", "shown": "39133ddc712f9840efce3aba", "whole": "f3a8d53d2de1de4a8e766a41"}}');
INSERT INTO hardwon_18009cd7035a4bd9.hw_row_edits VALUES (4, 1, 'tickets', '{"id": "03"}', NULL, '{"data": {"id": "03", "text": "Can I get my money back?", "label": "shipping"}, "by_step": ["label", "text"], "origin": {"by": "model", "model": "compat:fake", "answer": {"label": "shipping"}, "run": "20261230-012557-e464fb", "step": "triage", "group": "default"}}');
INSERT INTO hardwon_18009cd7035a4bd9.hw_row_edits VALUES (5, 0, '@saved/tickets/triage/default', '{"id": "04"}', NULL, '{"data": {"answer": {"label": "shipping"}, "by": "model", "instructions": "974e94722637f3c24bc4cade", "passed": "f1c1a3363013f596a06bf290", "shown": "c1228af3b8315caffeb98d99", "whole": "a02cf46ea91844fb6f698cc4"}}');
INSERT INTO hardwon_18009cd7035a4bd9.hw_row_edits VALUES (5, 1, 'tickets', '{"id": "04"}', NULL, '{"data": {"id": "04", "text": "Where is my parcel?", "label": "shipping"}, "by_step": ["label", "text"], "origin": {"by": "model", "model": "compat:fake", "answer": {"label": "shipping"}, "run": "20261230-012557-e464fb", "step": "triage", "group": "default"}}');
INSERT INTO hardwon_18009cd7035a4bd9.hw_row_edits VALUES (6, 0, '@saved/tickets/triage/default', '{"id": "05"}', NULL, '{"data": {"answer": {"label": "shipping"}, "by": "model", "instructions": "974e94722637f3c24bc4cade", "passed": "f1c1a3363013f596a06bf290", "shown": "5b98a714e927282ebf96722c", "whole": "c0127e45a4d024064c83c311"}}');
INSERT INTO hardwon_18009cd7035a4bd9.hw_row_edits VALUES (6, 1, 'tickets', '{"id": "05"}', NULL, '{"data": {"id": "05", "text": "My parcel has not arrived", "label": "shipping"}, "by_step": ["label", "text"], "origin": {"by": "model", "model": "compat:fake", "answer": {"label": "shipping"}, "run": "20261230-012557-e464fb", "step": "triage", "group": "default"}}');
INSERT INTO hardwon_18009cd7035a4bd9.hw_row_edits VALUES (7, 0, '@saved/tickets/triage/default', '{"id": "06"}', NULL, '{"data": {"answer": {"label": "shipping"}, "by": "model", "instructions": "974e94722637f3c24bc4cade", "passed": "f1c1a3363013f596a06bf290", "shown": "336a1d318e3f55b8a667082c", "whole": "c0c50ae113fae5b54db5cf97"}}');
INSERT INTO hardwon_18009cd7035a4bd9.hw_row_edits VALUES (7, 1, 'tickets', '{"id": "06"}', NULL, '{"data": {"id": "06", "text": "When will my parcel be delivered?", "label": "shipping"}, "by_step": ["label", "text"], "origin": {"by": "model", "model": "compat:fake", "answer": {"label": "shipping"}, "run": "20261230-012557-e464fb", "step": "triage", "group": "default"}}');
INSERT INTO hardwon_18009cd7035a4bd9.hw_row_edits VALUES (8, 0, 'tickets', '{"id": "03"}', '{"data": {"id": "03", "text": "Can I get my money back?", "label": "shipping"}, "by_step": ["label", "text"], "origin": {"by": "model", "model": "compat:fake", "answer": {"label": "shipping"}, "run": "20261230-012557-e464fb", "step": "triage", "group": "default"}}', '{"data": {"id": "03", "text": "Can I get my money back?", "label": "refund"}, "pinned": ["label"], "by_step": ["label", "text"], "origin": {"by": "model", "model": "compat:fake", "answer": {"label": "shipping"}, "run": "20261230-012557-e464fb", "step": "triage", "group": "default"}}');
INSERT INTO hardwon_18009cd7035a4bd9.hw_row_edits VALUES (9, 0, 'tickets', '{"id": "01"}', '{"data": {"id": "01", "text": "Please refund my order", "label": "refund"}, "by_step": ["label", "text"], "origin": {"by": "model", "model": "compat:fake", "answer": {"label": "refund"}, "run": "20261230-012557-e464fb", "step": "triage", "group": "default"}}', '{"data": {"id": "01", "text": "Please refund my order", "label": "refund"}, "pinned": ["label", "text"], "by_step": ["label", "text"], "origin": {"by": "model", "model": "compat:fake", "answer": {"label": "refund"}, "run": "20261230-012557-e464fb", "step": "triage", "group": "default"}}');
INSERT INTO hardwon_18009cd7035a4bd9.hw_row_edits VALUES (9, 1, 'tickets', '{"id": "02"}', '{"data": {"id": "02", "text": "I want a refund for this order", "label": "refund"}, "by_step": ["label", "text"], "origin": {"by": "model", "model": "compat:fake", "answer": {"label": "refund"}, "run": "20261230-012557-e464fb", "step": "triage", "group": "default"}}', '{"data": {"id": "02", "text": "I want a refund for this order", "label": "refund"}, "pinned": ["label", "text"], "by_step": ["label", "text"], "origin": {"by": "model", "model": "compat:fake", "answer": {"label": "refund"}, "run": "20261230-012557-e464fb", "step": "triage", "group": "default"}}');
INSERT INTO hardwon_18009cd7035a4bd9.hw_row_edits VALUES (9, 2, 'tickets', '{"id": "03"}', '{"data": {"id": "03", "text": "Can I get my money back?", "label": "refund"}, "pinned": ["label"], "by_step": ["label", "text"], "origin": {"by": "model", "model": "compat:fake", "answer": {"label": "shipping"}, "run": "20261230-012557-e464fb", "step": "triage", "group": "default"}}', '{"data": {"id": "03", "text": "Can I get my money back?", "label": "refund"}, "pinned": ["label", "text"], "by_step": ["label", "text"], "origin": {"by": "model", "model": "compat:fake", "answer": {"label": "shipping"}, "run": "20261230-012557-e464fb", "step": "triage", "group": "default"}}');
INSERT INTO hardwon_18009cd7035a4bd9.hw_row_edits VALUES (9, 3, 'tickets', '{"id": "04"}', '{"data": {"id": "04", "text": "Where is my parcel?", "label": "shipping"}, "by_step": ["label", "text"], "origin": {"by": "model", "model": "compat:fake", "answer": {"label": "shipping"}, "run": "20261230-012557-e464fb", "step": "triage", "group": "default"}}', '{"data": {"id": "04", "text": "Where is my parcel?", "label": "shipping"}, "pinned": ["label", "text"], "by_step": ["label", "text"], "origin": {"by": "model", "model": "compat:fake", "answer": {"label": "shipping"}, "run": "20261230-012557-e464fb", "step": "triage", "group": "default"}}');
INSERT INTO hardwon_18009cd7035a4bd9.hw_row_edits VALUES (9, 4, 'tickets', '{"id": "05"}', '{"data": {"id": "05", "text": "My parcel has not arrived", "label": "shipping"}, "by_step": ["label", "text"], "origin": {"by": "model", "model": "compat:fake", "answer": {"label": "shipping"}, "run": "20261230-012557-e464fb", "step": "triage", "group": "default"}}', '{"data": {"id": "05", "text": "My parcel has not arrived", "label": "shipping"}, "pinned": ["label", "text"], "by_step": ["label", "text"], "origin": {"by": "model", "model": "compat:fake", "answer": {"label": "shipping"}, "run": "20261230-012557-e464fb", "step": "triage", "group": "default"}}');
INSERT INTO hardwon_18009cd7035a4bd9.hw_row_edits VALUES (14, 0, '@lessons', '{"lesson": "179d117f1c21942b5ce19102"}', NULL, '{"data": {"time": "2026-12-30T01:26:05.680Z", "steps": []}}');
INSERT INTO hardwon_18009cd7035a4bd9.hw_row_edits VALUES (9, 5, 'tickets', '{"id": "06"}', '{"data": {"id": "06", "text": "When will my parcel be delivered?", "label": "shipping"}, "by_step": ["label", "text"], "origin": {"by": "model", "model": "compat:fake", "answer": {"label": "shipping"}, "run": "20261230-012557-e464fb", "step": "triage", "group": "default"}}', '{"data": {"id": "06", "text": "When will my parcel be delivered?", "label": "shipping"}, "pinned": ["label", "text"], "by_step": ["label", "text"], "origin": {"by": "model", "model": "compat:fake", "answer": {"label": "shipping"}, "run": "20261230-012557-e464fb", "step": "triage", "group": "default"}}');
INSERT INTO hardwon_18009cd7035a4bd9.hw_row_edits VALUES (16, 0, '@saved/tickets/triage/default', '{"id": "07"}', NULL, '{"data": {"answer": {"label": "shipping"}, "by": "precedents", "instructions": "974e94722637f3c24bc4cade", "shown": "c1228af3b8315caffeb98d99", "whole": "3e70d16c67f422012bc96e20"}}');
INSERT INTO hardwon_18009cd7035a4bd9.hw_row_edits VALUES (16, 1, 'tickets', '{"id": "07"}', NULL, '{"data": {"id": "07", "text": "Where is my parcel?", "label": "shipping"}, "by_step": ["label", "text"], "origin": {"by": "precedents", "precedents": ["04", "05", "06"], "confidence": 1.0, "run": "20261230-012605-956e0a", "step": "triage", "group": "default"}}');
INSERT INTO hardwon_18009cd7035a4bd9.hw_row_edits VALUES (17, 0, '@saved/tickets/triage/default', '{"id": "08"}', NULL, '{"data": {"answer": {"label": "refund"}, "by": "precedents", "instructions": "974e94722637f3c24bc4cade", "shown": "bbeadf6af1aa0bae184318d4", "whole": "1d826c35148a8e6812358f8b"}}');
INSERT INTO hardwon_18009cd7035a4bd9.hw_row_edits VALUES (17, 1, 'tickets', '{"id": "08"}', NULL, '{"data": {"id": "08", "text": "Please refund my order today", "label": "refund"}, "by_step": ["label", "text"], "origin": {"by": "precedents", "precedents": ["01", "02", "03"], "confidence": 0.857, "run": "20261230-012605-956e0a", "step": "triage", "group": "default"}}');
INSERT INTO hardwon_18009cd7035a4bd9.hw_row_edits VALUES (18, 0, '@saved/tickets/triage/default', '{"id": "09"}', NULL, '{"data": {"answer": {"label": "shipping"}, "by": "precedents", "instructions": "974e94722637f3c24bc4cade", "shown": "4dd34d7ad2e2710f68c4c2f1", "whole": "86e2afa003920a2e142d0996"}}');
INSERT INTO hardwon_18009cd7035a4bd9.hw_row_edits VALUES (18, 1, 'tickets', '{"id": "09"}', NULL, '{"data": {"id": "09", "text": "My parcel has still not arrived", "label": "shipping"}, "by_step": ["label", "text"], "origin": {"by": "precedents", "precedents": ["05", "04", "06"], "confidence": 0.857, "run": "20261230-012605-956e0a", "step": "triage", "group": "default"}}');
INSERT INTO hardwon_18009cd7035a4bd9.hw_row_edits VALUES (19, 0, '@saved/tickets/triage/default', '{"id": "10"}', NULL, '{"data": {"answer": {"label": "refund"}, "by": "precedents", "instructions": "974e94722637f3c24bc4cade", "shown": "9e55a55641ae3eb8dbc5c8a9", "whole": "c944eed5efaa358ab557ad1b"}}');
INSERT INTO hardwon_18009cd7035a4bd9.hw_row_edits VALUES (19, 1, 'tickets', '{"id": "10"}', NULL, '{"data": {"id": "10", "text": "I want a refund for that order", "label": "refund"}, "by_step": ["label", "text"], "origin": {"by": "precedents", "precedents": ["02", "01", "03"], "confidence": 0.857, "run": "20261230-012605-956e0a", "step": "triage", "group": "default"}}');
INSERT INTO hardwon_18009cd7035a4bd9.hw_row_edits VALUES (20, 0, 'tickets', '{"id": "10"}', '{"data": {"id": "10", "text": "I want a refund for that order", "label": "refund"}, "by_step": ["label", "text"], "origin": {"by": "precedents", "precedents": ["02", "01", "03"], "confidence": 0.857, "run": "20261230-012605-956e0a", "step": "triage", "group": "default"}}', '{"data": {"id": "10", "text": "I want a refund for that order", "label": "refund"}, "pinned": ["label", "text"], "by_step": ["label", "text"], "origin": {"by": "precedents", "precedents": ["02", "01", "03"], "confidence": 0.857, "run": "20261230-012605-956e0a", "step": "triage", "group": "default"}}');
INSERT INTO hardwon_18009cd7035a4bd9.hw_row_edits VALUES (21, 0, '@saved/tickets/triage/default', '{"id": "11"}', NULL, '{"data": {"answer": {"label": "shipping"}, "by": "model", "instructions": "974e94722637f3c24bc4cade", "passed": "f1c1a3363013f596a06bf290", "shown": "f1a87834a33ede3c6b46ab75", "whole": "545bf8de0893daac200aa8a1"}}');
INSERT INTO hardwon_18009cd7035a4bd9.hw_row_edits VALUES (21, 1, 'tickets', '{"id": "11"}', NULL, '{"data": {"id": "11", "text": "Do you sell gift cards in Tromsø?", "label": "shipping"}, "by_step": ["label", "text"], "origin": {"by": "model", "model": "compat:fake", "examples": ["04"], "lookup": {"answer": {"label": "shipping"}, "confidence": 0.0}, "answer": {"label": "shipping"}, "run": "20261230-012608-366173", "step": "triage", "group": "default"}}');
INSERT INTO hardwon_18009cd7035a4bd9.hw_rows VALUES (1, '@saved/tickets/triage/default', '{"id": "01"}', '{"answer": {"label": "refund"}, "by": "model", "instructions": "974e94722637f3c24bc4cade", "passed": "f1c1a3363013f596a06bf290", "shown": "f3fefe14ff2c0a0d8968ed9d", "whole": "5cd5ebfeed2730be3bbc3e4b"}', '{}', false);
INSERT INTO hardwon_18009cd7035a4bd9.hw_rows VALUES (3, '@saved/tickets/triage/default', '{"id": "02"}', '{"answer": {"label": "refund"}, "by": "model", "instructions": "974e94722637f3c24bc4cade", "passed": "f1c1a3363013f596a06bf290", "shown": "99fa6c5385b0b56d32e6cf74", "whole": "e7778539b30c1b3dc8890b20"}', '{}', false);
INSERT INTO hardwon_18009cd7035a4bd9.hw_rows VALUES (5, '@saved/tickets/triage/default', '{"id": "03"}', '{"answer": {"label": "shipping"}, "by": "model", "instructions": "974e94722637f3c24bc4cade", "passed": "f1c1a3363013f596a06bf290", "shown": "39133ddc712f9840efce3aba", "whole": "f3a8d53d2de1de4a8e766a41"}', '{}', false);
INSERT INTO hardwon_18009cd7035a4bd9.hw_rows VALUES (7, '@saved/tickets/triage/default', '{"id": "04"}', '{"answer": {"label": "shipping"}, "by": "model", "instructions": "974e94722637f3c24bc4cade", "passed": "f1c1a3363013f596a06bf290", "shown": "c1228af3b8315caffeb98d99", "whole": "a02cf46ea91844fb6f698cc4"}', '{}', false);
INSERT INTO hardwon_18009cd7035a4bd9.hw_rows VALUES (9, '@saved/tickets/triage/default', '{"id": "05"}', '{"answer": {"label": "shipping"}, "by": "model", "instructions": "974e94722637f3c24bc4cade", "passed": "f1c1a3363013f596a06bf290", "shown": "5b98a714e927282ebf96722c", "whole": "c0127e45a4d024064c83c311"}', '{}', false);
INSERT INTO hardwon_18009cd7035a4bd9.hw_rows VALUES (11, '@saved/tickets/triage/default', '{"id": "06"}', '{"answer": {"label": "shipping"}, "by": "model", "instructions": "974e94722637f3c24bc4cade", "passed": "f1c1a3363013f596a06bf290", "shown": "336a1d318e3f55b8a667082c", "whole": "c0c50ae113fae5b54db5cf97"}', '{}', false);
INSERT INTO hardwon_18009cd7035a4bd9.hw_rows VALUES (2, 'tickets', '{"id": "01"}', '{"id": "01", "text": "Please refund my order", "label": "refund"}', '{"pinned": ["label", "text"], "by_step": ["label", "text"], "origin": {"by": "model", "model": "compat:fake", "answer": {"label": "refund"}, "run": "20261230-012557-e464fb", "step": "triage", "group": "default"}}', true);
INSERT INTO hardwon_18009cd7035a4bd9.hw_rows VALUES (4, 'tickets', '{"id": "02"}', '{"id": "02", "text": "I want a refund for this order", "label": "refund"}', '{"pinned": ["label", "text"], "by_step": ["label", "text"], "origin": {"by": "model", "model": "compat:fake", "answer": {"label": "refund"}, "run": "20261230-012557-e464fb", "step": "triage", "group": "default"}}', true);
INSERT INTO hardwon_18009cd7035a4bd9.hw_rows VALUES (6, 'tickets', '{"id": "03"}', '{"id": "03", "text": "Can I get my money back?", "label": "refund"}', '{"pinned": ["label", "text"], "by_step": ["label", "text"], "origin": {"by": "model", "model": "compat:fake", "answer": {"label": "shipping"}, "run": "20261230-012557-e464fb", "step": "triage", "group": "default"}}', true);
INSERT INTO hardwon_18009cd7035a4bd9.hw_rows VALUES (8, 'tickets', '{"id": "04"}', '{"id": "04", "text": "Where is my parcel?", "label": "shipping"}', '{"pinned": ["label", "text"], "by_step": ["label", "text"], "origin": {"by": "model", "model": "compat:fake", "answer": {"label": "shipping"}, "run": "20261230-012557-e464fb", "step": "triage", "group": "default"}}', true);
INSERT INTO hardwon_18009cd7035a4bd9.hw_rows VALUES (10, 'tickets', '{"id": "05"}', '{"id": "05", "text": "My parcel has not arrived", "label": "shipping"}', '{"pinned": ["label", "text"], "by_step": ["label", "text"], "origin": {"by": "model", "model": "compat:fake", "answer": {"label": "shipping"}, "run": "20261230-012557-e464fb", "step": "triage", "group": "default"}}', true);
INSERT INTO hardwon_18009cd7035a4bd9.hw_rows VALUES (12, 'tickets', '{"id": "06"}', '{"id": "06", "text": "When will my parcel be delivered?", "label": "shipping"}', '{"pinned": ["label", "text"], "by_step": ["label", "text"], "origin": {"by": "model", "model": "compat:fake", "answer": {"label": "shipping"}, "run": "20261230-012557-e464fb", "step": "triage", "group": "default"}}', true);
INSERT INTO hardwon_18009cd7035a4bd9.hw_rows VALUES (20, '@lessons', '{"lesson": "179d117f1c21942b5ce19102"}', '{"time": "2026-12-30T01:26:05.680Z", "steps": []}', '{}', false);
INSERT INTO hardwon_18009cd7035a4bd9.hw_rows VALUES (21, '@saved/tickets/triage/default', '{"id": "07"}', '{"answer": {"label": "shipping"}, "by": "precedents", "instructions": "974e94722637f3c24bc4cade", "shown": "c1228af3b8315caffeb98d99", "whole": "3e70d16c67f422012bc96e20"}', '{}', false);
INSERT INTO hardwon_18009cd7035a4bd9.hw_rows VALUES (22, 'tickets', '{"id": "07"}', '{"id": "07", "text": "Where is my parcel?", "label": "shipping"}', '{"by_step": ["label", "text"], "origin": {"by": "precedents", "precedents": ["04", "05", "06"], "confidence": 1.0, "run": "20261230-012605-956e0a", "step": "triage", "group": "default"}}', false);
INSERT INTO hardwon_18009cd7035a4bd9.hw_rows VALUES (23, '@saved/tickets/triage/default', '{"id": "08"}', '{"answer": {"label": "refund"}, "by": "precedents", "instructions": "974e94722637f3c24bc4cade", "shown": "bbeadf6af1aa0bae184318d4", "whole": "1d826c35148a8e6812358f8b"}', '{}', false);
INSERT INTO hardwon_18009cd7035a4bd9.hw_rows VALUES (24, 'tickets', '{"id": "08"}', '{"id": "08", "text": "Please refund my order today", "label": "refund"}', '{"by_step": ["label", "text"], "origin": {"by": "precedents", "precedents": ["01", "02", "03"], "confidence": 0.857, "run": "20261230-012605-956e0a", "step": "triage", "group": "default"}}', false);
INSERT INTO hardwon_18009cd7035a4bd9.hw_rows VALUES (25, '@saved/tickets/triage/default', '{"id": "09"}', '{"answer": {"label": "shipping"}, "by": "precedents", "instructions": "974e94722637f3c24bc4cade", "shown": "4dd34d7ad2e2710f68c4c2f1", "whole": "86e2afa003920a2e142d0996"}', '{}', false);
INSERT INTO hardwon_18009cd7035a4bd9.hw_rows VALUES (26, 'tickets', '{"id": "09"}', '{"id": "09", "text": "My parcel has still not arrived", "label": "shipping"}', '{"by_step": ["label", "text"], "origin": {"by": "precedents", "precedents": ["05", "04", "06"], "confidence": 0.857, "run": "20261230-012605-956e0a", "step": "triage", "group": "default"}}', false);
INSERT INTO hardwon_18009cd7035a4bd9.hw_rows VALUES (27, '@saved/tickets/triage/default', '{"id": "10"}', '{"answer": {"label": "refund"}, "by": "precedents", "instructions": "974e94722637f3c24bc4cade", "shown": "9e55a55641ae3eb8dbc5c8a9", "whole": "c944eed5efaa358ab557ad1b"}', '{}', false);
INSERT INTO hardwon_18009cd7035a4bd9.hw_rows VALUES (28, 'tickets', '{"id": "10"}', '{"id": "10", "text": "I want a refund for that order", "label": "refund"}', '{"pinned": ["label", "text"], "by_step": ["label", "text"], "origin": {"by": "precedents", "precedents": ["02", "01", "03"], "confidence": 0.857, "run": "20261230-012605-956e0a", "step": "triage", "group": "default"}}', true);
INSERT INTO hardwon_18009cd7035a4bd9.hw_rows VALUES (30, '@saved/tickets/triage/default', '{"id": "11"}', '{"answer": {"label": "shipping"}, "by": "model", "instructions": "974e94722637f3c24bc4cade", "passed": "f1c1a3363013f596a06bf290", "shown": "f1a87834a33ede3c6b46ab75", "whole": "545bf8de0893daac200aa8a1"}', '{}', false);
INSERT INTO hardwon_18009cd7035a4bd9.hw_rows VALUES (31, 'tickets', '{"id": "11"}', '{"id": "11", "text": "Do you sell gift cards in Tromsø?", "label": "shipping"}', '{"by_step": ["label", "text"], "origin": {"by": "model", "model": "compat:fake", "examples": ["04"], "lookup": {"answer": {"label": "shipping"}, "confidence": 0.0}, "answer": {"label": "shipping"}, "run": "20261230-012608-366173", "step": "triage", "group": "default"}}', false);
INSERT INTO hardwon_18009cd7035a4bd9.hw_runs VALUES ('20261230-012608-366173', 'waiting', '2026-12-30T01:26:08.261Z', '2026-12-30T01:26:12.296Z', 1, false, false, '{"groups": ["default"], "step": null, "variables": {}, "model": null, "test": false, "redo": false, "last_success": {"default": "2026-12-30T01:25:57.978Z"}, "pulse": null, "first_items": [], "turn": null, "shared_segment": null}', '{"planning/plan.json": {"steps": [{"id": "triage", "description": "## Goal\nLabel the message.\n\n## Inputs\nA message.\n\n## Output\nThe form.\n\n## Rules\n- Be brief.\n\n## Done when\nIt is filled.\n\n## Guides\n", "for_each": {"source": "inbox.csv", "key": "id", "fields": ["text"]}, "validation_schema": {"type": "object", "properties": {"label": {"enum": ["refund", "shipping"]}}, "required": ["label"]}, "save_to": "tickets", "precedents": {"table": "tickets", "match": ["text"], "answer": ["label"], "count": 1}}, {"id": "sign_off", "type": "human_input", "question": "Write the digest?", "options": ["yes", "no"]}, {"id": "digest", "description": "## Goal\nSum up the new tickets.\n\n## Inputs\nA message.\n\n## Output\nThe form.\n\n## Rules\n- Be brief.\n\n## Done when\nIt is filled.\n\n## Guides\n", "context_dependencies": ["triage", "sign_off"]}]}, "planning/step_config.json": {"steps": [{"step_id": "triage", "agent_configs": {"tools": []}}, {"step_id": "digest", "agent_configs": {"tools": []}}]}, "db/schema.json": {"tables": {"tickets": {"key": ["id"]}}}}', NULL);
INSERT INTO hardwon_18009cd7035a4bd9.hw_runs VALUES ('20261230-012557-e464fb', 'completed', '2026-12-30T01:25:57.978Z', '2026-12-30T01:26:05.455Z', 2, false, false, '{"groups": ["default"], "step": null, "variables": {}, "model": null, "test": false, "redo": false, "last_success": {}, "pulse": null, "first_items": [], "turn": null, "shared_segment": null}', '{"planning/plan.json": {"steps": [{"id": "triage", "description": "## Goal\nLabel the message.\n\n## Inputs\nA message.\n\n## Output\nThe form.\n\n## Rules\n- Be brief.\n\n## Done when\nIt is filled.\n\n## Guides\n", "for_each": {"source": "inbox.csv", "key": "id", "fields": ["text"]}, "validation_schema": {"type": "object", "properties": {"label": {"enum": ["refund", "shipping"]}}, "required": ["label"]}, "save_to": "tickets", "precedents": {"table": "tickets", "match": ["text"], "answer": ["label"], "count": 1}}, {"id": "sign_off", "type": "human_input", "question": "Write the digest?", "options": ["yes", "no"]}, {"id": "digest", "description": "## Goal\nSum up the new tickets.\n\n## Inputs\nA message.\n\n## Output\nThe form.\n\n## Rules\n- Be brief.\n\n## Done when\nIt is filled.\n\n## Guides\n", "context_dependencies": ["triage", "sign_off"]}]}, "planning/step_config.json": {"steps": [{"step_id": "triage", "agent_configs": {"tools": []}}, {"step_id": "digest", "agent_configs": {"tools": []}}]}, "db/schema.json": {"tables": {"tickets": {"key": ["id"]}}}}', NULL);
INSERT INTO hardwon_18009cd7035a4bd9.hw_runs VALUES ('20261230-012605-956e0a', 'completed', '2026-12-30T01:26:05.760Z', '2026-12-30T01:26:08.112Z', 1, false, false, '{"groups": ["default"], "step": "triage", "variables": {}, "model": null, "test": false, "redo": false, "last_success": {"default": "2026-12-30T01:25:57.978Z"}, "pulse": null, "first_items": [], "turn": null, "shared_segment": null}', '{"planning/plan.json": {"steps": [{"id": "triage", "description": "## Goal\nLabel the message.\n\n## Inputs\nA message.\n\n## Output\nThe form.\n\n## Rules\n- Be brief.\n\n## Done when\nIt is filled.\n\n## Guides\n", "for_each": {"source": "inbox.csv", "key": "id", "fields": ["text"]}, "validation_schema": {"type": "object", "properties": {"label": {"enum": ["refund", "shipping"]}}, "required": ["label"]}, "save_to": "tickets", "precedents": {"table": "tickets", "match": ["text"], "answer": ["label"], "count": 1}}, {"id": "sign_off", "type": "human_input", "question": "Write the digest?", "options": ["yes", "no"]}, {"id": "digest", "description": "## Goal\nSum up the new tickets.\n\n## Inputs\nA message.\n\n## Output\nThe form.\n\n## Rules\n- Be brief.\n\n## Done when\nIt is filled.\n\n## Guides\n", "context_dependencies": ["triage", "sign_off"]}]}, "planning/step_config.json": {"steps": [{"step_id": "triage", "agent_configs": {"tools": []}}, {"step_id": "digest", "agent_configs": {"tools": []}}]}, "db/schema.json": {"tables": {"tickets": {"key": ["id"]}}}}', NULL);
INSERT INTO hardwon_18009cd7035a4bd9.hw_spend VALUES ('run:20261230-012557-e464fb', 770, 0);
INSERT INTO hardwon_18009cd7035a4bd9.hw_spend VALUES ('run:20261230-012608-366173', 110, 0);
INSERT INTO hardwon_18009cd7035a4bd9.hw_spend VALUES ('run:pulse-20261230-012613-0a1576', 110, 0);
INSERT INTO hardwon_18009cd7035a4bd9.hw_spend VALUES ('day:2026-12-30', 990, 0);
INSERT INTO hardwon_18009cd7035a4bd9.hw_spend VALUES ('pulse:pulse-20261230-012613-0a1576', 110, 0);
INSERT INTO hardwon_18009cd7035a4bd9.hw_units VALUES (1, '20261230-012557-e464fb', 'default', 'triage', 1, '{"id": "01"}', 'completed', '2026-12-30T01:26:01.578Z', 1, '[{"id": "01", "text": "Please refund my order", "label": "refund"}]', NULL, '{"by": "model", "model": "compat:fake", "answer": {"label": "refund"}, "notices": [], "handed": [{"path": "soul/soul.md", "delivery": "attached", "version": "5eab11926b82"}]}');
INSERT INTO hardwon_18009cd7035a4bd9.hw_units VALUES (2, '20261230-012557-e464fb', 'default', 'triage', 1, '{"id": "02"}', 'completed', '2026-12-30T01:26:01.621Z', 1, '[{"id": "02", "text": "I want a refund for this order", "label": "refund"}]', NULL, '{"by": "model", "model": "compat:fake", "answer": {"label": "refund"}, "notices": [], "handed": [{"path": "soul/soul.md", "delivery": "attached", "version": "5eab11926b82"}]}');
INSERT INTO hardwon_18009cd7035a4bd9.hw_units VALUES (3, '20261230-012557-e464fb', 'default', 'triage', 1, '{"id": "03"}', 'completed', '2026-12-30T01:26:01.667Z', 1, '[{"id": "03", "text": "Can I get my money back?", "label": "shipping"}]', NULL, '{"by": "model", "model": "compat:fake", "answer": {"label": "shipping"}, "notices": [], "handed": [{"path": "soul/soul.md", "delivery": "attached", "version": "5eab11926b82"}]}');
INSERT INTO hardwon_18009cd7035a4bd9.hw_units VALUES (4, '20261230-012557-e464fb', 'default', 'triage', 1, '{"id": "04"}', 'completed', '2026-12-30T01:26:01.707Z', 1, '[{"id": "04", "text": "Where is my parcel?", "label": "shipping"}]', NULL, '{"by": "model", "model": "compat:fake", "answer": {"label": "shipping"}, "notices": [], "handed": [{"path": "soul/soul.md", "delivery": "attached", "version": "5eab11926b82"}]}');
INSERT INTO hardwon_18009cd7035a4bd9.hw_units VALUES (5, '20261230-012557-e464fb', 'default', 'triage', 1, '{"id": "05"}', 'completed', '2026-12-30T01:26:01.732Z', 1, '[{"id": "05", "text": "My parcel has not arrived", "label": "shipping"}]', NULL, '{"by": "model", "model": "compat:fake", "answer": {"label": "shipping"}, "notices": [], "handed": [{"path": "soul/soul.md", "delivery": "attached", "version": "5eab11926b82"}]}');
INSERT INTO hardwon_18009cd7035a4bd9.hw_units VALUES (6, '20261230-012557-e464fb', 'default', 'triage', 1, '{"id": "06"}', 'completed', '2026-12-30T01:26:01.761Z', 1, '[{"id": "06", "text": "When will my parcel be delivered?", "label": "shipping"}]', NULL, '{"by": "model", "model": "compat:fake", "answer": {"label": "shipping"}, "notices": [], "handed": [{"path": "soul/soul.md", "delivery": "attached", "version": "5eab11926b82"}]}');
INSERT INTO hardwon_18009cd7035a4bd9.hw_units VALUES (7, '20261230-012557-e464fb', 'default', 'triage', 1, '', 'completed', '2026-12-30T01:26:01.788Z', 0, '[{"id": "01", "text": "Please refund my order", "label": "refund"}, {"id": "02", "text": "I want a refund for this order", "label": "refund"}, {"id": "03", "text": "Can I get my money back?", "label": "shipping"}, {"id": "04", "text": "Where is my parcel?", "label": "shipping"}, {"id": "05", "text": "My parcel has not arrived", "label": "shipping"}, {"id": "06", "text": "When will my parcel be delivered?", "label": "shipping"}]', NULL, '{"items": 6, "skipped": 0, "outdated": 0, "notices": []}');
INSERT INTO hardwon_18009cd7035a4bd9.hw_units VALUES (8, '20261230-012557-e464fb', 'default', 'sign_off', 1, '', 'completed', '2026-12-30T01:26:03.190Z', 0, '"yes"', NULL, '{"notices": []}');
INSERT INTO hardwon_18009cd7035a4bd9.hw_units VALUES (10, '20261230-012557-e464fb', 'default', 'digest', 1, '', 'completed', '2026-12-30T01:26:05.335Z', 1, '"Six tickets came."', NULL, '{"by": "model", "model": "compat:fake", "notices": [], "handed": [{"path": "soul/soul.md", "delivery": "attached", "version": "5eab11926b82"}]}');
INSERT INTO hardwon_18009cd7035a4bd9.hw_units VALUES (11, '20261230-012605-956e0a', 'default', 'triage', 1, '{"id": "07"}', 'completed', '2026-12-30T01:26:07.975Z', 0, '[{"id": "07", "text": "Where is my parcel?", "label": "shipping"}]', NULL, '{"by": "precedents", "precedents": ["04", "05", "06"], "confidence": 1.0, "carried": false}');
INSERT INTO hardwon_18009cd7035a4bd9.hw_units VALUES (12, '20261230-012605-956e0a', 'default', 'triage', 1, '{"id": "08"}', 'completed', '2026-12-30T01:26:07.994Z', 0, '[{"id": "08", "text": "Please refund my order today", "label": "refund"}]', NULL, '{"by": "precedents", "precedents": ["01", "02", "03"], "confidence": 0.857, "carried": false}');
INSERT INTO hardwon_18009cd7035a4bd9.hw_units VALUES (13, '20261230-012605-956e0a', 'default', 'triage', 1, '{"id": "09"}', 'completed', '2026-12-30T01:26:08.006Z', 0, '[{"id": "09", "text": "My parcel has still not arrived", "label": "shipping"}]', NULL, '{"by": "precedents", "precedents": ["05", "04", "06"], "confidence": 0.857, "carried": false}');
INSERT INTO hardwon_18009cd7035a4bd9.hw_units VALUES (14, '20261230-012605-956e0a', 'default', 'triage', 1, '{"id": "10"}', 'completed', '2026-12-30T01:26:08.013Z', 0, '[{"id": "10", "text": "I want a refund for that order", "label": "refund"}]', NULL, '{"by": "precedents", "precedents": ["02", "01", "03"], "confidence": 0.857, "carried": false}');
INSERT INTO hardwon_18009cd7035a4bd9.hw_units VALUES (15, '20261230-012605-956e0a', 'default', 'triage', 1, '', 'completed', '2026-12-30T01:26:08.054Z', 0, '[{"id": "07", "text": "Where is my parcel?", "label": "shipping"}, {"id": "08", "text": "Please refund my order today", "label": "refund"}, {"id": "09", "text": "My parcel has still not arrived", "label": "shipping"}, {"id": "10", "text": "I want a refund for that order", "label": "refund"}]', NULL, '{"items": 10, "skipped": 6, "outdated": 0, "notices": ["6 precedents. Tested against each other, 6 of 6 came out right. An answer is reused when it is at least 75% sure."]}');
INSERT INTO hardwon_18009cd7035a4bd9.hw_units VALUES (16, '20261230-012608-366173', 'default', 'triage', 1, '{"id": "11"}', 'completed', '2026-12-30T01:26:12.130Z', 1, '[{"id": "11", "text": "Do you sell gift cards in Troms\u00f8?", "label": "shipping"}]', NULL, '{"by": "model", "model": "compat:fake", "examples": ["04"], "lookup": {"answer": {"label": "shipping"}, "confidence": 0.0}, "answer": {"label": "shipping"}, "notices": [], "handed": [{"path": "soul/soul.md", "delivery": "attached", "version": "5eab11926b82"}, {"path": "learnings/_global/SKILL.md", "delivery": "attached", "version": "38bec5ce06aa"}]}');
INSERT INTO hardwon_18009cd7035a4bd9.hw_units VALUES (17, '20261230-012608-366173', 'default', 'triage', 1, '', 'completed', '2026-12-30T01:26:12.167Z', 0, '[{"id": "07", "text": "Where is my parcel?", "label": "shipping"}, {"id": "08", "text": "Please refund my order today", "label": "refund"}, {"id": "10", "text": "I want a refund for that order", "label": "refund"}, {"id": "11", "text": "Do you sell gift cards in Troms\u00f8?", "label": "shipping"}]', NULL, '{"items": 10, "skipped": 9, "outdated": 0, "notices": ["The output also has 3 items from runs that did not get to the end.", "7 precedents. Tested against each other, 7 of 7 came out right. An answer is reused when it is at least 75% sure."]}');
INSERT INTO hardwon_18009cd7035a4bd9.hw_units VALUES (18, '20261230-012608-366173', 'default', 'sign_off', 1, '', 'waiting', '2026-12-30T01:26:12.199Z', 0, 'null', NULL, '{"question": 2}');
INSERT INTO hardwon_18009cd7035a4bd9.pulse_decisions VALUES ('DEC-92B52BF7', 'PUL-DC781A1E', 'Labels overlap.
Apply this diff? Pulse did not apply it by itself:
- No failure can be reproduced, so a test cannot show that it helps.', '[{"id": "approve", "title": "Apply it", "edit": {"repair": {"kind": "rule", "subject": "triage", "text": "Money back means refund.", "moves": "", "replaces": ""}, "reason": "Pulse repaired PUL-DC781A1E: Labels overlap.\n\nSeen in the run.", "fields": {"description": "## Goal\nLabel the message.\n\n## Inputs\nA message.\n\n## Output\nThe form.\n\n## Rules\n- Be brief.\n- Money back means refund.\n\n## Done when\nIt is filled.\n\n## Guides\n"}, "config": {}, "files": {}, "doubts": ["No failure can be reproduced, so a test cannot show that it helps."], "base": "3f175a53e23d22007c6736b7"}, "files": [{"path": "planning/plan.json", "diff": "--- planning/plan.json\n+++ planning/plan.json\n@@ -1 +1,57 @@\n-{\"steps\": [{\"id\": \"triage\", \"description\": \"## Goal\\nLabel the message.\\n\\n## Inputs\\nA message.\\n\\n## Output\\nThe form.\\n\\n## Rules\\n- Be brief.\\n\\n## Done when\\nIt is filled.\\n\\n## Guides\\n\", \"for_each\": {\"source\": \"inbox.csv\", \"key\": \"id\", \"fields\": [\"text\"]}, \"validation_schema\": {\"type\": \"object\", \"properties\": {\"label\": {\"enum\": [\"refund\", \"shipping\"]}}, \"required\": [\"label\"]}, \"save_to\": \"tickets\", \"precedents\": {\"table\": \"tickets\", \"match\": [\"text\"], \"answer\": [\"label\"], \"count\": 1}}, {\"id\": \"sign_off\", \"type\": \"human_input\", \"question\": \"Write the digest?\", \"options\": [\"yes\", \"no\"]}, {\"id\": \"digest\", \"description\": \"## Goal\\nSum up the new tickets.\\n\\n## Inputs\\nA message.\\n\\n## Output\\nThe form.\\n\\n## Rules\\n- Be brief.\\n\\n## Done when\\nIt is filled.\\n\\n## Guides\\n\", \"context_dependencies\": [\"triage\", \"sign_off\"]}]}\n+{\n+  \"steps\": [\n+    {\n+      \"id\": \"triage\",\n+      \"description\": \"## Goal\\nLabel the message.\\n\\n## Inputs\\nA message.\\n\\n## Output\\nThe form.\\n\\n## Rules\\n- Be brief.\\n- Money back means refund.\\n\\n## Done when\\nIt is filled.\\n\\n## Guides\\n\",\n+      \"for_each\": {\n+        \"source\": \"inbox.csv\",\n+        \"key\": \"id\",\n+        \"fields\": [\n+          \"text\"\n+        ]\n+      },\n+      \"validation_schema\": {\n+        \"type\": \"object\",\n+        \"properties\": {\n+          \"label\": {\n+            \"enum\": [\n+              \"refund\",\n+              \"shipping\"\n+            ]\n+          }\n+        },\n+        \"required\": [\n+          \"label\"\n+        ]\n+      },\n+      \"save_to\": \"tickets\",\n+      \"precedents\": {\n+        \"table\": \"tickets\",\n+        \"match\": [\n+          \"text\"\n+        ],\n+        \"answer\": [\n+          \"label\"\n+        ],\n+        \"count\": 1\n+      }\n+    },\n+    {\n+      \"id\": \"sign_off\",\n+      \"type\": \"human_input\",\n+      \"question\": \"Write the digest?\",\n+      \"options\": [\n+        \"yes\",\n+        \"no\"\n+      ]\n+    },\n+    {\n+      \"id\": \"digest\",\n+      \"description\": \"## Goal\\nSum up the new tickets.\\n\\n## Inputs\\nA message.\\n\\n## Output\\nThe form.\\n\\n## Rules\\n- Be brief.\\n\\n## Done when\\nIt is filled.\\n\\n## Guides\\n\",\n+      \"context_dependencies\": [\n+        \"triage\",\n+        \"sign_off\"\n+      ]\n+    }\n+  ]\n+}"}]}, {"id": "reject", "title": "No, close it"}]', 'pending', NULL, '2026-12-30T01:26:15.290Z', NULL);
INSERT INTO hardwon_18009cd7035a4bd9.pulse_issues VALUES ('PUL-DC781A1E', 'REV-E997EBD5', 'Step "triage": Labels overlap.', 'Seen in the run.', 'open', '', '2026-12-30T01:26:15.284Z', '2026-12-30T01:26:15.284Z');
INSERT INTO hardwon_18009cd7035a4bd9.pulse_reviews VALUES ('REV-E997EBD5', 'pulse-20261230-012613-0a1576', 'strategic_review', 'completed', 'Looked.', '3 runs, 0 failed. 1 of 8 reviewed answers were corrected.
- 20261230-012557-e464fb, completed: items 6, from_model 6, from_precedents 0, failed 0, model_calls 7, tokens 770, usd unknown
- 20261230-012605-956e0a, completed: items 10, from_model 0, from_precedents 4, failed 0, model_calls 0, tokens 0, usd 0.0
- 20261230-012608-366173, waiting: items 10, from_model 1, from_precedents 0, failed 0, model_calls 1, tokens 110, usd unknown', '2026-12-30T01:26:15.282Z');
SELECT pg_catalog.setval('hardwon_18009cd7035a4bd9.hw_alerts_id_seq', 1, false);
SELECT pg_catalog.setval('hardwon_18009cd7035a4bd9.hw_calls_id_seq', 9, true);
SELECT pg_catalog.setval('hardwon_18009cd7035a4bd9.hw_changes_id_seq', 21, true);
SELECT pg_catalog.setval('hardwon_18009cd7035a4bd9.hw_effects_id_seq', 1, false);
SELECT pg_catalog.setval('hardwon_18009cd7035a4bd9.hw_inbox_id_seq', 2, true);
SELECT pg_catalog.setval('hardwon_18009cd7035a4bd9.hw_jobs_id_seq', 1, true);
SELECT pg_catalog.setval('hardwon_18009cd7035a4bd9.hw_passes_number_seq', 1, true);
SELECT pg_catalog.setval('hardwon_18009cd7035a4bd9.hw_rows_id_seq', 31, true);
SELECT pg_catalog.setval('hardwon_18009cd7035a4bd9.hw_units_id_seq', 18, true);
ALTER TABLE ONLY hardwon_18009cd7035a4bd9.hw_alerts
    ADD CONSTRAINT hw_alerts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY hardwon_18009cd7035a4bd9.hw_calls
    ADD CONSTRAINT hw_calls_pkey PRIMARY KEY (id);
ALTER TABLE ONLY hardwon_18009cd7035a4bd9.hw_changes
    ADD CONSTRAINT hw_changes_pkey PRIMARY KEY (id);
ALTER TABLE ONLY hardwon_18009cd7035a4bd9.hw_copies
    ADD CONSTRAINT hw_copies_pkey PRIMARY KEY (path);
ALTER TABLE ONLY hardwon_18009cd7035a4bd9.hw_effects
    ADD CONSTRAINT hw_effects_pkey PRIMARY KEY (id);
ALTER TABLE ONLY hardwon_18009cd7035a4bd9.hw_file_edits
    ADD CONSTRAINT hw_file_edits_pkey PRIMARY KEY (change_id, path);
ALTER TABLE ONLY hardwon_18009cd7035a4bd9.hw_files
    ADD CONSTRAINT hw_files_pkey PRIMARY KEY (path);
ALTER TABLE ONLY hardwon_18009cd7035a4bd9.hw_format
    ADD CONSTRAINT hw_format_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY hardwon_18009cd7035a4bd9.hw_imported
    ADD CONSTRAINT hw_imported_pkey PRIMARY KEY (source);
ALTER TABLE ONLY hardwon_18009cd7035a4bd9.hw_inbox
    ADD CONSTRAINT hw_inbox_pkey PRIMARY KEY (id);
ALTER TABLE ONLY hardwon_18009cd7035a4bd9.hw_jobs
    ADD CONSTRAINT hw_jobs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY hardwon_18009cd7035a4bd9.hw_once
    ADD CONSTRAINT hw_once_pkey PRIMARY KEY (key);
ALTER TABLE ONLY hardwon_18009cd7035a4bd9.hw_passes
    ADD CONSTRAINT hw_passes_pkey PRIMARY KEY (number);
ALTER TABLE ONLY hardwon_18009cd7035a4bd9.hw_row_edits
    ADD CONSTRAINT hw_row_edits_pkey PRIMARY KEY (change_id, "position");
ALTER TABLE ONLY hardwon_18009cd7035a4bd9.hw_rows
    ADD CONSTRAINT hw_rows_pkey PRIMARY KEY (id);
ALTER TABLE ONLY hardwon_18009cd7035a4bd9.hw_runs
    ADD CONSTRAINT hw_runs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY hardwon_18009cd7035a4bd9.hw_slots
    ADD CONSTRAINT hw_slots_pkey PRIMARY KEY (schedule, slot);
ALTER TABLE ONLY hardwon_18009cd7035a4bd9.hw_spend
    ADD CONSTRAINT hw_spend_pkey PRIMARY KEY (scope);
ALTER TABLE ONLY hardwon_18009cd7035a4bd9.hw_units
    ADD CONSTRAINT hw_units_pkey PRIMARY KEY (id);
ALTER TABLE ONLY hardwon_18009cd7035a4bd9.hw_workers
    ADD CONSTRAINT hw_workers_pkey PRIMARY KEY (id);
ALTER TABLE ONLY hardwon_18009cd7035a4bd9.pulse_decisions
    ADD CONSTRAINT pulse_decisions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY hardwon_18009cd7035a4bd9.pulse_issues
    ADD CONSTRAINT pulse_issues_pkey PRIMARY KEY (id);
ALTER TABLE ONLY hardwon_18009cd7035a4bd9.pulse_reviews
    ADD CONSTRAINT pulse_reviews_pkey PRIMARY KEY (id);
CREATE INDEX ix_hw_alerts_due ON hardwon_18009cd7035a4bd9.hw_alerts USING btree (status, next_try);
CREATE UNIQUE INDEX ix_hw_alerts_key ON hardwon_18009cd7035a4bd9.hw_alerts USING btree (key);
CREATE INDEX ix_hw_alerts_run ON hardwon_18009cd7035a4bd9.hw_alerts USING btree (run);
CREATE INDEX ix_hw_calls_run ON hardwon_18009cd7035a4bd9.hw_calls USING btree (run);
CREATE INDEX ix_hw_changes_run ON hardwon_18009cd7035a4bd9.hw_changes USING btree (run);
CREATE INDEX ix_hw_effects_status ON hardwon_18009cd7035a4bd9.hw_effects USING btree (status, mark);
CREATE INDEX ix_hw_effects_unit ON hardwon_18009cd7035a4bd9.hw_effects USING btree (step, group_name, item, open);
CREATE INDEX ix_hw_file_edits_path ON hardwon_18009cd7035a4bd9.hw_file_edits USING btree (path, change_id);
CREATE INDEX ix_hw_files_unplaced ON hardwon_18009cd7035a4bd9.hw_files USING btree (unplaced);
CREATE INDEX ix_hw_inbox_run ON hardwon_18009cd7035a4bd9.hw_inbox USING btree (run, step);
CREATE INDEX ix_hw_jobs_queue ON hardwon_18009cd7035a4bd9.hw_jobs USING btree (status, queue, id);
CREATE INDEX ix_hw_jobs_run ON hardwon_18009cd7035a4bd9.hw_jobs USING btree (run);
CREATE INDEX ix_hw_once_effect ON hardwon_18009cd7035a4bd9.hw_once USING btree (effect);
CREATE INDEX ix_hw_row_edits_table ON hardwon_18009cd7035a4bd9.hw_row_edits USING btree (table_name, change_id);
CREATE UNIQUE INDEX ix_hw_rows_key ON hardwon_18009cd7035a4bd9.hw_rows USING btree (table_name, key);
CREATE INDEX ix_hw_rows_order ON hardwon_18009cd7035a4bd9.hw_rows USING btree (table_name, id);
CREATE INDEX ix_hw_runs_started ON hardwon_18009cd7035a4bd9.hw_runs USING btree (started);
CREATE INDEX ix_hw_slots_due ON hardwon_18009cd7035a4bd9.hw_slots USING btree (due);
CREATE UNIQUE INDEX ix_hw_units_key ON hardwon_18009cd7035a4bd9.hw_units USING btree (run, group_name, step, visit, item);
CREATE INDEX ix_hw_units_latest ON hardwon_18009cd7035a4bd9.hw_units USING btree (step, group_name, item, id);
CREATE INDEX ix_pulse_decisions_issue_id ON hardwon_18009cd7035a4bd9.pulse_decisions USING btree (issue_id);
CREATE INDEX ix_pulse_reviews_created_at ON hardwon_18009cd7035a4bd9.pulse_reviews USING btree (created_at);
CREATE TRIGGER hw_pulse_decisions_insert_3 BEFORE INSERT ON hardwon_18009cd7035a4bd9.pulse_decisions FOR EACH ROW EXECUTE FUNCTION hardwon_18009cd7035a4bd9.hw_pulse_decisions_insert_3();
CREATE TRIGGER hw_pulse_decisions_insert_4 BEFORE INSERT ON hardwon_18009cd7035a4bd9.pulse_decisions FOR EACH ROW EXECUTE FUNCTION hardwon_18009cd7035a4bd9.hw_pulse_decisions_insert_4();
CREATE TRIGGER hw_pulse_decisions_update_3 BEFORE UPDATE ON hardwon_18009cd7035a4bd9.pulse_decisions FOR EACH ROW EXECUTE FUNCTION hardwon_18009cd7035a4bd9.hw_pulse_decisions_update_3();
CREATE TRIGGER hw_pulse_decisions_update_4 BEFORE UPDATE ON hardwon_18009cd7035a4bd9.pulse_decisions FOR EACH ROW EXECUTE FUNCTION hardwon_18009cd7035a4bd9.hw_pulse_decisions_update_4();
CREATE TRIGGER hw_pulse_issues_delete_2 BEFORE DELETE ON hardwon_18009cd7035a4bd9.pulse_issues FOR EACH ROW EXECUTE FUNCTION hardwon_18009cd7035a4bd9.hw_pulse_issues_delete_2();
CREATE TRIGGER hw_pulse_issues_insert_0 BEFORE INSERT ON hardwon_18009cd7035a4bd9.pulse_issues FOR EACH ROW EXECUTE FUNCTION hardwon_18009cd7035a4bd9.hw_pulse_issues_insert_0();
CREATE TRIGGER hw_pulse_issues_update_0 BEFORE UPDATE ON hardwon_18009cd7035a4bd9.pulse_issues FOR EACH ROW EXECUTE FUNCTION hardwon_18009cd7035a4bd9.hw_pulse_issues_update_0();
CREATE TRIGGER hw_pulse_issues_update_1 BEFORE UPDATE ON hardwon_18009cd7035a4bd9.pulse_issues FOR EACH ROW EXECUTE FUNCTION hardwon_18009cd7035a4bd9.hw_pulse_issues_update_1();
ALTER TABLE ONLY hardwon_18009cd7035a4bd9.pulse_decisions
    ADD CONSTRAINT pulse_decisions_issue_id_fkey FOREIGN KEY (issue_id) REFERENCES hardwon_18009cd7035a4bd9.pulse_issues(id);
ALTER TABLE ONLY hardwon_18009cd7035a4bd9.pulse_issues
    ADD CONSTRAINT pulse_issues_review_id_fkey FOREIGN KEY (review_id) REFERENCES hardwon_18009cd7035a4bd9.pulse_reviews(id);
