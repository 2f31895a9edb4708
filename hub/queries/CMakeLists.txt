redtag_folder(hub_queries USES hub_sync)
