-- What the release e1db8cf stored for the calls that `agent/upgrade.rs` lists. Grants have been made to last.
DELETE FROM toolroute_action_salt;
INSERT INTO toolroute_action_salt VALUES
  ('4096db5b88198aa7f93f8d73502545a8');
INSERT INTO toolroute_operations VALUES
  ('op_06640f2c3437e74c9007cd544eb1b68c', 'acme', 'ann', '38d80dabe6a29fd973e95e2537307c2a019594213695eb018464ec55fce86e9b', 'b89af7b38eeddb49eb30718bd8366160398275e74b3916fd6387e435cc113a86', 'agent', 1798866189171),
  ('op_06640f2c347c0bf95c5538b49a580c57', 'acme', 'ann', 'b451315b5decc42bcf5dc29ff9a569e5dba353271a22ff65f681cc8a21698e21', NULL, 'rest', 1798866189188),
  ('op_06640f2c34d45257b515bf6e06cf50c9', 'acme', 'ann', 'f2a1408391810f20271bc0b87b14cee6cbc479ac5717519dc22e9e85431dc603', '8333f6ebdd4a639653d8bc745b855bfc5a719ac9331ffd8e992e80a59ca2d409', 'agent', 1798866189211),
  ('op_06640f2c353bc398ab5d3edcbc422db8', 'acme', 'ann', 'a78d753267867f1c7f0e820761a505b91a3eedfa255200151a08127286bae947', 'b89af7b38eeddb49eb30718bd8366160398275e74b3916fd6387e435cc113a86', 'agent', 1798866189238),
  ('op_06640f2c35fc2345955b4c220ebee86a', 'acme', 'ann', '72cb46f07ab17e1a50287d504851efc525efe4da5a376e54affaf851c8444356', 'b89af7b38eeddb49eb30718bd8366160398275e74b3916fd6387e435cc113a86', 'agent', 1798866189286),
  ('op_06640f2c369e57e332cda386b2256ae4', 'acme', 'ann', '2eb65cce747dc918a4764da367bd752b790b26cbebcafeba8f81978d8a026cb8', NULL, 'rest', 1798866189328),
  ('op_06640f2c37205b9495b110de1874450d', 'acme', 'ann', '02f7e6280b6bba3de63194b18c3eb3b9296f704e5b7b64f47ced58952c202cc0', NULL, 'rest', 1798866189361);
INSERT INTO toolroute_journal VALUES
  ('op_06640f2c3437e74c9007cd544eb1b68c', 1, 1, 'attempt', 1798866189171, 'pay', 'agent', NULL, 'verified', 'ran', NULL, NULL, NULL, 'act_06640f2c33d3819f43d5e6cece4d859d312d8fca7db886', 'Bo Boss', NULL),
  ('op_06640f2c3437e74c9007cd544eb1b68c', 1, 2, 'result', 1798866189178, NULL, NULL, NULL, NULL, 'completed', 200, NULL, NULL, NULL, NULL, NULL),
  ('op_06640f2c347c0bf95c5538b49a580c57', 1, 1, 'attempt', 1798866189188, 'order', 'rest', NULL, NULL, 'ran', NULL, NULL, NULL, NULL, NULL, NULL),
  ('op_06640f2c347c0bf95c5538b49a580c57', 1, 2, 'result', 1798866189196, NULL, NULL, NULL, NULL, 'completed', 200, NULL, NULL, NULL, NULL, NULL),
  ('op_06640f2c34d45257b515bf6e06cf50c9', 1, 1, 'attempt', 1798866189211, 'order', 'agent', NULL, NULL, 'ran', NULL, NULL, NULL, NULL, NULL, NULL),
  ('op_06640f2c34d45257b515bf6e06cf50c9', 1, 2, 'result', 1798866189216, NULL, NULL, NULL, NULL, 'completed', 200, NULL, NULL, NULL, NULL, NULL),
  ('op_06640f2c353bc398ab5d3edcbc422db8', 1, 1, 'attempt', 1798866189238, 'order', 'agent', NULL, NULL, 'ran', NULL, NULL, NULL, NULL, NULL, NULL),
  ('op_06640f2c353bc398ab5d3edcbc422db8', 1, 2, 'result', 1798866189242, NULL, NULL, NULL, NULL, 'uncertain', 500, NULL, NULL, NULL, NULL, NULL),
  ('op_06640f2c35fc2345955b4c220ebee86a', 1, 1, 'attempt', 1798866189286, 'pay', 'agent', NULL, 'verified', 'ran', NULL, NULL, NULL, 'act_06640f2c35bb1b6dd9c21b573945a5a0ae7bdbae7318d7', 'Bo Boss', NULL),
  ('op_06640f2c35fc2345955b4c220ebee86a', 1, 2, 'result', 1798866189292, NULL, NULL, NULL, NULL, 'uncertain', 500, NULL, NULL, NULL, NULL, NULL),
  ('op_06640f2c369e57e332cda386b2256ae4', 1, 1, 'attempt', 1798866189328, 'pay', 'rest', NULL, 'verified', 'ran', NULL, NULL, NULL, 'act_06640f2c365bbcac53267e850b148c74', 'Bo Boss', NULL),
  ('op_06640f2c369e57e332cda386b2256ae4', 1, 2, 'result', 1798866189334, NULL, NULL, NULL, NULL, 'uncertain', 500, NULL, NULL, NULL, NULL, NULL),
  ('op_06640f2c37205b9495b110de1874450d', 1, 1, 'attempt', 1798866189361, 'pay', 'rest', NULL, 'verified', 'ran', NULL, NULL, NULL, 'act_06640f2c36ef2931e1eba520cf519444', 'Bo Boss', NULL),
  ('op_06640f2c37205b9495b110de1874450d', 1, 2, 'result', 1798866189369, NULL, NULL, NULL, NULL, 'completed', 200, NULL, NULL, NULL, NULL, NULL);
