redtag_folder(hub_sync USES hub_commands)
