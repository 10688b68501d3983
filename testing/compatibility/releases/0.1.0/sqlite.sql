CREATE TABLE IF NOT EXISTS semel_records (
    id         BLOB    NOT NULL PRIMARY KEY,
    stamp      INTEGER NOT NULL,
    completed  INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    deadline   INTEGER NOT NULL,
    header     BLOB    NOT NULL,
    payload    BLOB    NOT NULL
);
CREATE INDEX IF NOT EXISTS semel_records_unfinished ON semel_records (deadline, id) WHERE completed = FALSE;
CREATE INDEX IF NOT EXISTS semel_records_completed ON semel_records (deadline) WHERE completed = TRUE;
CREATE TABLE IF NOT EXISTS semel_leases (
    name     BLOB    NOT NULL PRIMARY KEY,
    holder   INTEGER,
    token    INTEGER NOT NULL,
    mark     INTEGER NOT NULL,
    deadline INTEGER NOT NULL
);
CREATE TABLE IF NOT EXISTS semel_counters (
    name  BLOB    NOT NULL PRIMARY KEY,
    total INTEGER NOT NULL
);
CREATE TABLE IF NOT EXISTS semel_version (version INTEGER NOT NULL PRIMARY KEY);
INSERT INTO semel_version (version) VALUES (1) ON CONFLICT DO NOTHING;
CREATE TABLE IF NOT EXISTS semel_outbox (
    seq        INTEGER PRIMARY KEY AUTOINCREMENT,
    lane       INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    retry_at   INTEGER NOT NULL DEFAULT 0,
    failures   INTEGER NOT NULL DEFAULT 0,
    held       INTEGER NOT NULL DEFAULT 0,
    rationed   INTEGER NOT NULL DEFAULT 0,
    message_id BLOB    NOT NULL,
    topic      TEXT    NOT NULL,
    reason     BLOB,
    body       BLOB    NOT NULL
);
CREATE INDEX IF NOT EXISTS semel_outbox_ready ON semel_outbox (seq) WHERE held = FALSE;
CREATE INDEX IF NOT EXISTS semel_outbox_held ON semel_outbox (lane, seq) WHERE held = TRUE;
CREATE TABLE IF NOT EXISTS semel_outbox_version (version INTEGER NOT NULL PRIMARY KEY);
INSERT INTO semel_outbox_version (version) VALUES (1) ON CONFLICT DO NOTHING;

-- 2mail-1 | default | inbox:mailer sQ
INSERT INTO semel_records (id, stamp, completed, created_at, deadline, header, payload)
VALUES (X'04c0f300c0554a9349247c99c8c2da326d61696c2d31', 1739310863171561687, 1, 1577836799654, 4920277670208, X'010764656661756c740c696e626f783a6d61696c6572207351e9b97cd1a7b7da6fa9d1ca1401d10ae34495b35772f51dd6af1dd23319470000808890ccee5a000000000000000000', X'01');

-- 2mail-2 | default | inbox:mailer | O"w2 | .the work threw java.lang.IllegalStateException
INSERT INTO semel_records (id, stamp, completed, created_at, deadline, header, payload)
VALUES (X'04c0f300c0554a9349247c99c8c2da326d61696c2d32', -952032826277946090, 0, 1577836799657, 1577836799657, X'010764656661756c740c696e626f783a6d61696c657220bd1f221089bba629cea9620ef70a97b2b321f0aa55ba8e339bc14f2277328da80000808890ccee5a00ecc9f0c4d4f7afadb60100002e74686520776f726b207468726577206a6176612e6c616e672e496c6c6567616c5374617465457863657074696f6e00000000', X'');

-- event-1 | default | inbox:billing v
INSERT INTO semel_records (id, stamp, completed, created_at, deadline, header, payload)
VALUES (X'176e070fdd40d9e9785b71889355c0186576656e742d31', -316692764752778713, 1, 1577836799744, 4920277670298, X'010764656661756c740d696e626f783a62696c6c696e67207692c3ad3540bb803c020b3aee66cd8887123234ea0c6e7143c0add73ff431ed0000808890ccee5a000000000000000000', X'01');

-- event-2 | default | inbox:billing ?
INSERT INTO semel_records (id, stamp, completed, created_at, deadline, header, payload)
VALUES (X'176e070fdd40d9e9785b71889355c0186576656e742d32', -7362722019139131844, 1, 1577836799744, 4920277670298, X'010764656661756c740d696e626f783a62696c6c696e67203fc4ccfe745870e2c0d99f71f30ff0656c8dedd41cc1d7d3d376b0dbe685e2f30000808890ccee5a000000000000000000', X'01');

-- placed | default | place-order | >0dT | order 1
INSERT INTO semel_records (id, stamp, completed, created_at, deadline, header, payload)
VALUES (X'41bcc917e01205af1f8f6dad06c25085706c61636564', 711309049209391487, 1, 1577836799722, 4920277670286, X'010764656661756c740b706c6163652d6f7264657220ea48eb239af9de3b036759dd3e306454f8509b22ca0bc03b7893ede7be71989f0000808890ccee5a000000000000000000', X'006f726465722031');

