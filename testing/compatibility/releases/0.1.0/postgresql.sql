CREATE TABLE IF NOT EXISTS semel_records (
    stamp      bigint  NOT NULL,
    created_at bigint  NOT NULL,
    deadline   bigint  NOT NULL,
    completed  boolean NOT NULL,
    id         bytea   PRIMARY KEY,
    header     bytea   NOT NULL,
    payload    bytea   NOT NULL
) WITH (autovacuum_vacuum_scale_factor = 0.02, autovacuum_vacuum_threshold = 10000);
CREATE INDEX IF NOT EXISTS semel_records_unfinished ON semel_records (deadline) WHERE NOT completed;
CREATE INDEX IF NOT EXISTS semel_records_completed ON semel_records (deadline) WHERE completed;
CREATE TABLE IF NOT EXISTS semel_leases (
    name     bytea  PRIMARY KEY,
    holder   bigint,
    token    bigint NOT NULL,
    mark     bigint NOT NULL,
    deadline bigint NOT NULL
);
CREATE TABLE IF NOT EXISTS semel_counters (
    name  bytea  PRIMARY KEY,
    total bigint NOT NULL
);
CREATE TABLE IF NOT EXISTS semel_version (version integer PRIMARY KEY);
INSERT INTO semel_version (version) VALUES (1) ON CONFLICT DO NOTHING;
CREATE TABLE IF NOT EXISTS semel_outbox (
    seq        bigint  GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    lane       bigint  NOT NULL,
    created_at bigint  NOT NULL,
    retry_at   bigint  NOT NULL DEFAULT 0,
    failures   integer NOT NULL DEFAULT 0,
    held       boolean NOT NULL DEFAULT FALSE,
    rationed   boolean NOT NULL DEFAULT FALSE,
    message_id bytea   NOT NULL,
    topic      text    NOT NULL,
    reason     bytea,
    body       bytea   NOT NULL
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 10000, vacuum_truncate = false);
CREATE INDEX IF NOT EXISTS semel_outbox_ready ON semel_outbox (seq) WHERE NOT held;
CREATE INDEX IF NOT EXISTS semel_outbox_held ON semel_outbox (lane, seq) WHERE held;
CREATE TABLE IF NOT EXISTS semel_outbox_version (version integer PRIMARY KEY);
INSERT INTO semel_outbox_version (version) VALUES (1) ON CONFLICT DO NOTHING;

-- declined | default | pay | Declinedno funds
INSERT INTO semel_records (stamp, created_at, deadline, completed, id, header, payload)
VALUES (-8990657606496655120, 1577836799648, 4920277674199, true, '\xd9cbd4d85afb66e2998f7dacbfdaeede6465636c696e6564', '\x010764656661756c740370617920e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b8550000808890ccee5a000000000000000000', '\x02084465636c696e65646e6f2066756e6473');

-- killed | default | pay | order 18
INSERT INTO semel_records (stamp, created_at, deadline, completed, id, header, payload)
VALUES (-7327315731009317543, 1577836799659, 1577836829659, false, '\xd9cbd4d85afb66e2998f7dacbfdaeede6b696c6c6564', '\x010764656661756c740370617920ab7b3d770d41fb4f23468df339084f564ed250cc1b2ccc8ad2f9064814e2b31400086f72646572203138808890ccee5a00c4b291c689eeaa8cfc0100000000000000', '\x');

-- too-large | default | pay
INSERT INTO semel_records (stamp, created_at, deadline, completed, id, header, payload)
VALUES (-6299313917047147343, 1577836799641, 4920277674194, true, '\xd9cbd4d85afb66e2998f7dacbfdaeede746f6f2d6c61726765', '\x010764656661756c740370617920e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b8550000808890ccee5a000000000000000000', '\x03');

