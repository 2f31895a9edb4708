redtag_folder(hub_core USES hub_database)