-- F+)] | paid | default | pay | GE$j | receipt 1
INSERT INTO semel_records (id, stamp, completed, created_at, deadline, header, payload)
VALUES (X'462b295d1a1cf1cca4a6a86de876987f7061696420c3a9e4b880f09f9880', -1194711135366110644, 1, 1577836799593, 4920277670150, X'010764656661756c740370617920bcb6034fa833b523edd35f8a13014e281e4745246a0cf7e3f37f8b11c887d23d10f12bc6df0d9ec346bfe64d9b14a5bf4500808890ccee5a000000000000000000', X'00726563656970742031');

-- F+)] | threw | default | pay | .the work threw java.lang.IllegalStateException
INSERT INTO semel_records (id, stamp, completed, created_at, deadline, header, payload)
VALUES (X'462b295d1a1cf1cca4a6a86de876987f7468726577', 3795314491095902087, 0, 1577836799616, 1577836799618, X'010764656661756c7403706179200d337e73a80607d65a44875ff97e61c747dd949f46fc228414574673c121e2140000808890ccee5a00ddded3b08ddfad9ef80100002e74686520776f726b207468726577206a6176612e6c616e672e496c6c6567616c5374617465457863657074696f6e00000000', X'');

-- p:between-steps | default | fulfil | >0dT | .the work threw java.lang.IllegalStateException | charge | receipt 1
INSERT INTO semel_records (id, stamp, completed, created_at, deadline, header, payload)
VALUES (X'6faa76d686fd3141adbe0befe0e0703a6265747765656e2d7374657073', -8633402142189466598, 0, 1577836799631, 1577836799640, X'010764656661756c740666756c66696c20ea48eb239af9de3b036759dd3e306454f8509b22ca0bc03b7893ede7be71989f0000808890ccee5a01c6b7a59485f385a90f00012e74686520776f726b207468726577206a6176612e6c616e672e496c6c6567616c5374617465457863657074696f6e00000000', X'066368617267650a00726563656970742031');