-- event-1 | default | inbox:billing v
INSERT INTO semel_records (stamp, created_at, deadline, completed, id, header, payload)
VALUES (-6056635607958982789, 1577836799755, 4920277674304, true, '\x176e070fdd40d9e9785b71889355c0186576656e742d31', '\x010764656661756c740d696e626f783a62696c6c696e67207692c3ad3540bb803c020b3aee66cd8887123234ea0c6e7143c0add73ff431ed0000808890ccee5a000000000000000000', '\x01');

-- p:between-steps | default | fulfil | >0dT | .the work threw java.lang.IllegalStateException | charge | receipt 1
INSERT INTO semel_records (stamp, created_at, deadline, completed, id, header, payload)
VALUES (-5663973855521979966, 1577836799663, 1577836799667, false, '\x6faa76d686fd3141adbe0befe0e0703a6265747765656e2d7374657073', '\x010764656661756c740666756c66696c20ea48eb239af9de3b036759dd3e306454f8509b22ca0bc03b7893ede7be71989f0000808890ccee5a01eea2e5bab9dce7c33800012e74686520776f726b207468726577206a6176612e6c616e672e496c6c6567616c5374617465457863657074696f6e00000000', '\x066368617267650a00726563656970742031');

-- null | default | pay
INSERT INTO semel_records (stamp, created_at, deadline, completed, id, header, payload)
VALUES (-3607970227597639566, 1577836799634, 4920277674186, true, '\xd9cbd4d85afb66e2998f7dacbfdaeede6e756c6c', '\x010764656661756c740370617920e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b8550000808890ccee5a000000000000000000', '\x01');

-- -paid | billing | pay | GE$j | receipt 2
INSERT INTO semel_records (stamp, created_at, deadline, completed, id, header, payload)
VALUES (-916626538148131789, 1577836799629, 4920277674180, true, '\xa96c06d12928559bc269e4d4b7ded82d7061696420c3a9e4b880f09f9880', '\x010762696c6c696e670370617920bcb6034fa833b523edd35f8a13014e281e4745246a0cf7e3f37f8b11c887d23d109e8e7b5c63fdf9affc077ab97f03e19400808890ccee5a000000000000000000', '\x00726563656970742032');

-- out-of-stock | default | place-order | Declinednone left
INSERT INTO semel_records (stamp, created_at, deadline, completed, id, header, payload)
VALUES (989393646427370342, 1577836799738, 4920277674287, true, '\xe204eda8a12feeb239fbe5d4833662bd6f75742d6f662d73746f636b', '\x010764656661756c740b706c6163652d6f7264657220e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b8550000808890ccee5a000000000000000000', '\x02084465636c696e65646e6f6e65206c656674');

-- F+)] | paid | default | pay | GE$j | receipt 1
INSERT INTO semel_records (stamp, created_at, deadline, completed, id, header, payload)
VALUES (1774717151301375988, 1577836799616, 4920277674174, true, '\x462b295d1a1cf1cca4a6a86de876987f7061696420c3a9e4b880f09f9880', '\x010764656661756c740370617920bcb6034fa833b523edd35f8a13014e281e4745246a0cf7e3f37f8b11c887d23d10f12bc6df0d9ec346bfe64d9b14a5bf4500808890ccee5a000000000000000000', '\x00726563656970742031');

-- 2mail-2 | default | inbox:mailer | O"w2 | .the work threw java.lang.IllegalStateException
INSERT INTO semel_records (stamp, created_at, deadline, completed, id, header, payload)
VALUES (2017395460389540542, 1577836799687, 1577836799691, false, '\x04c0f300c0554a9349247c99c8c2da326d61696c2d32', '\x010764656661756c740c696e626f783a6d61696c657220bd1f221089bba629cea9620ef70a97b2b321f0aa55ba8e339bc14f2277328da80000808890ccee5a0094b5b0eb88e191c8df0100002e74686520776f726b207468726577206a6176612e6c616e672e496c6c6567616c5374617465457863657074696f6e00000000', '\x');

