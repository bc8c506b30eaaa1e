CREATE SCHEMA sternhalma;
CREATE TABLE sternhalma.finishes (
    game text NOT NULL,
    version integer NOT NULL,
    content text NOT NULL,
    failures integer NOT NULL,
    retry_at bigint NOT NULL,
    worker text
);
CREATE TABLE sternhalma.games (
    id text NOT NULL,
    start text NOT NULL,
    max_plies integer NOT NULL,
    version integer NOT NULL,
    awaits text,
    created bigint NOT NULL,
    changed bigint NOT NULL,
    revision_id bigint DEFAULT '0'::bigint NOT NULL,
    terms text DEFAULT '{}'::text NOT NULL,
    metadata text DEFAULT 'null'::text NOT NULL,
    seating text DEFAULT '{"seats": {}}'::text NOT NULL,
    turn_started double precision,
    deadline double precision,
    worker text,
    checksum bigint DEFAULT '0'::bigint NOT NULL,
    creator integer,
    CONSTRAINT games_awaits_check CHECK ((awaits = ANY (ARRAY['person'::text, 'computer'::text])))
);
CREATE TABLE sternhalma.plies (
    game text NOT NULL,
    version integer NOT NULL,
    path text NOT NULL
);
CREATE TABLE sternhalma.presence (
    game text NOT NULL,
    token text NOT NULL,
    worker text NOT NULL
);
CREATE TABLE sternhalma.schema_version (
    version integer NOT NULL
);
CREATE TABLE sternhalma.uptime (
    seen double precision NOT NULL,
    downtime double precision NOT NULL,
    id integer DEFAULT 1 NOT NULL
);
CREATE TABLE sternhalma.workers (
    id text NOT NULL,
    seen double precision NOT NULL,
    sockets integer NOT NULL
);
INSERT INTO sternhalma.finishes (game, version, content, failures, retry_at, worker) VALUES ('55555555555555555555555555555555', 0, '[{"id": "55555555555555555555555555555555", "start": "R/RR/RRR/RRRR/13/12/11/10/9/10/11/12/13/BBBB/BBB/BB/B R", "max_plies": 2000, "created": 1798220028, "changed": 1798220028, "terms": {"clock": null, "patience": null, "hints": true}, "metadata": "null", "seating": {"seats": {"red": {"token": "af2bdbe1aa9b6ec1e2ade1d694f41fc71a831d0268e9891562113d8a62add1bf", "name": "Ada", "level": null, "agent": null, "departure": "resignation", "time_left": null, "players": [{"name": "Ada", "token": "af2bdbe1aa9b6ec1e2ade1d694f41fc71a831d0268e9891562113d8a62add1bf", "since": -1}]}, "blue": {"token": null, "level": 3, "agent": "net", "departure": null, "time_left": null, "players": [{"name": "net", "since": -1}]}}, "former_tokens": [], "clocks_run": false, "concession": ["red", "resignation"], "rematch": null}, "version": 0, "revision": 2, "awaits": null, "turn_started": null, "deadline": null, "online": []}, []]', 0, 0, NULL);
INSERT INTO sternhalma.games (id, start, max_plies, version, awaits, created, changed, revision_id, terms, metadata, seating, turn_started, deadline, worker, checksum, creator) VALUES ('11111111111111111111111111111111', 'R/RR/RRR/RRRR/13/12/11/10/9/10/11/12/13/BBBB/BBB/BB/B R target_lock', 2000, 6, 'person', 1798176520, 1798176520, 0, '{}', 'null', '{"seats": {"blue": {"token": "af2bdbe1aa9b6ec1e2ade1d694f41fc71a831d0268e9891562113d8a62add1bf", "players": [{"name": null, "token": "af2bdbe1aa9b6ec1e2ade1d694f41fc71a831d0268e9891562113d8a62add1bf", "since": -1}]}, "red": {"token": "af2bdbe1aa9b6ec1e2ade1d694f41fc71a831d0268e9891562113d8a62add1bf", "players": [{"name": null, "token": "af2bdbe1aa9b6ec1e2ade1d694f41fc71a831d0268e9891562113d8a62add1bf", "since": -1}]}}}', NULL, NULL, NULL, 60789616612359295, NULL);
INSERT INTO sternhalma.games (id, start, max_plies, version, awaits, created, changed, revision_id, terms, metadata, seating, turn_started, deadline, worker, checksum, creator) VALUES ('22222222222222222222222222222222', 'R/RR/RRR/RRRR/13/12/11/10/9/P8G/PP7GG/PPP6GGG/PPPP5GGGG/4/3/2/1 R', 2000, 2, 'person', 1798176520, 1798220028, 1, '{}', 'null', '{"seats": {"red": {"token": "af2bdbe1aa9b6ec1e2ade1d694f41fc71a831d0268e9891562113d8a62add1bf", "players": [{"name": null, "token": "af2bdbe1aa9b6ec1e2ade1d694f41fc71a831d0268e9891562113d8a62add1bf", "since": -1}]}, "green": {"level": 1, "players": [{"name": "Sternhalma level 1", "since": -1}]}, "purple": {"players": []}}, "former_tokens": [], "clocks_run": false}', NULL, NULL, '1bde96ea39505631', 2181042605324732, NULL);
INSERT INTO sternhalma.games (id, start, max_plies, version, awaits, created, changed, revision_id, terms, metadata, seating, turn_started, deadline, worker, checksum, creator) VALUES ('33333333333333333333333333333333', '1/2/3/4/13/12/11/10/B7B/10/11/12/4R8/4/3/2/R R', 2000, 1, NULL, 1798176520, 1798176520, 0, '{}', 'null', '{"seats": {"red": {"token": "af2bdbe1aa9b6ec1e2ade1d694f41fc71a831d0268e9891562113d8a62add1bf", "players": [{"name": null, "token": "af2bdbe1aa9b6ec1e2ade1d694f41fc71a831d0268e9891562113d8a62add1bf", "since": -1}]}}}', NULL, NULL, NULL, 58886649728950559, NULL);
INSERT INTO sternhalma.games (id, start, max_plies, version, awaits, created, changed, revision_id, terms, metadata, seating, turn_started, deadline, worker, checksum, creator) VALUES ('44444444444444444444444444444444', 'R/RR/RRR/RRRR/13/12/11/10/9/10/11/12/13/BBBB/BBB/BB/B R', 2000, 1, 'person', 1798220028, 1798220028, 3, '{"clock":[600.0,5.0],"patience":120.0,"hints":false}', '{"table":4}', '{"seats": {"red": {"token": "af2bdbe1aa9b6ec1e2ade1d694f41fc71a831d0268e9891562113d8a62add1bf", "name": "Ada", "time_left": 600.0, "players": [{"name": "Ada", "token": "af2bdbe1aa9b6ec1e2ade1d694f41fc71a831d0268e9891562113d8a62add1bf", "since": -1}]}, "blue": {"token": "af2bdbe1aa9b6ec1e2ade1d694f41fc71a831d0268e9891562113d8a62add1bf", "name": "Bob", "time_left": 600.0, "players": [{"name": "Bob", "token": "af2bdbe1aa9b6ec1e2ade1d694f41fc71a831d0268e9891562113d8a62add1bf", "since": -1}]}}, "former_tokens": [], "clocks_run": true}', -0.8056007213363046, 599.1943992786637, '1bde96ea39505631', 32105822467176491, NULL);
INSERT INTO sternhalma.games (id, start, max_plies, version, awaits, created, changed, revision_id, terms, metadata, seating, turn_started, deadline, worker, checksum, creator) VALUES ('55555555555555555555555555555555', 'R/RR/RRR/RRRR/13/12/11/10/9/10/11/12/13/BBBB/BBB/BB/B R', 2000, 0, NULL, 1798220028, 1798220028, 3, '{"clock":null,"patience":null,"hints":true}', 'null', '{"seats": {"red": {"token": "af2bdbe1aa9b6ec1e2ade1d694f41fc71a831d0268e9891562113d8a62add1bf", "name": "Ada", "departure": "resignation", "players": [{"name": "Ada", "token": "af2bdbe1aa9b6ec1e2ade1d694f41fc71a831d0268e9891562113d8a62add1bf", "since": -1}]}, "blue": {"level": 3, "agent": "net", "players": [{"name": "net", "since": -1}]}}, "former_tokens": [], "clocks_run": false, "concession": ["red", "resignation"], "rematch": "66666666666666666666666666666666"}', NULL, NULL, '1bde96ea39505631', 0, NULL);
INSERT INTO sternhalma.games (id, start, max_plies, version, awaits, created, changed, revision_id, terms, metadata, seating, turn_started, deadline, worker, checksum, creator) VALUES ('66666666666666666666666666666666', 'R/RR/RRR/RRRR/13/12/11/10/9/10/11/12/13/BBBB/BBB/BB/B R', 2000, 1, 'person', 1798220028, 1798220028, 1, '{"clock":null,"patience":null,"hints":true}', 'null', '{"seats": {"red": {"level": 3, "agent": "net", "players": [{"name": "net", "since": -1}]}, "blue": {"token": "af2bdbe1aa9b6ec1e2ade1d694f41fc71a831d0268e9891562113d8a62add1bf", "name": "Ada", "players": [{"name": "Ada", "token": "af2bdbe1aa9b6ec1e2ade1d694f41fc71a831d0268e9891562113d8a62add1bf", "since": -1}]}}, "former_tokens": [], "clocks_run": false}', NULL, NULL, '1bde96ea39505631', 17625902350618499, NULL);
INSERT INTO sternhalma.games (id, start, max_plies, version, awaits, created, changed, revision_id, terms, metadata, seating, turn_started, deadline, worker, checksum, creator) VALUES ('77777777777777777777777777777777', 'R/RR/RRR/RRRR/13/12/11/10/9/10/11/12/13/BBBB/BBB/BB/B R', 2000, 4, NULL, 1798710688, 1798710688, 5936624792421275584, '{"clock":[600.0,5.0],"patience":120.0,"hints":true}', 'null', '{"seats":{"red":{"token":"fda1da42bb7d6e6336b7ef43ab4d84d30f8090233a1fcf79cb0e400fe8ea69a7","name":"\u0141ucja","departure":"resignation","time_left":604.9521320110002,"is_invited":false,"players":[{"since":0,"name":"\u0141ucja","token":"fda1da42bb7d6e6336b7ef43ab4d84d30f8090233a1fcf79cb0e400fe8ea69a7"}]},"blue":{"token":"1b653588dbc1a4a81f521a86def882227e795e804a51d5141ccac6004a1d97bf","name":"Bob","level":1,"departure":"withdrawal","time_left":604.9836523409999,"is_invited":false,"players":[{"since":1,"name":"Bob","token":"1b653588dbc1a4a81f521a86def882227e795e804a51d5141ccac6004a1d97bf"},{"since":3,"name":"Sternhalma level 1"}]}},"former_tokens":[],"clocks_run":true,"increments_from":1,"concession":["red","resignation"],"rematch":"88888888888888888888888888888888"}', -0.03415374799988058, NULL, '54eb645097cfdb1e', 17519114462838819, 64123);
INSERT INTO sternhalma.games (id, start, max_plies, version, awaits, created, changed, revision_id, terms, metadata, seating, turn_started, deadline, worker, checksum, creator) VALUES ('88888888888888888888888888888888', 'R/RR/RRR/RRRR/13/12/11/10/9/10/11/12/13/BBBB/BBB/BB/B R', 2000, 0, 'person', 1798710688, 1798710688, 2406853418668489076, '{"clock":[600.0,5.0],"patience":120.0,"hints":true}', 'null', '{"seats":{"red":{"token":"1b653588dbc1a4a81f521a86def882227e795e804a51d5141ccac6004a1d97bf","name":"Bob","time_left":600.0,"is_invited":true,"players":[]},"blue":{"token":"fda1da42bb7d6e6336b7ef43ab4d84d30f8090233a1fcf79cb0e400fe8ea69a7","name":"\u0141ucja","time_left":600.0,"is_invited":false,"players":[]}},"former_tokens":[],"clocks_run":false,"increments_from":0,"handovers":{"fda1da42bb7d6e6336b7ef43ab4d84d30f8090233a1fcf79cb0e400fe8ea69a7":{"code":"0666388a29bc5d1605e621f74293e5fbbf200c5ba7d7114c872d460f0a81e1f4","sealed":"30535c05edd382bdd95f9dfe67ed8255e0e39911c1c13a8d425cc59a1d34b3d9106332b42261f5ab3d07e3","expires":1798710988}}}', 0, NULL, '54eb645097cfdb1e', 0, 64123);
INSERT INTO sternhalma.games (id, start, max_plies, version, awaits, created, changed, revision_id, terms, metadata, seating, turn_started, deadline, worker, checksum, creator) VALUES ('99999999999999999999999999999999', '1/2/3/4/6R6/5RR5/7YY2/7Y2/9/2P7/2PP7/5BB5/6B6/4/3/2/1 R pairs,star37', 2, 2, NULL, 1798748877, 1798748877, 6633962123418667003, '{"clock":null,"patience":null,"hints":true,"at_limit":"score"}', 'null', '{"seats":{"red":{"token":"06d9360989a784a07bfa1fa73fffb963a130f33f5fccff3c2d56a2360850feba","name":"Ada","is_invited":false,"players":[{"since":0,"name":"Ada","token":"06d9360989a784a07bfa1fa73fffb963a130f33f5fccff3c2d56a2360850feba"}]},"yellow":{"token":"cd6346f232b5197504d56f2ef3ecacd75d9d8c46b4e5e7af2017b0512a2d9492","name":"Bob","is_invited":false,"players":[{"since":1,"name":"Bob","token":"cd6346f232b5197504d56f2ef3ecacd75d9d8c46b4e5e7af2017b0512a2d9492"}]},"blue":{"token":"06d9360989a784a07bfa1fa73fffb963a130f33f5fccff3c2d56a2360850feba","name":"Ada","is_invited":false,"players":[]},"purple":{"is_invited":false,"players":[]}},"former_tokens":[],"clocks_run":false,"increments_from":0}', NULL, NULL, '7ac7efc549957b42', 52263669411812049, 30509);
INSERT INTO sternhalma.plies (game, version, path) VALUES ('11111111111111111111111111111111', 0, 'c2-e8');
INSERT INTO sternhalma.plies (game, version, path) VALUES ('11111111111111111111111111111111', 3, 'o3-m9');
INSERT INTO sternhalma.plies (game, version, path) VALUES ('11111111111111111111111111111111', 4, 'c1-e7');
INSERT INTO sternhalma.plies (game, version, path) VALUES ('11111111111111111111111111111111', 5, 'q1-o3-m7');
INSERT INTO sternhalma.plies (game, version, path) VALUES ('22222222222222222222222222222222', 0, 'c2-e8');
INSERT INTO sternhalma.plies (game, version, path) VALUES ('22222222222222222222222222222222', 1, 'k10-j9');
INSERT INTO sternhalma.plies (game, version, path) VALUES ('33333333333333333333333333333333', 0, 'm5-n1');
INSERT INTO sternhalma.plies (game, version, path) VALUES ('44444444444444444444444444444444', 0, 'c2-e8');
INSERT INTO sternhalma.plies (game, version, path) VALUES ('66666666666666666666666666666666', 0, 'c1-e5');
INSERT INTO sternhalma.plies (game, version, path) VALUES ('77777777777777777777777777777777', 0, 'c2-e8');
INSERT INTO sternhalma.plies (game, version, path) VALUES ('77777777777777777777777777777777', 1, 'o3-m9');
INSERT INTO sternhalma.plies (game, version, path) VALUES ('77777777777777777777777777777777', 2, 'c1-e7');
INSERT INTO sternhalma.plies (game, version, path) VALUES ('77777777777777777777777777777777', 3, 'n2-m6');
INSERT INTO sternhalma.plies (game, version, path) VALUES ('99999999999999999999999999999999', 0, 'e7-g5');
INSERT INTO sternhalma.plies (game, version, path) VALUES ('99999999999999999999999999999999', 1, 'g8-g7');
INSERT INTO sternhalma.schema_version (version) VALUES (3);
INSERT INTO sternhalma.uptime (seen, downtime, id) VALUES (0, 0, 1);
ALTER TABLE ONLY sternhalma.finishes
    ADD CONSTRAINT finishes_pkey PRIMARY KEY (game, version);
