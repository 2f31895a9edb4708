redtag_folder(hub_books USES hub_database)
