add_library(dm_password password_record.cc)
target_link_libraries(dm_password PUBLIC dm_base)
