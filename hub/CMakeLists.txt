redtag_import(curl curl/curl.h curl)
redtag_import(sodium sodium.h sodium)
redtag_import(sqlite sqlite3.h sqlite3)

redtag_subfolders()