-- placed | default | place-order | >0dT | order 1
INSERT INTO semel_records (stamp, created_at, deadline, completed, id, header, payload)
VALUES (3680737335876878119, 1577836799734, 4920277674283, true, '\x41bcc917e01205af1f8f6dad06c25085706c61636564', '\x010764656661756c740b706c6163652d6f7264657220ea48eb239af9de3b036759dd3e306454f8509b22ca0bc03b7893ede7be71989f0000808890ccee5a000000000000000000', '\x006f726465722031');

-- to-be-undone | default | checkout | .the work threw java.lang.IllegalStateException | reserve | reservation 1 | charge | Declinedno funds
INSERT INTO semel_records (stamp, created_at, deadline, completed, id, header, payload)
VALUES (4316077397402045496, 1577836799759, 1577836799767, false, '\xd4b6c8540ea603a4e29e4611563fe8c3746f2d62652d756e646f6e65', '\x010764656661756c7408636865636b6f757420cc3418f29f917a65a233dfaa1590ae51a85575dfb12d7593c7550b10a397dcf40000808890ccee5a01cfbfa596f09c9ae82400022e74686520776f726b207468726577206a6176612e6c616e672e496c6c6567616c5374617465457863657074696f6e00000000', '\x07726573657276650e007265736572766174696f6e2031066368617267651202084465636c696e65646e6f2066756e6473');

-- 2mail-1 | default | inbox:mailer sQ
INSERT INTO semel_records (stamp, created_at, deadline, completed, id, header, payload)
VALUES (4708739149839048319, 1577836799681, 4920277674235, true, '\x04c0f300c0554a9349247c99c8c2da326d61696c2d31', '\x010764656661756c740c696e626f783a6d61696c6572207351e9b97cd1a7b7da6fa9d1ca1401d10ae34495b35772f51dd6af1dd23319470000808890ccee5a000000000000000000', '\x01');

-- event-2 | default | inbox:billing ?
INSERT INTO semel_records (stamp, created_at, deadline, completed, id, header, payload)
VALUES (5344079211364215696, 1577836799755, 4920277674304, true, '\x176e070fdd40d9e9785b71889355c0186576656e742d32', '\x010764656661756c740d696e626f783a62696c6c696e67203fc4ccfe745870e2c0d99f71f30ff0656c8dedd41cc1d7d3d376b0dbe685e2f30000808890ccee5a000000000000000000', '\x01');

-- F+)] | threw | default | pay | .the work threw java.lang.IllegalStateException
INSERT INTO semel_records (stamp, created_at, deadline, completed, id, header, payload)
VALUES (6764742777763388719, 1577836799651, 1577836799653, false, '\x462b295d1a1cf1cca4a6a86de876987f7468726577', '\x010764656661756c7403706179200d337e73a80607d65a44875ff97e61c747dd949f46fc228414574673c121e2140000808890ccee5a0085ca93d7c1c88fb92100002e74686520776f726b207468726577206a6176612e6c616e672e496c6c6567616c5374617465457863657074696f6e00000000', '\x');

