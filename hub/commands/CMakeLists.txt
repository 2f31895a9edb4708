redtag_folder(hub_commands USES hub_books hub_core lists transfer PRIVATE mqtt)
