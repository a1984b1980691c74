-- What the release e62e9e4 stored for the calls that `agent/upgrade.rs` lists. Grants have been made to last.
DELETE FROM toolroute_action_salt;
INSERT INTO toolroute_action_salt VALUES
  ('04a84af2314d96e514a9475bc900bb58');
INSERT INTO toolroute_operations VALUES
  ('op_06640f0a4bdf09b6bd347825815331a8', 'acme', 'ann', '645f6407874f1342c79dd238ad9b056cec0f31aa39ea7f93de83daa532dfcf08', 'b89af7b38eeddb49eb30718bd8366160398275e74b3916fd6387e435cc113a86', 'agent', 1798865620295),
  ('op_06640f0a4befcca3547d149352608822', 'acme', 'ann', 'b451315b5decc42bcf5dc29ff9a569e5dba353271a22ff65f681cc8a21698e21', NULL, 'rest', 1798865620299),
  ('op_06640f0a4c07ed944bc8e444cfcf85dc', 'acme', 'ann', '3288a2a18bffdd734f9b891561e06748aecf2d4c7133b4de46f53a585dfb30de', '8333f6ebdd4a639653d8bc745b855bfc5a719ac9331ffd8e992e80a59ca2d409', 'agent', 1798865620306),
  ('op_06640f0a4c21f343196df4813a54b2eb', 'acme', 'ann', '2645d5ef04f9077fb6205dbf8bfdcfab408aaebd06f8cfc45729a4da360818a8', 'b89af7b38eeddb49eb30718bd8366160398275e74b3916fd6387e435cc113a86', 'agent', 1798865620312),
  ('op_06640f0a4c5858d0df482f405f151a81', 'acme', 'ann', '70300ec96cf7f9a21e80fba85ea13821468a71665363621fd185b036f5a21ca0', 'b89af7b38eeddb49eb30718bd8366160398275e74b3916fd6387e435cc113a86', 'agent', 1798865620326);
INSERT INTO toolroute_journal VALUES
  ('op_06640f0a4bdf09b6bd347825815331a8', 1, 1, 'attempt', 1798865620295, 'pay', 'agent', NULL, 'verified', 'ran', NULL, NULL, NULL),
  ('op_06640f0a4bdf09b6bd347825815331a8', 1, 2, 'result', 1798865620297, NULL, NULL, NULL, NULL, 'completed', 200, NULL, NULL),
  ('op_06640f0a4befcca3547d149352608822', 1, 1, 'attempt', 1798865620299, 'order', 'rest', NULL, NULL, 'ran', NULL, NULL, NULL),
  ('op_06640f0a4befcca3547d149352608822', 1, 2, 'result', 1798865620301, NULL, NULL, NULL, NULL, 'completed', 200, NULL, NULL),
  ('op_06640f0a4c07ed944bc8e444cfcf85dc', 1, 1, 'attempt', 1798865620306, 'order', 'agent', NULL, NULL, 'ran', NULL, NULL, NULL),
  ('op_06640f0a4c07ed944bc8e444cfcf85dc', 1, 2, 'result', 1798865620307, NULL, NULL, NULL, NULL, 'completed', 200, NULL, NULL),
  ('op_06640f0a4c21f343196df4813a54b2eb', 1, 1, 'attempt', 1798865620312, 'order', 'agent', NULL, NULL, 'ran', NULL, NULL, NULL),
  ('op_06640f0a4c21f343196df4813a54b2eb', 1, 2, 'result', 1798865620313, NULL, NULL, NULL, NULL, 'uncertain', 500, NULL, NULL),
  ('op_06640f0a4c5858d0df482f405f151a81', 1, 1, 'attempt', 1798865620326, 'pay', 'agent', NULL, 'verified', 'ran', NULL, NULL, NULL),
  ('op_06640f0a4c5858d0df482f405f151a81', 1, 2, 'result', 1798865620331, NULL, NULL, NULL, NULL, 'uncertain', 500, NULL, NULL);