ALTER TABLE ONLY sternhalma.games
    ADD CONSTRAINT games_pkey PRIMARY KEY (id);
ALTER TABLE ONLY sternhalma.plies
    ADD CONSTRAINT plies_pkey PRIMARY KEY (game, version);
ALTER TABLE ONLY sternhalma.presence
    ADD CONSTRAINT presence_pkey PRIMARY KEY (game, token, worker);
ALTER TABLE ONLY sternhalma.schema_version
    ADD CONSTRAINT schema_version_pkey PRIMARY KEY (version);
ALTER TABLE ONLY sternhalma.uptime
    ADD CONSTRAINT uptime_pkey PRIMARY KEY (id);
ALTER TABLE ONLY sternhalma.workers
    ADD CONSTRAINT workers_pkey PRIMARY KEY (id);
CREATE INDEX games_in_play ON sternhalma.games USING btree (changed, awaits, creator) WHERE (awaits IS NOT NULL);
CREATE INDEX games_of_computers ON sternhalma.games USING btree (worker) WHERE (awaits = 'computer'::text);
CREATE INDEX games_on_the_clock ON sternhalma.games USING btree (deadline) WHERE (deadline IS NOT NULL);
ALTER TABLE ONLY sternhalma.plies
    ADD CONSTRAINT plies_game_fkey FOREIGN KEY (game) REFERENCES sternhalma.games(id) ON DELETE CASCADE;
