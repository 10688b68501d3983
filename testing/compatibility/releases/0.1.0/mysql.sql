CREATE TABLE IF NOT EXISTS semel_records (
    id         VARBINARY(271)  NOT NULL PRIMARY KEY,
    stamp      BIGINT          NOT NULL,
    completed  BOOLEAN         NOT NULL,
    created_at BIGINT          NOT NULL,
    deadline   BIGINT          NOT NULL,
    header     VARBINARY(4096) NOT NULL,
    payload    LONGBLOB        NOT NULL,
    INDEX by_deadline (completed, deadline)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;
CREATE TABLE IF NOT EXISTS semel_slots (slot SMALLINT UNSIGNED NOT NULL PRIMARY KEY) ENGINE = InnoDB;
INSERT IGNORE INTO semel_slots (slot)
WITH RECURSIVE byte (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM byte WHERE n < 255)
SELECT high.n * 256 + low.n FROM byte high CROSS JOIN byte low
WHERE (SELECT COUNT(*) FROM semel_slots) < 65536
ORDER BY 1;
CREATE TABLE IF NOT EXISTS semel_leases (
    name     VARBINARY(255) NOT NULL PRIMARY KEY,
    holder   BIGINT,
    token    BIGINT         NOT NULL,
    mark     BIGINT         NOT NULL,
    deadline BIGINT         NOT NULL
) ENGINE = InnoDB;
CREATE TABLE IF NOT EXISTS semel_counters (
    name  VARBINARY(255) NOT NULL PRIMARY KEY,
    total BIGINT         NOT NULL
) ENGINE = InnoDB;
CREATE TABLE IF NOT EXISTS semel_version (version INTEGER NOT NULL PRIMARY KEY) ENGINE = InnoDB;
INSERT IGNORE INTO semel_version (version) VALUES (1);
CREATE TABLE IF NOT EXISTS semel_outbox (
    seq        BIGINT          NOT NULL AUTO_INCREMENT PRIMARY KEY,
    lane       BIGINT          NOT NULL,
    created_at BIGINT          NOT NULL,
    retry_at   BIGINT          NOT NULL DEFAULT 0,
    failures   INTEGER         NOT NULL DEFAULT 0,
    held       BOOLEAN         NOT NULL DEFAULT FALSE,
    rationed   BOOLEAN         NOT NULL DEFAULT FALSE,
    message_id VARBINARY(255)  NOT NULL,
    topic      VARCHAR(255)    NOT NULL,
    reason     VARBINARY(2000),
    body       LONGBLOB        NOT NULL,
    INDEX by_seq (held, seq),
    INDEX by_lane (held, lane, seq)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;
CREATE TABLE IF NOT EXISTS semel_outbox_version (version INTEGER NOT NULL PRIMARY KEY) ENGINE = InnoDB;
INSERT IGNORE INTO semel_outbox_version (version) VALUES (1);

-- 2mail-1 | default | inbox:mailer sQ
INSERT INTO semel_records (id, stamp, completed, created_at, deadline, header, payload)
VALUES (X'04c0f300c0554a9349247c99c8c2da326d61696c2d31', -9047946184106167104, true, 1577836799663, 4920277676887, X'010764656661756c740c696e626f783a6d61696c6572207351e9b97cd1a7b7da6fa9d1ca1401d10ae34495b35772f51dd6af1dd23319470000808890ccee5a000000000000000000', X'01');

-- 2mail-2 | default | inbox:mailer | O"w2 | .the work threw java.lang.IllegalStateException
INSERT INTO semel_records (id, stamp, completed, created_at, deadline, header, payload)
VALUES (X'04c0f300c0554a9349247c99c8c2da326d61696c2d32', 6707454200153876735, false, 1577836799667, 1577836799668, X'010764656661756c740c696e626f783a6d61696c657220bd1f221089bba629cea9620ef70a97b2b321f0aa55ba8e339bc14f2277328da80000808890ccee5a00d5e1aaa6bbd3add32000002e74686520776f726b207468726577206a6176612e6c616e672e496c6c6567616c5374617465457863657074696f6e00000000', X'');

-- event-1 | default | inbox:billing v
INSERT INTO semel_records (id, stamp, completed, created_at, deadline, header, payload)
VALUES (X'176e070fdd40d9e9785b71889355c0186576656e742d31', 7342794261679044112, true, 1577836799733, 4920277676958, X'010764656661756c740d696e626f783a62696c6c696e67207692c3ad3540bb803c020b3aee66cd8887123234ea0c6e7143c0add73ff431ed0000808890ccee5a000000000000000000', X'01');

-- event-2 | default | inbox:billing ?
INSERT INTO semel_records (id, stamp, completed, created_at, deadline, header, payload)
VALUES (X'176e070fdd40d9e9785b71889355c0186576656e742d32', 296765007292690981, true, 1577836799733, 4920277676958, X'010764656661756c740d696e626f783a62696c6c696e67203fc4ccfe745870e2c0d99f71f30ff0656c8dedd41cc1d7d3d376b0dbe685e2f30000808890ccee5a000000000000000000', X'01');

-- placed | default | place-order | >0dT | order 1
INSERT INTO semel_records (id, stamp, completed, created_at, deadline, header, payload)
VALUES (X'41bcc917e01205af1f8f6dad06c25085706c61636564', 8370796075641214312, true, 1577836799715, 4920277676938, X'010764656661756c740b706c6163652d6f7264657220ea48eb239af9de3b036759dd3e306454f8509b22ca0bc03b7893ede7be71989f0000808890ccee5a000000000000000000', X'006f726465722031');

-- F+)] | paid | default | pay | GE$j | receipt 1
INSERT INTO semel_records (id, stamp, completed, created_at, deadline, header, payload)
VALUES (X'462b295d1a1cf1cca4a6a86de876987f7061696420c3a9e4b880f09f9880', 6464775891065712181, true, 1577836799606, 4920277676832, X'010764656661756c740370617920bcb6034fa833b523edd35f8a13014e281e4745246a0cf7e3f37f8b11c887d23d10f12bc6df0d9ec346bfe64d9b14a5bf4500808890ccee5a000000000000000000', X'00726563656970742031');

