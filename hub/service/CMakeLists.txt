redtag_folder(hub_service USES hub_console PRIVATE loop mqtt)