-- p:inside-a-step | default | fulfil | /&:3U(a | ship | .the work threw java.lang.IllegalStateException | charge | receipt 2
INSERT INTO semel_records (id, stamp, completed, created_at, deadline, header, payload)
VALUES (X'6faa76d686fd3141adbe0befe0e0703a696e736964652d612d73746570', 4430654552621069464, 0, 1577836799642, 1577836799646, X'010764656661756c740666756c66696c20df29ce76246cde7884543ecae78ed7b7016aca147b8e4c1b2f263a33552861a30000808890ccee5a01af90f7f7fc86deb3260473686970012e74686520776f726b207468726577206a6176612e6c616e672e496c6c6567616c5374617465457863657074696f6e00000000', X'066368617267650a00726563656970742032');

-- -paid | billing | pay | GE$j | receipt 2
INSERT INTO semel_records (id, stamp, completed, created_at, deadline, header, payload)
VALUES (X'a96c06d12928559bc269e4d4b7ded82d7061696420c3a9e4b880f09f9880', -3886054824815618421, 1, 1577836799600, 4920277670154, X'010762696c6c696e670370617920bcb6034fa833b523edd35f8a13014e281e4745246a0cf7e3f37f8b11c887d23d109e8e7b5c63fdf9affc077ab97f03e19400808890ccee5a000000000000000000', X'00726563656970742032');

-- to-be-undone | default | checkout | .the work threw java.lang.IllegalStateException | reserve | reservation 1 | charge | Declinedno funds
INSERT INTO semel_records (id, stamp, completed, created_at, deadline, header, payload)
VALUES (X'd4b6c8540ea603a4e29e4611563fe8c3746f2d62652d756e646f6e65', 5701334675671404218, 0, 1577836799747, 1577836799755, X'010764656661756c7408636865636b6f757420cc3418f29f917a65a233dfaa1590ae51a85575dfb12d7593c7550b10a397dcf40000808890ccee5a01d1c4b9e4eba1f5843800022e74686520776f726b207468726577206a6176612e6c616e672e496c6c6567616c5374617465457863657074696f6e00000000', X'07726573657276650e007265736572766174696f6e2031066368617267651202084465636c696e65646e6f2066756e6473');

-- declined | default | pay | Declinedno funds
INSERT INTO semel_records (id, stamp, completed, created_at, deadline, header, payload)
VALUES (X'd9cbd4d85afb66e2998f7dacbfdaeede6465636c696e6564', 6486658180545409864, 1, 1577836799613, 4920277670167, X'010764656661756c740370617920e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b8550000808890ccee5a000000000000000000', X'02084465636c696e65646e6f2066756e6473');

-- killed | default | pay | order 18
INSERT INTO semel_records (id, stamp, completed, created_at, deadline, header, payload)
VALUES (X'd9cbd4d85afb66e2998f7dacbfdaeede6b696c6c6564', 8150000056032747441, 0, 1577836799626, 1577836829626, X'010764656661756c740370617920ab7b3d770d41fb4f23468df339084f564ed250cc1b2ccc8ad2f9064814e2b31400086f72646572203138808890ccee5a009cc7d19fd584c9f1d20100000000000000', X'');

-- null | default | pay
INSERT INTO semel_records (id, stamp, completed, created_at, deadline, header, payload)
VALUES (X'd9cbd4d85afb66e2998f7dacbfdaeede6e756c6c', -6577398514265126198, 1, 1577836799603, 4920277670157, X'010764656661756c740370617920e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b8550000808890ccee5a000000000000000000', X'01');

-- too-large | default | pay
INSERT INTO semel_records (id, stamp, completed, created_at, deadline, header, payload)
VALUES (X'd9cbd4d85afb66e2998f7dacbfdaeede746f6f2d6c61726765', 9178001869994917641, 1, 1577836799606, 4920277670164, X'010764656661756c740370617920e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b8550000808890ccee5a000000000000000000', X'03');

-- out-of-stock | default | place-order | Declinednone left
INSERT INTO semel_records (id, stamp, completed, created_at, deadline, header, payload)
VALUES (X'e204eda8a12feeb239fbe5d4833662bd6f75742d6f662d73746f636b', -1980034640240116290, 1, 1577836799736, 4920277670290, X'010764656661756c740b706c6163652d6f7264657220e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b8550000808890ccee5a000000000000000000', X'02084465636c696e65646e6f6e65206c656674');

-- lock:7:default:abandoned
INSERT INTO semel_leases (name, holder, token, mark, deadline)
VALUES (X'6c6f636b3a373a64656661756c743a6162616e646f6e6564', 3402652738658899264, 1, 0, 1577836829677);

-- lock:7:default:relay:semel_outbox
INSERT INTO semel_leases (name, holder, token, mark, deadline)
VALUES (X'6c6f636b3a373a64656661756c743a72656c61793a73656d656c5f6f7574626f78', null, 1, 0, 1577836809771);

-- lock:7:default:released
INSERT INTO semel_leases (name, holder, token, mark, deadline)
VALUES (X'6c6f636b3a373a64656661756c743a72656c6561736564', null, 1, 0, 1577836829668);

-- snowflake/closed/0
INSERT INTO semel_leases (name, holder, token, mark, deadline)
VALUES (X'736e6f77666c616b652f636c6f7365642f30', null, 1, 33067924203795757, 1577836829704);

-- snowflake/killed/0
INSERT INTO semel_leases (name, holder, token, mark, deadline)
VALUES (X'736e6f77666c616b652f6b696c6c65642f30', 6616290995347112475, 1, 33067924196425728, 1577836829709);

-- sequence/7/default/orders
INSERT INTO semel_counters (name, total)
VALUES (X'73657175656e63652f372f64656661756c742f6f7264657273', 10099);

-- sequence/7/default/tickets
INSERT INTO semel_counters (name, total)
VALUES (X'73657175656e63652f372f64656661756c742f7469636b657473', 500);

-- snowflake/closed/epoch
INSERT INTO semel_counters (name, total)
VALUES (X'736e6f77666c616b652f636c6f7365642f65706f6368', 1735689600000);

-- snowflake/closed/layout
INSERT INTO semel_counters (name, total)
VALUES (X'736e6f77666c616b652f636c6f7365642f6c61796f7574', 141050512);

-- snowflake/killed/epoch
INSERT INTO semel_counters (name, total)
VALUES (X'736e6f77666c616b652f6b696c6c65642f65706f6368', 1735689600000);

-- snowflake/killed/layout
INSERT INTO semel_counters (name, total)
VALUES (X'736e6f77666c616b652f6b696c6c65642f6c61796f7574', 141050512);

-- blocked | too large | blocked | orders | order-1 | placed
INSERT INTO semel_outbox (lane, created_at, retry_at, failures, held, rationed, message_id, topic, reason, body)
VALUES (7376971687838467911, 1577836799766, 1577836859782, 1, 1, 1, X'626c6f636b6564', 'orders', X'746f6f206c61726765', X'0100000007626c6f636b6564000000066f7264657273000000076f726465722d3100000006706c61636564');

-- behind | behind | orders | order-1 | paid
INSERT INTO semel_outbox (lane, created_at, retry_at, failures, held, rationed, message_id, topic, reason, body)
VALUES (7376971687838467911, 1577836799893, 0, 0, 1, 0, X'626568696e64', 'orders', null, X'0100000006626568696e64000000066f7264657273000000076f726465722d310000000470616964');

-- with-headers | with-headers | mail | user-7 | trace | trace
INSERT INTO semel_outbox (lane, created_at, retry_at, failures, held, rationed, message_id, topic, reason, body)
VALUES (-1910333719247533001, 1577836799998, 0, 0, 0, 0, X'776974682d68656164657273', 'mail', null, X'010000000c776974682d68656164657273000000046d61696c00000006757365722d370000000668c3a96c6c6f00000005747261636500000001610000000574726163650000000162');

-- empty | empty | mail
INSERT INTO semel_outbox (lane, created_at, retry_at, failures, held, rationed, message_id, topic, reason, body)
VALUES (40733235749066365, 1577836799999, 0, 0, 0, 0, X'656d707479', 'mail', null, X'0100000005656d707479000000046d61696cffffffffffffffff');
