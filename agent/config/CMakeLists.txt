redtag_folder(config USES protocol formats lists PRIVATE http mqtt)
redtag_embed(config part145_rules ${PROJECT_SOURCE_DIR}/config/rules/part145.json)