-- F+)] | threw | default | pay | .the work threw java.lang.IllegalStateException
INSERT INTO semel_records (id, stamp, completed, created_at, deadline, header, payload)
VALUES (X'462b295d1a1cf1cca4a6a86de876987f7468726577', -6991942556181826704, false, 1577836799633, 1577836799636, X'010764656661756c7403706179200d337e73a80607d65a44875ff97e61c747dd949f46fc228414574673c121e2140000808890ccee5a00c6f68d92f4baabc46200002e74686520776f726b207468726577206a6176612e6c616e672e496c6c6567616c5374617465457863657074696f6e00000000', X'');

-- p:between-steps | default | fulfil | >0dT | .the work threw java.lang.IllegalStateException | charge | receipt 1
INSERT INTO semel_records (id, stamp, completed, created_at, deadline, header, payload)
VALUES (X'6faa76d686fd3141adbe0befe0e0703a6265747765656e2d7374657073', -973915115757643773, false, 1577836799646, 1577836799652, X'010764656661756c740666756c66696c20ea48eb239af9de3b036759dd3e306454f8509b22ca0bc03b7893ede7be71989f0000808890ccee5a01afcfdff5ebce83cf7900012e74686520776f726b207468726577206a6176612e6c616e672e496c6c6567616c5374617465457863657074696f6e00000000', X'066368617267650a00726563656970742031');