INSERT INTO toolroute_states VALUES
  ('op_06640f2c3437e74c9007cd544eb1b68c', '38d80dabe6a29fd973e95e2537307c2a019594213695eb018464ec55fce86e9b', 'acme', 'pay', 'completed', 'c1692716efa4f085eb5344727ffd7ec6', '6f6db272e8d8a30719efe213c588ba52dceb1dfbb6b722f9d5a51cc7282ca119', 1, 1798866219171, 2, 200, NULL, 1, 2, 0),
  ('op_06640f2c347c0bf95c5538b49a580c57', 'b451315b5decc42bcf5dc29ff9a569e5dba353271a22ff65f681cc8a21698e21', 'acme', 'order', 'completed', '023cb3aab38785b19d0ff692e577c9eb', '47c6c4a41b4b74934057842453cb1e2970c0ac117cbbb2a1b826356177bd5763', 1, 1798866219188, 2, 200, NULL, 1, 2, 0),
  ('op_06640f2c34d45257b515bf6e06cf50c9', 'f2a1408391810f20271bc0b87b14cee6cbc479ac5717519dc22e9e85431dc603', 'acme', 'order', 'completed', '72b9a6debbaca9de30b3deba58bf6891', '7e0b515abcbf88775a3d10e22a091208297369d6237c743f314b5f5e029b9873', 1, 1798866219211, 2, 200, NULL, 1, 2, 0),
  ('op_06640f2c353bc398ab5d3edcbc422db8', 'a78d753267867f1c7f0e820761a505b91a3eedfa255200151a08127286bae947', 'acme', 'order', 'uncertain', '446227ab9099b5a07e01a92ce513b970', '1569a8571bce26494f37df1acc8cb632d5eb979cdf3115690aaadb0b206fb99a', 1, 1798866219238, 2, 500, NULL, 1, 2, 0),
  ('op_06640f2c35fc2345955b4c220ebee86a', '72cb46f07ab17e1a50287d504851efc525efe4da5a376e54affaf851c8444356', 'acme', 'pay', 'uncertain', '4e578900b224d33aa6b9246b39a4466b', '9f12d688b635cbbf77adfa9ad47c4f1beebb253e2526b9dfe58568cd09c3e217', 1, 1798866219286, 2, 500, NULL, 1, 2, 0),
  ('op_06640f2c369e57e332cda386b2256ae4', '2eb65cce747dc918a4764da367bd752b790b26cbebcafeba8f81978d8a026cb8', 'acme', 'pay', 'uncertain', '4d549a8fffd96dcafbeaf490ea9d7bef', 'a23d8cc5342e050691840a926d7c6bd1c36343be116f363152411fc1d53502d7', 1, 1798866219328, 2, 500, NULL, 1, 2, 0),
  ('op_06640f2c37205b9495b110de1874450d', '02f7e6280b6bba3de63194b18c3eb3b9296f704e5b7b64f47ced58952c202cc0', 'acme', 'pay', 'completed', '355a4326c0ff7ec5956f4a63237f0b4c', 'ad73987efcbd6236e1f77176b2ec1d11f833c2ef85c9b7f397edf890a8d75fae', 1, 1798866219361, 2, 200, NULL, 1, 2, 0);
