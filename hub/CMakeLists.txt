redtag_import(sqlite sqlite3.h sqlite3)

redtag_subfolders()