-- p:inside-a-step | default | fulfil | /&:3U(a | ship | .the work threw java.lang.IllegalStateException | charge | receipt 2
INSERT INTO semel_records (stamp, created_at, deadline, completed, id, header, payload)
VALUES (7400082839288556096, 1577836799668, 1577836799678, false, '\x6faa76d686fd3141adbe0befe0e0703a696e736964652d612d73746570', '\x010764656661756c740666756c66696c20df29ce76246cde7884543ecae78ed7b7016aca147b8e4c1b2f263a33552861a30000808890ccee5a01d7fbb69eb1f0bfce4f0473686970012e74686520776f726b207468726577206a6176612e6c616e672e496c6c6567616c5374617465457863657074696f6e00000000', '\x066368617267650a00726563656970742032');

-- lock:7:default:abandoned
INSERT INTO semel_leases (name, holder, token, mark, deadline)
VALUES ('\x6c6f636b3a373a64656661756c743a6162616e646f6e6564', 6372081025326385896, 1, 0, 1577836829706);

-- lock:7:default:relay:semel_outbox
INSERT INTO semel_leases (name, holder, token, mark, deadline)
VALUES ('\x6c6f636b3a373a64656661756c743a72656c61793a73656d656c5f6f7574626f78', null, 1, 0, 1577836809789);

-- lock:7:default:released
INSERT INTO semel_leases (name, holder, token, mark, deadline)
VALUES ('\x6c6f636b3a373a64656661756c743a72656c6561736564', null, 1, 0, 1577836829701);

-- snowflake/closed/0
INSERT INTO semel_leases (name, holder, token, mark, deadline)
VALUES ('\x736e6f77666c616b652f636c6f7365642f30', null, 1, 33067924196455726, 1577836829718);

-- snowflake/killed/0
INSERT INTO semel_leases (name, holder, token, mark, deadline)
VALUES ('\x736e6f77666c616b652f6b696c6c65642f30', 514209543234071455, 1, 33067924196425728, 1577836829723);

-- sequence/7/default/orders
INSERT INTO semel_counters (name, total)
VALUES ('\x73657175656e63652f372f64656661756c742f6f7264657273', 10099);

-- sequence/7/default/tickets
INSERT INTO semel_counters (name, total)
VALUES ('\x73657175656e63652f372f64656661756c742f7469636b657473', 500);

-- snowflake/closed/epoch
INSERT INTO semel_counters (name, total)
VALUES ('\x736e6f77666c616b652f636c6f7365642f65706f6368', 1735689600000);

-- snowflake/closed/layout
INSERT INTO semel_counters (name, total)
VALUES ('\x736e6f77666c616b652f636c6f7365642f6c61796f7574', 141050512);

-- snowflake/killed/epoch
INSERT INTO semel_counters (name, total)
VALUES ('\x736e6f77666c616b652f6b696c6c65642f65706f6368', 1735689600000);

-- snowflake/killed/layout
INSERT INTO semel_counters (name, total)
VALUES ('\x736e6f77666c616b652f6b696c6c65642f6c61796f7574', 141050512);

-- blocked | too large | blocked | orders | order-1 | placed
INSERT INTO semel_outbox (lane, created_at, retry_at, failures, held, rationed, message_id, topic, reason, body)
VALUES (7376971687838467911, 1577836799787, 1577836859798, 1, true, true, '\x626c6f636b6564', 'orders', '\x746f6f206c61726765', '\x0100000007626c6f636b6564000000066f7264657273000000076f726465722d3100000006706c61636564');

-- behind | behind | orders | order-1 | paid
INSERT INTO semel_outbox (lane, created_at, retry_at, failures, held, rationed, message_id, topic, reason, body)
VALUES (7376971687838467911, 1577836799891, 0, 0, true, false, '\x626568696e64', 'orders', null, '\x0100000006626568696e64000000066f7264657273000000076f726465722d310000000470616964');

-- with-headers | with-headers | mail | user-7 | trace | trace
INSERT INTO semel_outbox (lane, created_at, retry_at, failures, held, rationed, message_id, topic, reason, body)
VALUES (-1910333719247533001, 1577836799997, 0, 0, false, false, '\x776974682d68656164657273', 'mail', null, '\x010000000c776974682d68656164657273000000046d61696c00000006757365722d370000000668c3a96c6c6f00000005747261636500000001610000000574726163650000000162');

-- empty | empty | mail
INSERT INTO semel_outbox (lane, created_at, retry_at, failures, held, rationed, message_id, topic, reason, body)
VALUES (40733235749066365, 1577836799999, 0, 0, false, false, '\x656d707479', 'mail', null, '\x0100000005656d707479000000046d61696cffffffffffffffff');