INSERT INTO toolroute_actions VALUES
  ('act_06640f2c3365a2b8bed8d72e614b58b6391dc7e5c226bf', 'acme', 'ann', '["staff","ground"]', 'pay', '993345c364331a8aab70e939d3d53b8ca4eed6b3d07a8a1985fa460da371d158', 0, '6cb9d881919eeedd3625e28f81779d3561eea7a80dfb639ffeb71d1a64e99f1f', 1, NULL, 1798866189116, NULL),
  ('act_06640f2c339b54bc33e8368bcb44b486a3b7a72280e3bd', 'acme', 'ann', '["staff","ground"]', 'pay', '2b3e9ff43677755eb327d61b66e29f7d7d4b3b2244beccacd84448fb40adace1', 0, '7c05f6d7bb3b7b4cbc36e25e096c2e8f31a16f41dcec63d4755f6979c0ca4d2b', 1, NULL, 1798866189130, NULL),
  ('act_06640f2c33d3819f43d5e6cece4d859d312d8fca7db886', 'acme', 'ann', '["staff","ground"]', 'pay', '6104a59dba123dd38a6b7922660e38df6ecf56267c3bf10c415065c8aaf5baa2', 0, '38d80dabe6a29fd973e95e2537307c2a019594213695eb018464ec55fce86e9b', 1, NULL, 1798866189144, NULL),
  ('act_06640f2c34b3a5adf2dc4547b7499793e9be612cf8c833', 'acme', 'ann', '["staff","ground"]', 'order', 'bbbe318c036f1605b7b8e480f45a2dd26f48453101236318ae966ffdd974b8be', 0, 'f2a1408391810f20271bc0b87b14cee6cbc479ac5717519dc22e9e85431dc603', 0, NULL, 1798866189202, NULL),
  ('act_06640f2c3514516dd2065827a849dca9b54629d523f394', 'acme', 'ann', '["staff","ground"]', 'order', '231463dc2f8c7a83742a96e01e0c8a05880cee37dec836edbeaf1aa6efa7465b', 0, 'a78d753267867f1c7f0e820761a505b91a3eedfa255200151a08127286bae947', 0, NULL, 1798866189227, NULL),
  ('act_06640f2c357f52d488b839ca524ffa85454b08689198ba', 'acme', 'ann', '["staff","ground"]', 'print', '0a6a96d7f381052a06d593d591e0c171b8748ff715ff8a548c79418c0e108c2e', 0, NULL, 0, NULL, 1798866189254, NULL),
  ('act_06640f2c35bb1b6dd9c21b573945a5a0ae7bdbae7318d7', 'acme', 'ann', '["staff","ground"]', 'pay', '9bb2cb7d9217392f7cb77e5348c7d92f08724c7c4bd44035b892e1c69944ed83', 0, '72cb46f07ab17e1a50287d504851efc525efe4da5a376e54affaf851c8444356', 1, NULL, 1798866189269, NULL),
  ('act_06640f2c362eb1e34f645c7604680681', 'acme', 'ann', 'request', 'pay', 'b30a39589cb975f57ab20c02e6fee72c328873a79bb71444b3c4c9b4b9e69fb0', 0, '1cb73ff6baf1def6c34f4c4100be743b07d1d379f764377826ade0fa27e9723b', 1, NULL, 1798866189299, 4952466189299),
  ('act_06640f2c365bbcac53267e850b148c74', 'acme', 'ann', 'request', 'pay', '922d2dc31631e55d86169c9848a60727f383c5bcc05a63d503b59dc2b8b442f7', 0, '2eb65cce747dc918a4764da367bd752b790b26cbebcafeba8f81978d8a026cb8', 1, NULL, 1798866189310, 4952466189310),
  ('act_06640f2c36ef2931e1eba520cf519444', 'acme', 'ann', 'request', 'pay', '998d963db212a85ec0618117b92d250d6eb9baf4c2596ae3fc8996fb71beb2c1', 0, '02f7e6280b6bba3de63194b18c3eb3b9296f704e5b7b64f47ced58952c202cc0', 1, NULL, 1798866189348, 4952466189348);
