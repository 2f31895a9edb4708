redtag_folder(rules USES platform ext::simdjson PRIVATE ext::csv ext::re2)
redtag_embed(rules basic_rules ${PROJECT_SOURCE_DIR}/config/rules/mro-basic.json)