INSERT INTO toolroute_states VALUES
  ('op_06640f0a4bdf09b6bd347825815331a8', '645f6407874f1342c79dd238ad9b056cec0f31aa39ea7f93de83daa532dfcf08', 'acme', 'pay', 'completed', '7ed1872b41765d4bf896fa0635bb2d92', '1ac849f7c655f2c91e6cdc2afd475ea1fe3f8c9b108d67f19b7167d9d58d956d', 1, 1798865650295, 2, 200, NULL, 1, 2),
  ('op_06640f0a4befcca3547d149352608822', 'b451315b5decc42bcf5dc29ff9a569e5dba353271a22ff65f681cc8a21698e21', 'acme', 'order', 'completed', 'c068fd98a89422e3f3afc8e49c242e3f', '4ecc47a36a1814287a00c660ca68864deac59a0ee4edf0dd0fb5f3b80b61e46d', 1, 1798865650299, 2, 200, NULL, 1, 2),
  ('op_06640f0a4c07ed944bc8e444cfcf85dc', '3288a2a18bffdd734f9b891561e06748aecf2d4c7133b4de46f53a585dfb30de', 'acme', 'order', 'completed', 'c75e1585171f4e7bfb394feb06df1dfc', '1bb398e9f814cafba1509c14ff7d9197d8444bd39fcca146026ffcf69ec6afd2', 1, 1798865650306, 2, 200, NULL, 1, 2),
  ('op_06640f0a4c21f343196df4813a54b2eb', '2645d5ef04f9077fb6205dbf8bfdcfab408aaebd06f8cfc45729a4da360818a8', 'acme', 'order', 'uncertain', 'f1dea36edac5aef024f65ae8afab9b48', '25bb18e83962d9d7d4c5d6799c79048d14b85b064f31f9796e1ddd93e7be73be', 1, 1798865650312, 2, 500, NULL, 1, 2),
  ('op_06640f0a4c5858d0df482f405f151a81', '70300ec96cf7f9a21e80fba85ea13821468a71665363621fd185b036f5a21ca0', 'acme', 'pay', 'uncertain', 'c78fe8db91d1e8f62986aaf97a9b1669', '3e3e80791b5e91dcca8790e8170bdce0a634ad74b503c8fb5d9870f86daf3111', 1, 1798865650326, 2, 500, NULL, 1, 2);
INSERT INTO toolroute_actions VALUES
  ('act_06640f0a4ba2af68e52c311ff749b3beb0ddb84c0151b7', 'acme', 'ann', '["staff","ground"]', 'pay', 'f39a4247abd6ad112f4a66ac480e5b77d7a440fd895a59ee551273d9d75ae45f', 0, 'd39f786147da876623e1ec813e751f2c3aa36f2437a023f951f1a6efa8eee28e', 1, NULL, 1798865620279),
  ('act_06640f0a4bb704b89428b910e94c21ade04b15b3a94686', 'acme', 'ann', '["staff","ground"]', 'pay', '8dfe8988c76e03bb2a6008062059439cfa28c53a7b400ccee989233e51cc9265', 0, 'e038c307d7cc0357ddc4fef48a12d34a2ee41d2f1879a3105fa90b73d1bd3457', 1, NULL, 1798865620285),
  ('act_06640f0a4bc80355a5835d8bec48f5b4297152a4697e9c', 'acme', 'ann', '["staff","ground"]', 'pay', 'dbd01c1bb1dd1ba57ad422890773e70c5a75068748c16b0cf4c79d706a38dd04', 0, '645f6407874f1342c79dd238ad9b056cec0f31aa39ea7f93de83daa532dfcf08', 1, NULL, 1798865620289),
  ('act_06640f0a4bf99bc57c9d45bd3a4046a9c31daaebcc5461', 'acme', 'ann', '["staff","ground"]', 'order', '059e69a083787a7e8e7eeb6078b9a7e7dcedfe2e67f040fe9362d1c54468f1c7', 0, '3288a2a18bffdd734f9b891561e06748aecf2d4c7133b4de46f53a585dfb30de', 0, NULL, 1798865620302),
  ('act_06640f0a4c138a3f4ac45c21284cf29a74cf0f5d85dc56', 'acme', 'ann', '["staff","ground"]', 'order', '451fbad026d92ce510448311d468494c666d256d7f19d26eee35f07615430978', 0, '2645d5ef04f9077fb6205dbf8bfdcfab408aaebd06f8cfc45729a4da360818a8', 0, NULL, 1798865620308),
  ('act_06640f0a4c2dabf06bdd80632c48a498c9665f21f5de10', 'acme', 'ann', '["staff","ground"]', 'print', '81e33f60649720709720fa81d0d8f1a76fca5db35d9a2171b48ae7b54fb6c67c', 0, NULL, 0, NULL, 1798865620315),
  ('act_06640f0a4c38baa64bfb48787349429fd8487ed5756c68', 'acme', 'ann', '["staff","ground"]', 'pay', 'dd27e86177642ce96b7a09260d225fc9983ba11e72199339233496d502d2bb09', 0, '70300ec96cf7f9a21e80fba85ea13821468a71665363621fd185b036f5a21ca0', 1, NULL, 1798865620318);
