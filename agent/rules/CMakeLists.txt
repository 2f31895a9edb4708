if(NOT TARGET ext::csv)
  redtag_import(csv csv.h csv)
endif()

redtag_folder(rules USES platform ext::simdjson PRIVATE ext::csv ext::re2)
redtag_embed(rules basic_rules ${PROJECT_SOURCE_DIR}/config/rules/mro-basic.json)
