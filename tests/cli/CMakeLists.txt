darkmatter_test(cli_test
  SOURCES line_reader_test.cc normalize_test.cc password_input_test.cc table_test.cc
  LIBRARIES dm_cli_input)