-- p:inside-a-step | default | fulfil | /&:3U(a | ship | .the work threw java.lang.IllegalStateException | charge | receipt 2
INSERT INTO semel_records (id, stamp, completed, created_at, deadline, header, payload)
VALUES (X'6faa76d686fd3141adbe0befe0e0703a696e736964652d612d73746570', -6356602494656659327, false, 1577836799654, 1577836799661, X'010764656661756c740666756c66696c20df29ce76246cde7884543ecae78ed7b7016aca147b8e4c1b2f263a33552861a30000808890ccee5a0198a8b1d9e3e2dbd990010473686970012e74686520776f726b207468726577206a6176612e6c616e672e496c6c6567616c5374617465457863657074696f6e00000000', X'066368617267650a00726563656970742032');

-- -paid | billing | pay | GE$j | receipt 2
INSERT INTO semel_records (id, stamp, completed, created_at, deadline, header, payload)
VALUES (X'a96c06d12928559bc269e4d4b7ded82d7061696420c3a9e4b880f09f9880', 3773432201616204404, true, 1577836799614, 4920277676839, X'010762696c6c696e670370617920bcb6034fa833b523edd35f8a13014e281e4745246a0cf7e3f37f8b11c887d23d109e8e7b5c63fdf9affc077ab97f03e19400808890ccee5a000000000000000000', X'00726563656970742032');

-- to-be-undone | default | checkout | .the work threw java.lang.IllegalStateException | reserve | reservation 1 | charge | Declinedno funds
INSERT INTO semel_records (id, stamp, completed, created_at, deadline, header, payload)
VALUES (X'd4b6c8540ea603a4e29e4611563fe8c3746f2d62652d756e646f6e65', -5085922371606324573, false, 1577836799739, 1577836799746, X'010764656661756c7408636865636b6f757420cc3418f29f917a65a233dfaa1590ae51a85575dfb12d7593c7550b10a397dcf40000808890ccee5a01badcf3c5d2fdf2aaa20100022e74686520776f726b207468726577206a6176612e6c616e672e496c6c6567616c5374617465457863657074696f6e00000000', X'07726573657276650e007265736572766174696f6e2031066368617267651202084465636c696e65646e6f2066756e6473');

-- declined | default | pay | Declinedno funds
INSERT INTO semel_records (id, stamp, completed, created_at, deadline, header, payload)
VALUES (X'd9cbd4d85afb66e2998f7dacbfdaeede6465636c696e6564', -4300598866732318927, true, 1577836799627, 4920277676852, X'010764656661756c740370617920e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b8550000808890ccee5a000000000000000000', X'02084465636c696e65646e6f2066756e6473');

-- killed | default | pay | order 18
INSERT INTO semel_records (id, stamp, completed, created_at, deadline, header, payload)
VALUES (X'd9cbd4d85afb66e2998f7dacbfdaeede6b696c6c6564', -2637256991244981350, false, 1577836799643, 1577836829643, X'010764656661756c740370617920ab7b3d770d41fb4f23468df339084f564ed250cc1b2ccc8ad2f9064814e2b31400086f72646572203138808890ccee5a0085df8b81bce0c6973d00000000000000', X'');

-- null | default | pay
INSERT INTO semel_records (id, stamp, completed, created_at, deadline, header, payload)
VALUES (X'd9cbd4d85afb66e2998f7dacbfdaeede6e756c6c', 1082088512166696627, true, 1577836799619, 4920277676843, X'010764656661756c740370617920e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b8550000808890ccee5a000000000000000000', X'01');

-- too-large | default | pay
INSERT INTO semel_records (id, stamp, completed, created_at, deadline, header, payload)
VALUES (X'd9cbd4d85afb66e2998f7dacbfdaeede746f6f2d6c61726765', -1609255177282811150, true, 1577836799622, 4920277676846, X'010764656661756c740370617920e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b8550000808890ccee5a000000000000000000', X'03');

-- out-of-stock | default | place-order | Declinednone left
INSERT INTO semel_records (id, stamp, completed, created_at, deadline, header, payload)
VALUES (X'e204eda8a12feeb239fbe5d4833662bd6f75742d6f662d73746f636b', 5679452386191706535, true, 1577836799722, 4920277676948, X'010764656661756c740b706c6163652d6f7264657220e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b8550000808890ccee5a000000000000000000', X'02084465636c696e65646e6f6e65206c656674');

-- lock:7:default:abandoned
INSERT INTO semel_leases (name, holder, token, mark, deadline)
VALUES (X'6c6f636b3a373a64656661756c743a6162616e646f6e6564', -7384604308618829527, 1, 0, 1577836829675);

-- lock:7:default:relay:semel_outbox
INSERT INTO semel_leases (name, holder, token, mark, deadline)
VALUES (X'6c6f636b3a373a64656661756c743a72656c61793a73656d656c5f6f7574626f78', null, 1, 0, 1577836809785);

-- lock:7:default:released
INSERT INTO semel_leases (name, holder, token, mark, deadline)
VALUES (X'6c6f636b3a373a64656661756c743a72656c6561736564', null, 1, 0, 1577836829671);

-- snowflake/closed/0
INSERT INTO semel_leases (name, holder, token, mark, deadline)
VALUES (X'736e6f77666c616b652f636c6f7365642f30', null, 1, 33067924200650031, 1577836829695);

-- snowflake/killed/0
INSERT INTO semel_leases (name, holder, token, mark, deadline)
VALUES (X'736e6f77666c616b652f6b696c6c65642f30', 678185137293889680, 1, 33067924199571456, 1577836829705);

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
VALUES (7376971687838467911, 1577836799781, 1577836859796, 1, true, true, X'626c6f636b6564', 'orders', X'746f6f206c61726765', X'0100000007626c6f636b6564000000066f7264657273000000076f726465722d3100000006706c61636564');

-- behind | behind | orders | order-1 | paid
INSERT INTO semel_outbox (lane, created_at, retry_at, failures, held, rationed, message_id, topic, reason, body)
VALUES (7376971687838467911, 1577836799889, 0, 0, true, false, X'626568696e64', 'orders', null, X'0100000006626568696e64000000066f7264657273000000076f726465722d310000000470616964');

-- with-headers | with-headers | mail | user-7 | trace | trace
INSERT INTO semel_outbox (lane, created_at, retry_at, failures, held, rationed, message_id, topic, reason, body)
VALUES (-1910333719247533001, 1577836799996, 0, 0, false, false, X'776974682d68656164657273', 'mail', null, X'010000000c776974682d68656164657273000000046d61696c00000006757365722d370000000668c3a96c6c6f00000005747261636500000001610000000574726163650000000162');

-- empty | empty | mail
INSERT INTO semel_outbox (lane, created_at, retry_at, failures, held, rationed, message_id, topic, reason, body)
VALUES (40733235749066365, 1577836799998, 0, 0, false, false, X'656d707479', 'mail', null, X'0100000005656d707479000000046d61696cffffffffffffffff');
