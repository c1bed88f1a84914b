darkmatter_test(rfc9497_test SOURCES known_answer_test.cc protocol_test.cc LIBRARIES dm_rfc9497)
