redtag_folder(hub_database USES protocol PRIVATE ext::sqlite)
redtag_embed(hub_database hub_schema ${CMAKE_CURRENT_SOURCE_DIR}/schema.sql)