INSERT INTO toolroute_action_events VALUES ('act_06640f0a4bb704b89428b910e94c21ade04b15b3a94686', 0, 'granted', 1798865620287, 'Bo Boss', 'desk', 9000000000000, NULL, NULL);
INSERT INTO toolroute_action_events VALUES ('act_06640f0a4bc80355a5835d8bec48f5b4297152a4697e9c', 0, 'granted', 1798865620290, 'Bo Boss', 'desk', 9000000000000, NULL, NULL);
INSERT INTO toolroute_action_events VALUES ('act_06640f0a4bc80355a5835d8bec48f5b4297152a4697e9c', 1, 'started', 1798865620294, NULL, NULL, 1798865650293, NULL, NULL);
INSERT INTO toolroute_action_events VALUES ('act_06640f0a4bc80355a5835d8bec48f5b4297152a4697e9c', 2, 'ended', 1798865620298, NULL, NULL, NULL, 'completed', NULL);
INSERT INTO toolroute_action_events VALUES ('act_06640f0a4bf99bc57c9d45bd3a4046a9c31daaebcc5461', 0, 'started', 1798865620304, NULL, NULL, 1798865650304, NULL, NULL);
INSERT INTO toolroute_action_events VALUES ('act_06640f0a4bf99bc57c9d45bd3a4046a9c31daaebcc5461', 1, 'ended', 1798865620308, NULL, NULL, NULL, 'completed', NULL);
INSERT INTO toolroute_action_events VALUES ('act_06640f0a4c138a3f4ac45c21284cf29a74cf0f5d85dc56', 0, 'started', 1798865620311, NULL, NULL, 1798865650311, NULL, NULL);
INSERT INTO toolroute_action_events VALUES ('act_06640f0a4c138a3f4ac45c21284cf29a74cf0f5d85dc56', 1, 'ended', 1798865620314, NULL, NULL, NULL, 'uncertain', NULL);
INSERT INTO toolroute_action_events VALUES ('act_06640f0a4c2dabf06bdd80632c48a498c9665f21f5de10', 0, 'started', 1798865620317, NULL, NULL, 1798865650317, NULL, NULL);
INSERT INTO toolroute_action_events VALUES ('act_06640f0a4c2dabf06bdd80632c48a498c9665f21f5de10', 1, 'ended', 1798865620317, NULL, NULL, NULL, 'uncertain', NULL);
INSERT INTO toolroute_action_events VALUES ('act_06640f0a4c38baa64bfb48787349429fd8487ed5756c68', 0, 'granted', 1798865620319, 'Bo Boss', 'desk', 9000000000000, NULL, NULL);
INSERT INTO toolroute_action_events VALUES ('act_06640f0a4c38baa64bfb48787349429fd8487ed5756c68', 1, 'started', 1798865620322, NULL, NULL, 1798865650322, NULL, NULL);
INSERT INTO toolroute_action_events VALUES ('act_06640f0a4c38baa64bfb48787349429fd8487ed5756c68', 2, 'ended', 1798865620332, NULL, NULL, NULL, 'uncertain', NULL);
INSERT INTO toolroute_payloads VALUES
  ('act_06640f0a4ba2af68e52c311ff749b3beb0ddb84c0151b7', 0, 'acme', 1798865620284, '{"exact_arguments":"{\"amount\":1,\"currency\":\"eur\"}","operation_key":"8377dd58-a280-4c88-96ac-c5d1426c7150","task":"t","purpose":"Why"}', NULL, NULL),
  ('act_06640f0a4bb704b89428b910e94c21ade04b15b3a94686', 0, 'acme', 1798865620287, '{"exact_arguments":"{\"amount\":2,\"currency\":\"eur\"}","operation_key":"930524e6-8c01-4a95-9c16-e53bd773eff5","task":"t","purpose":"Why"}', NULL, NULL),
  ('act_06640f0a4bc80355a5835d8bec48f5b4297152a4697e9c', 0, 'acme', 1798865620290, '{"exact_arguments":"{\"amount\":3,\"currency\":\"eur\"}","operation_key":"7e8707f2-1d1b-4a7c-aa3c-d11e73d90e78","task":"t","purpose":"Why"}', NULL, NULL),
  ('op_06640f0a4bdf09b6bd347825815331a8', 1, 'acme', 1798865620295, '{"task":"t","purpose":"Why","arguments":{"amount":3,"currency":"eur"}}', NULL, NULL),
  ('op_06640f0a4bdf09b6bd347825815331a8', 2, 'acme', 1798865620297, '{"response":{"run":1}}', 'content-type: text/plain; charset=utf-8
', X'7b2272756e223a317d'),
  ('op_06640f0a4befcca3547d149352608822', 1, 'acme', 1798865620299, '{"arguments":{}}', NULL, NULL),
  ('op_06640f0a4befcca3547d149352608822', 2, 'acme', 1798865620301, '{"response":{"run":2}}', 'content-type: text/plain; charset=utf-8
', X'7b2272756e223a327d'),
  ('act_06640f0a4bf99bc57c9d45bd3a4046a9c31daaebcc5461', 0, 'acme', 1798865620303, '{"exact_arguments":"{}","operation_key":"0bd43758-85ab-497b-9131-c5211fb935f9","task":"done","purpose":"Why"}', NULL, NULL),
  ('op_06640f0a4c07ed944bc8e444cfcf85dc', 1, 'acme', 1798865620306, '{"task":"done","purpose":"Why","arguments":{}}', NULL, NULL),
  ('op_06640f0a4c07ed944bc8e444cfcf85dc', 2, 'acme', 1798865620307, '{"response":{"run":3}}', 'content-type: text/plain; charset=utf-8
', X'7b2272756e223a337d'),
  ('act_06640f0a4c138a3f4ac45c21284cf29a74cf0f5d85dc56', 0, 'acme', 1798865620310, '{"exact_arguments":"{}","operation_key":"ec4f47d2-dde0-4f20-aab4-5dc88f8f2c04","task":"t","purpose":"Why"}', NULL, NULL),
  ('op_06640f0a4c21f343196df4813a54b2eb', 1, 'acme', 1798865620312, '{"task":"t","purpose":"Why","arguments":{}}', NULL, NULL),
  ('op_06640f0a4c21f343196df4813a54b2eb', 2, 'acme', 1798865620313, '{"response":{"run":4}}', 'content-type: text/plain; charset=utf-8
', X'7b2272756e223a347d'),
  ('act_06640f0a4c2dabf06bdd80632c48a498c9665f21f5de10', 0, 'acme', 1798865620316, '{"exact_arguments":"{}","operation_key":null,"task":"t","purpose":"Why"}', NULL, NULL),
  ('act_06640f0a4c38baa64bfb48787349429fd8487ed5756c68', 0, 'acme', 1798865620319, '{"exact_arguments":"{\"amount\":4,\"currency\":\"eur\"}","operation_key":"7a8d1b59-470f-40ae-9bb9-ff6133742070","task":"t","purpose":"Why"}', NULL, NULL),
  ('op_06640f0a4c5858d0df482f405f151a81', 1, 'acme', 1798865620326, '{"task":"t","purpose":"Why","arguments":{"amount":4,"currency":"eur"}}', NULL, NULL),
  ('op_06640f0a4c5858d0df482f405f151a81', 2, 'acme', 1798865620331, '{"response":{"run":6}}', 'content-type: text/plain; charset=utf-8
', X'7b2272756e223a367d');