INSERT INTO toolroute_action_events VALUES ('act_06640f2c339b54bc33e8368bcb44b486a3b7a72280e3bd', 0, 'granted', 1798866189138, 'Bo Boss', 'desk', 9000000000000, NULL, NULL);
INSERT INTO toolroute_action_events VALUES ('act_06640f2c33d3819f43d5e6cece4d859d312d8fca7db886', 0, 'granted', 1798866189151, 'Bo Boss', 'desk', 9000000000000, NULL, NULL);
INSERT INTO toolroute_action_events VALUES ('act_06640f2c33d3819f43d5e6cece4d859d312d8fca7db886', 1, 'started', 1798866189160, NULL, NULL, 1798866219160, NULL, NULL);
INSERT INTO toolroute_action_events VALUES ('act_06640f2c33d3819f43d5e6cece4d859d312d8fca7db886', 2, 'ended', 1798866189184, NULL, NULL, NULL, 'completed', NULL);
INSERT INTO toolroute_action_events VALUES ('act_06640f2c34b3a5adf2dc4547b7499793e9be612cf8c833', 0, 'started', 1798866189207, NULL, NULL, 1798866219207, NULL, NULL);
INSERT INTO toolroute_action_events VALUES ('act_06640f2c34b3a5adf2dc4547b7499793e9be612cf8c833', 1, 'ended', 1798866189218, NULL, NULL, NULL, 'completed', NULL);
INSERT INTO toolroute_action_events VALUES ('act_06640f2c3514516dd2065827a849dca9b54629d523f394', 0, 'started', 1798866189229, NULL, NULL, 1798866219229, NULL, NULL);
INSERT INTO toolroute_action_events VALUES ('act_06640f2c3514516dd2065827a849dca9b54629d523f394', 1, 'blocked', 1798866189245, NULL, NULL, NULL, NULL, 'call_deferred');
INSERT INTO toolroute_action_events VALUES ('act_06640f2c3514516dd2065827a849dca9b54629d523f394', 2, 'ended', 1798866189250, NULL, NULL, NULL, 'uncertain', NULL);
INSERT INTO toolroute_action_events VALUES ('act_06640f2c357f52d488b839ca524ffa85454b08689198ba', 0, 'started', 1798866189258, NULL, NULL, 1798866219258, NULL, NULL);
INSERT INTO toolroute_action_events VALUES ('act_06640f2c357f52d488b839ca524ffa85454b08689198ba', 1, 'blocked', 1798866189264, NULL, NULL, NULL, NULL, 'call_deferred');
INSERT INTO toolroute_action_events VALUES ('act_06640f2c357f52d488b839ca524ffa85454b08689198ba', 2, 'ended', 1798866189266, NULL, NULL, NULL, 'uncertain', NULL);
INSERT INTO toolroute_action_events VALUES ('act_06640f2c35bb1b6dd9c21b573945a5a0ae7bdbae7318d7', 0, 'granted', 1798866189275, 'Bo Boss', 'desk', 9000000000000, NULL, NULL);
INSERT INTO toolroute_action_events VALUES ('act_06640f2c35bb1b6dd9c21b573945a5a0ae7bdbae7318d7', 1, 'started', 1798866189280, NULL, NULL, 1798866219280, NULL, NULL);
INSERT INTO toolroute_action_events VALUES ('act_06640f2c35bb1b6dd9c21b573945a5a0ae7bdbae7318d7', 2, 'ended', 1798866189294, NULL, NULL, NULL, 'uncertain', NULL);
INSERT INTO toolroute_action_events VALUES ('act_06640f2c365bbcac53267e850b148c74', 0, 'granted', 1798866189314, 'Bo Boss', 'desk', 9000000000000, NULL, NULL);
INSERT INTO toolroute_action_events VALUES ('act_06640f2c365bbcac53267e850b148c74', 1, 'started', 1798866189330, NULL, NULL, 1798866219330, NULL, NULL);
INSERT INTO toolroute_action_events VALUES ('act_06640f2c365bbcac53267e850b148c74', 2, 'ended', 1798866189338, NULL, NULL, NULL, 'uncertain', NULL);
INSERT INTO toolroute_action_events VALUES ('act_06640f2c36ef2931e1eba520cf519444', 0, 'granted', 1798866189354, 'Bo Boss', 'desk', 9000000000000, NULL, NULL);
INSERT INTO toolroute_action_events VALUES ('act_06640f2c36ef2931e1eba520cf519444', 1, 'started', 1798866189361, NULL, NULL, 1798866219361, NULL, NULL);
INSERT INTO toolroute_action_events VALUES ('act_06640f2c36ef2931e1eba520cf519444', 2, 'ended', 1798866189372, NULL, NULL, NULL, 'completed', NULL);
INSERT INTO toolroute_payloads VALUES
  ('act_06640f2c3365a2b8bed8d72e614b58b6391dc7e5c226bf', 0, 'acme', 1798866189122, '{"exact_arguments":"{\"amount\":1,\"currency\":\"eur\"}","operation_key":"c776bdd5-12e7-4b18-ad93-ea8913098191","task":"t","purpose":"Why"}', NULL, NULL),
  ('act_06640f2c339b54bc33e8368bcb44b486a3b7a72280e3bd', 0, 'acme', 1798866189134, '{"exact_arguments":"{\"amount\":2,\"currency\":\"eur\"}","operation_key":"ab1c0aff-ac38-4577-95dd-28f8b55c60eb","task":"t","purpose":"Why"}', NULL, NULL),
  ('act_06640f2c33d3819f43d5e6cece4d859d312d8fca7db886', 0, 'acme', 1798866189146, '{"exact_arguments":"{\"amount\":3,\"currency\":\"eur\"}","operation_key":"9c5e0093-5154-4d47-9e09-976f43a210b8","task":"t","purpose":"Why"}', NULL, NULL),
  ('op_06640f2c3437e74c9007cd544eb1b68c', 1, 'acme', 1798866189171, '{"task":"t","purpose":"Why","arguments":{"amount":3,"currency":"eur"}}', NULL, NULL),
  ('op_06640f2c3437e74c9007cd544eb1b68c', 2, 'acme', 1798866189178, '{"response":{"run":1}}', 'content-type: text/plain; charset=utf-8
', X'7b2272756e223a317d'),
  ('op_06640f2c347c0bf95c5538b49a580c57', 1, 'acme', 1798866189188, '{"arguments":{}}', NULL, NULL),
  ('op_06640f2c347c0bf95c5538b49a580c57', 2, 'acme', 1798866189196, '{"response":{"run":2}}', 'content-type: text/plain; charset=utf-8
', X'7b2272756e223a327d'),
  ('act_06640f2c34b3a5adf2dc4547b7499793e9be612cf8c833', 0, 'acme', 1798866189203, '{"exact_arguments":"{}","operation_key":"fbe6dde2-d683-4787-bd95-915dd0d7ddab","task":"done","purpose":"Why"}', NULL, NULL),
  ('op_06640f2c34d45257b515bf6e06cf50c9', 1, 'acme', 1798866189211, '{"task":"done","purpose":"Why","arguments":{}}', NULL, NULL),
  ('op_06640f2c34d45257b515bf6e06cf50c9', 2, 'acme', 1798866189216, '{"response":{"run":3}}', 'content-type: text/plain; charset=utf-8
', X'7b2272756e223a337d'),
  ('act_06640f2c3514516dd2065827a849dca9b54629d523f394', 0, 'acme', 1798866189228, '{"exact_arguments":"{}","operation_key":"ddfe496c-75e6-4ac6-9970-d8f935a0c7d9","task":"t","purpose":"Why"}', NULL, NULL),
  ('op_06640f2c353bc398ab5d3edcbc422db8', 1, 'acme', 1798866189238, '{"task":"t","purpose":"Why","arguments":{}}', NULL, NULL),
  ('op_06640f2c353bc398ab5d3edcbc422db8', 2, 'acme', 1798866189242, '{"response":{"run":4}}', 'content-type: text/plain; charset=utf-8
', X'7b2272756e223a347d'),
  ('act_06640f2c357f52d488b839ca524ffa85454b08689198ba', 0, 'acme', 1798866189255, '{"exact_arguments":"{}","operation_key":null,"task":"t","purpose":"Why"}', NULL, NULL),
  ('act_06640f2c35bb1b6dd9c21b573945a5a0ae7bdbae7318d7', 0, 'acme', 1798866189274, '{"exact_arguments":"{\"amount\":4,\"currency\":\"eur\"}","operation_key":"375b9da1-53f2-4e79-860c-6d989d52a377","task":"t","purpose":"Why"}', NULL, NULL),
  ('op_06640f2c35fc2345955b4c220ebee86a', 1, 'acme', 1798866189286, '{"task":"t","purpose":"Why","arguments":{"amount":4,"currency":"eur"}}', NULL, NULL),
  ('op_06640f2c35fc2345955b4c220ebee86a', 2, 'acme', 1798866189292, '{"response":{"run":6}}', 'content-type: text/plain; charset=utf-8
', X'7b2272756e223a367d'),
  ('act_06640f2c362eb1e34f645c7604680681', 0, 'acme', 1798866189302, '{"exact_arguments":"{\"amount\":5,\"currency\":\"eur\"}","request":"{\"path\":[],\"route\":\"POST /payments\",\"values\":{}}","operation_key":"ce8ad6aa-938b-4720-8039-b3f62dbbeca8","task":null,"purpose":null}', NULL, NULL),
  ('act_06640f2c365bbcac53267e850b148c74', 0, 'acme', 1798866189311, '{"exact_arguments":"{\"amount\":6,\"currency\":\"eur\"}","request":"{\"path\":[],\"route\":\"POST /payments\",\"values\":{}}","operation_key":"5f106d64-e538-450c-8e52-00747236ca01","task":null,"purpose":null}', NULL, NULL),
  ('op_06640f2c369e57e332cda386b2256ae4', 1, 'acme', 1798866189328, '{"arguments":{"amount":6,"currency":"eur"}}', NULL, NULL),
  ('op_06640f2c369e57e332cda386b2256ae4', 2, 'acme', 1798866189334, '{"response":{"run":7}}', 'content-type: text/plain; charset=utf-8
', X'7b2272756e223a377d'),
  ('act_06640f2c36ef2931e1eba520cf519444', 0, 'acme', 1798866189349, '{"exact_arguments":"{\"amount\":7,\"currency\":\"eur\"}","request":"{\"path\":[],\"route\":\"POST /payments\",\"values\":{}}","operation_key":"438e5bae-7ade-41b3-8eb6-b35294dcaefb","task":null,"purpose":null}', NULL, NULL),
  ('op_06640f2c37205b9495b110de1874450d', 1, 'acme', 1798866189361, '{"arguments":{"amount":7,"currency":"eur"}}', NULL, NULL),
  ('op_06640f2c37205b9495b110de1874450d', 2, 'acme', 1798866189369, '{"response":{"run":8}}', 'content-type: text/plain; charset=utf-8
', X'7b2272756e223a387d');
INSERT INTO toolroute_bindings VALUES
  ('fdc0884367318c050f06d8d6376d54a205534a6999547c4f844ccc53923cc9b2', 'act_06640f2c362eb1e34f645c7604680681'),
  ('6b621decb0b4017ad7ac512cb31b265a7b7d7c0a96c7dcb5953269f433ec90c3', 'act_06640f2c365bbcac53267e850b148c74'),
  ('b24295daeb265cf16fb7680c9484455a28b9590e3c21f03ff2026aec3a894992', 'act_06640f2c36ef2931e1eba520cf519444');
INSERT INTO toolroute_key_links VALUES
  ('99f3155d12b5f24673b31215385bfbbbbe2bf482507f7ae9a9f02da48fbe45bf', '1cb73ff6baf1def6c34f4c4100be743b07d1d379f764377826ade0fa27e9723b', '6cbccb4c5b4ef82908c6c39ea6088965', 'b19570721105c799b631dddb8313dcbe9203bbe9f5ab0e812f39df43a9758a0c'),
  ('c10a049af56182f02284b2729f82dc194396028ce5056ad2e5037170f3af9bdd', '2eb65cce747dc918a4764da367bd752b790b26cbebcafeba8f81978d8a026cb8', '8d3c07576e51b3a1c827e49861f2ae73', '5c189c4c6db2a169241e6b862d21fddb30c656aecba79dd5de1b313e1024d483'),
  ('a13222b578fa933373b422b0a4229f8672fcee1d40d80d8f028b8ef9f79b7774', '02f7e6280b6bba3de63194b18c3eb3b9296f704e5b7b64f47ced58952c202cc0', 'f8c979f2f4ee4ee5db43f380d865ac2e', '4d9a96ea10d74faac142f42a7c590d66dc2ff8da2542cdfd65cfa3ca1b7c5d6a');
